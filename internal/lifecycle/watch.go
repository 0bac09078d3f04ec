package lifecycle

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"taskd/internal/task"
)

// anyTask stands for every task where an id is watched.
const anyTask = 0

// watches wakes those who wait for a task. A wake-up only says "look again".
type watches struct {
	mu     sync.Mutex // guards byTask; no other lock is taken under it
	byTask map[int64]map[signal]bool
}

func (w *watches) add(id int64) (changed signal, remove func()) {
	changed = make(signal, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTask == nil {
		w.byTask = map[int64]map[signal]bool{}
	}
	if w.byTask[id] == nil {
		w.byTask[id] = map[signal]bool{}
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

func (w *watches) notify(ids ...int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range ids {
		for changed := range w.byTask[id] {
			changed.raise()
		}
	}
}

func (w *watches) notifyAll() {
	w.mu.Lock()
	ids := slices.Collect(maps.Keys(w.byTask))
	w.mu.Unlock()
	w.notify(ids...)
}

// Await calls look now and after each change of a task, until it is satisfied or
// the time is up.
func (e *Engine) Await(ctx context.Context, id int64, limit time.Duration, look func() (bool, error)) (satisfied bool, err error) {
	if limit <= 0 {
		return look()
	}
	changed, remove := e.watches.add(id)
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
