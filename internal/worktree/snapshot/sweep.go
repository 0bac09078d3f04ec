package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"
)

// Pin keeps a snapshot for a while that no task may need, such as a project's latest, from
// which the next will differ little. It replaces the pin of the same name.
func (s Store) Pin(name string, id Hash) {
	os.Remove(s.Path("pins", name))
	_ = os.Symlink(id.String(), s.Path("pins", name)) // without it, more is sent next time
}

// Pinned is empty if there is no such pin.
func (s Store) Pinned(name string) string {
	id, _ := os.Readlink(s.Path("pins", name))
	return id
}

// Needs are what a sweep keeps.
type Needs struct {
	Snapshots map[string]bool
	Content   map[Hash]bool
	// Awaited are snapshots that may still be on their way. While one is, any content may be a part of it.
	Awaited []string
}

// ErrHeld is for a store that is in use.
var ErrHeld = errors.New("the store is in use")

// Sweep removes all that is neither needed nor pinned since a time. Nobody holds the store from before it
// asks for the needs. It reports whether any snapshot or content is left.
func (s Store) Sweep(pinnedSince time.Time, ask func(*Needs) error) (left bool, err error) {
	lock, err := Lock(s.Path("lock"), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, ErrHeld
	} else if err != nil {
		return true, err
	}
	defer lock.Close()
	needs := Needs{Snapshots: map[string]bool{}, Content: map[Hash]bool{}}
	if err := ask(&needs); err != nil {
		return true, err
	}
	for _, text := range needs.Awaited {
		if id, err := ParseHash(text); err == nil && !s.Has(id) {
			return true, nil
		}
		needs.Snapshots[text] = true
	}
	pins, _ := namesIn(s.Path("pins"))
	for _, name := range pins {
		if info, err := os.Lstat(s.Path("pins", name)); err == nil && info.ModTime().Before(pinnedSince) {
			os.Remove(s.Path("pins", name))
		} else {
			needs.Snapshots[s.Pinned(name)] = true
		}
	}
	kept, err := s.reachable(&needs)
	if err != nil {
		return true, err
	}
	unfinished, _ := namesIn(s.Path("tmp"))
	for _, name := range unfinished {
		os.Remove(s.Path("tmp", name))
	}
	return len(kept) > 0, s.removeAllBut(kept)
}

func (s Store) reachable(needs *Needs) (map[string]bool, error) {
	kept := map[string]bool{}
	for hash := range needs.Content {
		kept[hash.String()] = true
	}
	for text := range needs.Snapshots {
		id, err := ParseHash(text)
		if err != nil || !s.Has(id) {
			continue
		}
		kept[text+rootKind] = true
		pages, err := s.pages(id)
		for i := 0; i < len(pages) && err == nil; i++ {
			var entries []Entry
			if name := pages[i].hash.String() + pageKind; !kept[name] {
				kept[name] = true
				entries, err = s.appendPage(nil, pages[i].hash)
			}
			for _, e := range entries {
				kept[e.Hash.String()] = true
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// removeAllBut goes from the top down, so that what is left is whole at any moment.
func (s Store) removeAllBut(kept map[string]bool) error {
	names, err := namesIn(s.Path("objects"))
	for _, kind := range []string{rootKind, pageKind, ""} {
		for i := 0; i < len(names) && err == nil; i++ {
			if name := names[i]; !kept[name] && strings.HasSuffix(name, kind) {
				kept[name], err = true, os.Remove(s.object(name))
			}
		}
	}
	return err
}
