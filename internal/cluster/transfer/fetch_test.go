package transfer

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
)

func TestAFetchGoesOnAfterALostAnswerWhateverTheOrderOfTheOthers(t *testing.T) {
	from, to := snapshot.Store(t.TempDir()), snapshot.Store(t.TempDir())
	defer must(from.Hold()).Close()
	batch, random := from.Batch(), rand.NewChaCha8([32]byte{1})
	var entries []snapshot.Entry
	var contents [][]byte
	total := 0
	for i, size := range []int{9*mostBytes + 1, 0, 3 * mostBytes, 100, mostBytes - 1, 5*mostBytes + 7} {
		content := make([]byte, size)
		must(random.Read(content))
		entries = append(entries, snapshot.Entry{Path: string(rune('a' + i)), Size: int64(size), Hash: must(batch.AddBytes(content))})
		contents, total = append(contents, content), total+size
	}
	id := must(batch.AddSnapshot(slices.Clone(entries))).String()
	if err := batch.Commit(); err != nil {
		t.Fatal(err)
	}

	// The answer for the fifth MiB waits for the request after it, and is then lost.
	var mu sync.Mutex
	var lost, overtake sync.Once
	overtaken, served := make(chan struct{}), 0
	ask := func(ctx context.Context, raw protocol.Raw) (answer protocol.Raw, err error) {
		r, _, _ := decode(raw)
		if at := r.Wants[0].Offset; at >= 5*mostBytes {
			overtake.Do(func() { close(overtaken) })
		} else if at >= 4*mostBytes {
			lost.Do(func() {
				select {
				case <-overtaken:
				case <-time.After(time.Second): // on a stalled machine the pace allows no second request
				}
				err = task.Errorf(task.Unavailable, "lost")
			})
		}
		if err == nil {
			answer, err = serve(ctx, from, r)
		}
		mu.Lock()
		defer mu.Unlock()
		served += len(answer)
		return answer, err
	}
	untold := func(_, _ int64) {}
	if err := fetch(t.Context(), ask, to, "", id, hubLane, untold); !passes(err) {
		t.Fatalf("the first fetch: %v", err)
	}
	if err := fetch(t.Context(), ask, to, "", id, hubLane, untold); err != nil {
		t.Fatal(err)
	}
	for i, e := range entries {
		var got bytes.Buffer
		if err := to.Copy(t.Context(), &got, e.Hash); err != nil || !bytes.Equal(got.Bytes(), contents[i]) {
			t.Errorf("file %s: %v", e.Path, err)
		}
	}
	mu.Lock()
	defer mu.Unlock()
	if served > total+piecesAtOnce*mostBytes {
		t.Errorf("%d bytes were sent for %d", served, total)
	}
}

func TestThePaceFollowsTheLink(t *testing.T) {
	p := newPace(piecesAtOnce)
	for _, link := range []struct{ bytesPerSecond, least, most int }{
		{100 << 20, piecesAtOnce * mostBytes, piecesAtOnce * mostBytes},
		{1 << 20, mostBytes / 2, mostBytes},
		{32 << 10, leastBytes, 2 * leastBytes},
	} {
		for range 20 {
			p.moved(p.piece(), time.Duration(p.bytes)*time.Second/time.Duration(link.bytesPerSecond))
		}
		if p.bytes < link.least || p.bytes > link.most || p.piece() > mostBytes {
			t.Errorf("at %d bytes a second, %d are on their way in pieces of %d", link.bytesPerSecond, p.bytes, p.piece())
		}
	}
}
