package trees

import (
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/worktree/snapshot"
	"taskd/internal/worktree/snapshot/warm"
)

const (
	firstSweep = time.Minute
	// Sweeps are at most so far apart while a store holds anything, and else there are none.
	sweepInterval = time.Hour
	// promptSweep follows a removal, and a sweep that has found a store in use.
	promptSweep = 2 * time.Second
)

type sweeper struct {
	running sync.Mutex // held through a sweep

	mu    sync.Mutex // guards the fields below
	timer *time.Timer
	due   time.Time
}

// Used is told that a store may have grown.
func (t *Trees) Used() { t.sweepWithin(min(max(t.Retention(), promptSweep), sweepInterval)) }

// Removed is told of tasks that are gone.
func (t *Trees) Removed(records []storage.Record) {
	if slices.ContainsFunc(records, func(r storage.Record) bool { return r.Snapshot != nil }) {
		t.sweepWithin(promptSweep)
	}
}

func (t *Trees) sweepWithin(delay time.Duration) {
	s := &t.sweeper
	s.mu.Lock()
	defer s.mu.Unlock()
	if due := time.Now().Add(delay); s.timer == nil {
		s.timer, s.due = time.AfterFunc(delay, t.sweep), due
	} else if !s.due.After(time.Now()) || due.Before(s.due) {
		s.due = due
		s.timer.Reset(delay)
	}
}

func (t *Trees) sweep() {
	t.sweeper.running.Lock()
	defer t.sweeper.running.Unlock()
	stores, _ := os.ReadDir(t.Home.Trees()) // there may be none
	for i := 0; i < len(stores) && t.ctx.Err() == nil; i++ {
		owner, since := stores[i].Name(), time.Now().Add(-t.Retention())
		if owner == home.OwnTrees {
			owner = ""
		}
		left, err := t.Of(owner).Sweep(since, func(needs *snapshot.Needs) error { return t.findNeeds(owner, since, needs) })
		if errors.Is(err, snapshot.ErrHeld) {
			t.sweepWithin(promptSweep)
		} else if err != nil {
			t.Log.Warn("cannot remove old snapshots", "error", err)
		}
		if folders, _ := os.ReadDir(t.Of(owner).Path("folders")); left || len(folders) > 0 {
			t.Used()
		}
	}
}

func (t *Trees) findNeeds(owner string, since time.Time, needs *snapshot.Needs) error {
	ids, err := t.Store.WithSnapshots()
	if err != nil {
		return err
	}
	suppliers, err := t.Store.Suppliers()
	if err != nil {
		return err
	}
	kept := map[int64]bool{}
	err = t.Store.Each(ids, func(r *storage.Record) error {
		_, supplies := slices.BinarySearch(suppliers, r.ID)
		if r.Snapshot.Owner == owner && (!r.State.Final() || r.Unsettled || supplies || r.EndedAt > since.UnixNano()) {
			kept[r.ID] = true
			addNeeds(r, needs)
		}
		return t.ctx.Err()
	})
	if err != nil {
		return err
	}
	return warm.Sweep(t.Of(owner), kept, since, needs)
}

func addNeeds(r *storage.Record, needs *snapshot.Needs) {
	// It is the owner that retries a guest.
	if r.Snapshot.Owner == "" || !r.State.Final() {
		needs.Snapshots[r.Snapshot.ID] = true
	}
	for _, input := range r.Snapshot.Inputs {
		needs.Snapshots[input.ID] = true
	}
	for _, id := range r.Snapshot.Earlier {
		needs.Snapshots[id] = true
	}
	if files := r.Facts.V.Files; files != nil {
		needs.Snapshots[files.Results] = true
	}
	if r.Remote.V.Returning != nil {
		needs.Awaited = append(needs.Awaited, r.Remote.V.Returning.ToReturn)
	} else if r.Guest.V.Held {
		needs.Awaited = append(needs.Awaited, r.Snapshot.ID)
	}
}
