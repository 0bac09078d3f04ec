package snapshot

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStore(t *testing.T) Store {
	s := Store(t.TempDir())
	must(s.Hold()).Close()
	return s
}

func keep(t *testing.T, s Store, files map[string]string) Hash {
	batch := s.Batch()
	var entries []Entry
	for name, content := range files {
		size := int64(len(content))
		entries = append(entries, Entry{Path: name, Mode: 0o644, Size: size, Hash: must(batch.Add(t.Context(), strings.NewReader(content), size))})
	}
	id := must(batch.AddSnapshot(entries))
	if err := batch.Commit(); err != nil {
		t.Fatal(err)
	}
	return id
}

// move takes a new receiver whenever cut says so, and returns the bytes that it has sent.
func move(t *testing.T, from, to Store, id Hash, cut func() bool) (sent int, err error) {
	r := must(to.Receive(id, "a"))
	defer func() { r.Close() }()
	for wants := r.Wants(100_000); wants != nil; wants = r.Wants(100_000) {
		if to.Has(id) {
			t.Fatal("the store has a snapshot of which parts are still wanted")
		}
		pieces := must(from.Serve(nil, id, wants, 100_000))
		if sent += len(pieces); cut() {
			r.Close()
			r = must(to.Receive(id, "a"))
		} else if err := r.Take(pieces); err != nil {
			return sent, err
		}
	}
	return sent, to.Verify(t.Context(), id.String())
}

func never() bool { return false }

func TestASnapshotArrivesWholeThroughCutsAndThenOnlyItsChanges(t *testing.T) {
	from, to, random := newStore(t), newStore(t), rand.New(rand.NewPCG(1, 1))
	files := map[string]string{"empty": "", "large": strings.Repeat("large", 600_000), "twin": strings.Repeat("large", 600_000)}
	for i := range 1000 {
		files[fmt.Sprint("src/file", i)] = fmt.Sprint(i % 20)
	}
	if sent, err := move(t, from, to, keep(t, from, files), func() bool { return random.IntN(8) == 0 }); err != nil || sent > 4_500_000 {
		t.Fatalf("%d bytes: %v", sent, err)
	}
	files["src/file7"], files["src/added"] = "changed", "added"
	if sent, err := move(t, from, to, keep(t, from, files), never); err != nil || sent > 16<<10 {
		t.Fatalf("two changes took %d bytes: %v", sent, err)
	}
}

func TestDamageIsFoundAndMended(t *testing.T) {
	from, to, files := newStore(t), newStore(t), map[string]string{"a": "sound", "b": "other"}
	id := keep(t, from, files)
	if err := os.WriteFile(from.object(must(from.Entries(id.String()))[0].Hash.String()), []byte("wrong"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := move(t, from, to, id, never); !errors.Is(err, ErrGarbled) || to.Has(id) {
		t.Fatalf("the receiver took it: %v", err)
	}
	if from.Verify(t.Context(), id.String()) == nil || from.Has(id) {
		t.Fatal("the sender still has it")
	}
	if _, err := move(t, from, to, keep(t, from, files), never); err != nil {
		t.Fatal(err)
	}
}

func TestNoPathLeadsOut(t *testing.T) {
	for _, name := range []string{"../x", "/x", "a/../../x", "a/../b", "a//b", ".", "", "a\x00b"} {
		if _, err := decodePage(nil, appendEntry(nil, &Entry{Path: name})); err == nil {
			t.Errorf("%q is taken", name)
		}
	}
	page := appendEntry(nil, &Entry{Path: "a/\xff b", Object: "12", Unedited: true, Size: 3, Mode: 0o755})
	for end := 1; end <= len(page); end++ {
		if _, err := decodePage(nil, page[:end]); (err == nil) != (end == len(page)) {
			t.Errorf("with %d bytes of %d: %v", end, len(page), err)
		}
	}
}

func TestASweepKeepsWhatIsNeededPinnedOrOnItsWay(t *testing.T) {
	s := newStore(t)
	var ids []Hash
	for _, content := range []string{"needed", "pinned", "neither"} {
		ids = append(ids, keep(t, s, map[string]string{"own": content, "shared": "shared"}))
	}
	s.Pin("latest", ids[1])
	sweep := func(pinnedSince time.Time, awaited []string, want ...bool) {
		t.Helper()
		must(s.Sweep(pinnedSince, func(needs *Needs) error {
			needs.Snapshots[ids[0].String()], needs.Awaited = true, awaited
			return nil
		}))
		var whole []bool
		for _, id := range ids {
			whole = append(whole, s.Verify(t.Context(), id.String()) == nil)
		}
		if !slices.Equal(whole, want) {
			t.Errorf("whole are %v, want %v", whole, want)
		}
	}
	sweep(time.Time{}, []string{Hash{}.String()}, true, true, true)
	sweep(time.Time{}, nil, true, true, false)
	sweep(time.Now().Add(time.Hour), nil, true, false, false)
	defer must(s.Hold()).Close()
	if _, err := s.Sweep(time.Time{}, nil); !errors.Is(err, ErrHeld) {
		t.Errorf("a store in use: %v", err)
	}
}

func TestASweepThatStopsLeavesNoSnapshotWithoutItsParts(t *testing.T) {
	s := newStore(t)
	var ids []Hash
	for i := range 20 {
		ids = append(ids, keep(t, s, map[string]string{"own": fmt.Sprint(i)}))
	}
	// A folder that holds something cannot be removed, also not by root.
	content := s.object(must(s.Entries(ids[0].String()))[0].Hash.String())
	if err := errors.Join(os.Remove(content), os.MkdirAll(filepath.Join(content, "held"), 0o700)); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Sweep(time.Time{}, func(*Needs) error { return nil }); err == nil {
		t.Fatal("the sweep did not stop")
	}
	for _, name := range must(namesIn(s.Path("objects"))) {
		if strings.HasSuffix(name, rootKind) || strings.HasSuffix(name, pageKind) {
			t.Errorf("content is removed before %s", name)
		}
	}
}
