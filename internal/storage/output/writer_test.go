package output

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"
	"time"
)

func randomText(random *rand.Rand, size int) []byte {
	text := make([]byte, size)
	lineLength := 1 + random.IntN(400)
	for i := range text {
		text[i] = byte('a' + random.IntN(26))
		if random.IntN(lineLength) == 0 {
			text[i] = '\n'
		}
	}
	if random.IntN(8) == 0 {
		copy(text, "\n[taskd: 5 bytes and 1 lines dropped at offset 999999999]\n")
	}
	return text
}

func TestTheFileKeepsHeadAndTailWithinItsQuota(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		dir := t.TempDir()
		path, quota := filepath.Join(dir, "1.output"), int64(1024<<random.IntN(10))
		var all []byte
		var layout Layout
		var counted atomic.Int64
		for range 1 + random.IntN(2) { // attempts
			w := NewWriter(path, dir, quota, layout, func(growth int64) { counted.Add(growth) })
			for range random.IntN(20) {
				chunk := randomText(random, random.IntN(1<<random.IntN(18)))
				all = append(all, chunk...)
				_, _ = w.Write(chunk)
				w.Flush()
				if w.Stored() > quota {
					t.Fatalf("seed %d: %d bytes are stored under a quota of %d", seed, w.Stored(), quota)
				}
			}
			layout = w.Close()
		}
		if counted.Load() != layout.Stored || int64(len(all)) <= quota && len(layout.Gaps) > 0 {
			t.Fatalf("seed %d: %d bytes, growth %d, quota %d: %+v", seed, len(all), counted.Load(), quota, layout)
		}
		checkFile(t, path, layout, all)
		if t.Failed() {
			t.Fatalf("seed %d: %+v", seed, layout)
		}
	}
}

func checkFile(t *testing.T, path string, layout Layout, all []byte) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	newlinesBefore := func(offset int64) int64 { return int64(bytes.Count(all[:offset], []byte{'\n'})) }
	if layout.Bytes != int64(len(all)) || layout.Newlines != newlinesBefore(int64(len(all))) {
		t.Fatalf("%d bytes were written: %+v", len(all), layout)
	}
	source, err := Source(t.Context(), file, layout)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range layout.extents() {
		got := make([]byte, e.size())
		if _, err := source.Data.ReadAt(got, e.start.Offset); err != nil || !bytes.Equal(got, all[e.start.Offset:e.end.Offset]) {
			t.Errorf("%+v reads wrongly: %v", e, err)
		}
		if e.start.Newlines != newlinesBefore(e.start.Offset) || e.size() == 0 && len(all) > 0 {
			t.Errorf("%+v is empty or at the wrong line", e)
		}
	}
	for _, mark := range layout.Marks {
		if mark.Newlines != newlinesBefore(mark.Offset) {
			t.Errorf("the index is wrong at %+v", mark)
		}
	}
	recovered, err := Recover(file, Layout{})
	recovered.Marks, layout.Marks = nil, nil
	if err != nil || !reflect.DeepEqual(recovered, layout) {
		t.Errorf("the markers alone give %+v, %v", recovered, err)
	}
}

func TestAFileCutShortShowsAGap(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "1.output")
	w := NewWriter(path, dir, 1<<20, Layout{}, func(int64) {})
	_, _ = w.Write([]byte("one\ntwo\nthree\n"))
	layout := w.Close()
	if err := os.Truncate(path, 4); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	source, err := Source(t.Context(), file, layout)
	if err != nil || source.Size != 14 || len(source.Gaps) != 1 || source.Gaps[0].Start.Offset != 4 || source.Gaps[0].End.Newlines != 3 {
		t.Errorf("got %+v, %v", source, err)
	}
}

func TestTheLastSpillCanStillBeShrunk(t *testing.T) {
	for _, flushedAside := range []bool{false, true} {
		dir := t.TempDir()
		spilled := make(chan struct{})
		var w *Writer
		w = NewWriter(filepath.Join(dir, "1.output"), dir, 1<<20, Layout{}, func(int64) {
			close(spilled)
			time.Sleep(20 * time.Millisecond) // lets a Close that does not wait get ahead
			w.Shrink(4 << 10)
		})
		_, _ = w.Write(bytes.Repeat([]byte("line\n"), 10_000))
		if flushedAside {
			go w.Flush()
			<-spilled
		}
		if stored := w.Close().Stored; stored > 4<<10+maxMarkerSize {
			t.Errorf("flushed aside %v: %d bytes are stored", flushedAside, stored)
		}
	}
}

func TestTheNextAttemptKeepsWhatAPowerCutLeft(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "1.output")
	attempt := func(prior Layout, text string) Layout {
		w := NewWriter(path, dir, 1<<20, prior, func(int64) {})
		_, _ = w.Write([]byte(text))
		return w.Close()
	}
	first := attempt(Layout{}, "one\ntwo\n")
	if err := os.Truncate(path, 4); err != nil {
		t.Fatal(err)
	}
	second := attempt(first, "three\n")
	stored, _ := os.ReadFile(path)
	if want := "one\n\n[taskd: 4 bytes and 1 lines dropped at offset 4]\nthree\n"; string(stored) != want {
		t.Errorf("the file holds %q, want %q", stored, want)
	}
	// The marker is no output, so losing it loses nothing.
	for size, want := range map[int64]int64{0: 10, 3: 7, 4: 6, 20: 6, second.Stored - 1: 1, second.Stored: 0} {
		if got := second.Beyond(size); got != want {
			t.Errorf("a file of %d bytes lacks %d, want %d", size, got, want)
		}
	}
}
