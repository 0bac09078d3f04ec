package keeper

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"testing"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

func TestAWireKeepsTheOrderAndNeverBlocks(t *testing.T) {
	ours, theirs, err := proc.SocketPair()
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err := errors.Join(err, ours.Close()); err != nil {
		t.Fatal(err)
	}
	type line struct {
		Number  int
		Padding string
	}
	const unread, all = 200, 1000
	w, random, full := newWire(conn), rand.New(rand.NewPCG(1, 1)), make(chan struct{})
	go func() {
		defer w.close()
		ways := []func(any){w.send, w.sendNow, func(item any) { w.sendWithin(task.Forever, item) }}
		for number := range all {
			if number == unread {
				close(full) // that was many times what the socket holds
			}
			ways[random.IntN(len(ways))](line{number, strings.Repeat("x", 1<<random.IntN(19))})
		}
	}()
	<-full
	in := json.NewDecoder(theirs)
	var got line
	for want := range all {
		if err := in.Decode(&got); err != nil || got.Number != want {
			t.Fatalf("line %d came in the place of %d: %v", got.Number, want, err)
		}
	}
	if err := in.Decode(&got); !errors.Is(err, io.EOF) {
		t.Errorf("after the last line came %v", err)
	}
}
