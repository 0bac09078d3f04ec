package hub

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/testkit"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start returns nil if the hub has ended its epoch instead.
func start(t *testing.T, folder Folder) *broker {
	b, err := startBroker(folder, Options{Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	if s, _ := folder.load(); b == nil && len(s.Boots) > 0 {
		t.Fatal(err)
	}
	return b
}

// withOffers returns a hub that has stored three, and the file that they are in.
func withOffers(t *testing.T) (b *broker, block string) {
	b = start(t, Folder(t.TempDir()))
	for i := range 3 {
		offer := protocol.Publish{Message: protocol.Message{Address: protocol.Address{Owner: "O", UID: fmt.Sprint(i), Kind: protocol.Offer, Party: "p"}}}
		header, body, err := offer.Encode(b.state.Epoch)
		check(t, err)
		_, err = b.js.PublishMsg(t.Context(), &nats.Msg{Subject: offer.Subject(), Header: header, Data: body})
		check(t, err)
	}
	for b.hub.Mark().Held < 3 { // a reader hears of a message a moment after its sender
		check(t, b.reader.Read(t.Context(), false, func(m protocol.Message, _ uint64) { b.with(func(h *exchange.Hub) { h.Read(m, time.Now()) }) }))
	}
	check(t, b.mark.write(b.hub.Mark()))
	return b, filepath.Join(b.folder.Store(), tasksAccount, "streams", protocol.Stream(b.state.Epoch), "msgs", "1.blk")
}

func TestAnyChangedByteEndsTheEpoch(t *testing.T) {
	stride := testkit.Count(35, 1) // the first header's length is at 35
	for _, killed := range []bool{false, true} {
		for at, size := 0, 1; at < size; at += stride {
			b, block := withOffers(t)
			b.stop()
			if killed {
				check(t, os.Remove(filepath.Join(filepath.Dir(block), "index.db")))
			}
			content, err := os.ReadFile(block)
			check(t, err)
			size, content[at] = len(content), content[at]^1<<(at%8)
			check(t, os.WriteFile(block, content, 0o600))
			if b = start(t, b.folder); b != nil {
				t.Errorf("killed %t: the epoch goes on with byte %d of %d changed", killed, at, size)
				b.stop()
			}
		}
	}
}

// The server would ask for more memory than there is.
func TestASequenceFarPastTheMarkEndsTheEpoch(t *testing.T) {
	b, block := withOffers(t)
	b.stop()
	content, err := os.ReadFile(block)
	check(t, err)
	damaged := slices.Clone(content)
	damaged[2*len(content)/3+9] ^= 1
	if !isSoundBlock(content, 3) || !isSoundBlock(content, 0) || !isSoundBlock(content[:len(content)-1], 3) || isSoundBlock(damaged, 3) || isSoundBlock(damaged, 0) {
		t.Fatal("the blocks are misjudged")
	}
	check(t, os.WriteFile(block, damaged, 0o600))
	if b = start(t, b.folder); b != nil {
		b.stop()
		t.Error("the epoch goes on")
	}
}

func TestOnlyAWholeStoreKeepsItsEpoch(t *testing.T) {
	for name, change := range map[string]func(block string) error{
		"":                 func(string) error { return nil },
		"without a block":  os.Remove,
		"without a folder": func(block string) error { return os.RemoveAll(filepath.Dir(block)) },
		"cut between two messages": func(block string) error {
			info, err := os.Stat(block)
			if err != nil {
				return err
			}
			check(t, os.Remove(filepath.Join(filepath.Dir(block), "index.db")))
			return os.Truncate(block, info.Size()/3*2)
		},
	} {
		b, block := withOffers(t)
		b.stop()
		check(t, change(block))
		if b = start(t, b.folder); (b != nil) != (name == "") {
			t.Errorf("a store %q: the epoch goes on: %t", name, b != nil)
		}
		if b != nil {
			b.stop()
		}
	}
}

func TestALossIsFoundWhileTheHubRuns(t *testing.T) {
	b, _ := withOffers(t)
	if b.audit(); b.ctx.Err() != nil {
		t.Fatal("a whole store restarts the server")
	}
	check(t, b.stream.Delete(t.Context(), exchange.Tidying{Erase: []uint64{2}}))
	if b.audit(); b.ctx.Err() == nil {
		t.Error("the loss was not found")
	}
	b.stop()
	if b = start(t, b.folder); b != nil {
		t.Error("the epoch goes on")
		b.stop()
	}
}
