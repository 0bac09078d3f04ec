package status

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/task"
)

// anyTask stands for every task where an id is watched.
const anyTask = 0

// Watches wakes those who wait for a task. A wake-up only says "look again".
type Watches struct {
	mu     sync.Mutex // guards byTask; no other lock is taken under it
	byTask map[int64]map[ledger.Signal]bool
}

func (w *Watches) add(id int64) (changed ledger.Signal, remove func()) {
	changed = make(ledger.Signal, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTask == nil {
		w.byTask = map[int64]map[ledger.Signal]bool{}
	}
	if w.byTask[id] == nil {
		w.byTask[id] = map[ledger.Signal]bool{}
	}
	w.byTask[id][changed] = true
	return changed, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.byTask[id], changed)
		if len(w.byTask[id]) == 0 {
			delete(w.byTask, id)
		}
	}
}

// Notify wakes those who wait for these tasks.
func (w *Watches) Notify(ids ...int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range ids {
		for changed := range w.byTask[id] {
			changed.Raise()
		}
	}
}

// NotifyChanged also wakes those who wait for any task.
func (w *Watches) NotifyChanged(ids []int64) { w.Notify(append(ids, anyTask)...) }

// NotifyAll wakes all who wait.
func (w *Watches) NotifyAll() {
	w.mu.Lock()
	ids := slices.Collect(maps.Keys(w.byTask))
	w.mu.Unlock()
	w.Notify(ids...)
}

// Await calls look now and after each change of a task, until it is satisfied or
// the time is up.
func (ts *Tasks) Await(ctx context.Context, id int64, limit time.Duration, look func() (bool, error)) (satisfied bool, err error) {
	if limit <= 0 {
		return look()
	}
	changed, remove := ts.Watches.add(id)
	defer remove()
	var timeUp <-chan time.Time
	if limit != task.Forever {
		timeUp = time.After(limit)
	}
	for {
		if satisfied, err := look(); satisfied || err != nil {
			return satisfied, err
		}
		select {
		case <-changed:
		case <-timeUp:
			return false, nil
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
}
