package ledger

import (
	"cmp"
	"time"
)

const (
	// eraseDelay lets the tasks of a busy caller share one stored environment and one
	// emptying of the WAL.
	eraseDelay = 2 * time.Second
	// While a reader holds the WAL, the pauses between tries grow from this to eraseDelay.
	firstWALRetry = 10 * time.Millisecond
)

// eraser wipes the environments that no task needs, and with them old events.
// It belongs to the loop.
type eraser struct {
	released map[int64]bool
	walDirty bool          // the WAL may hold an erased environment
	walRetry time.Duration // the pause after the last try, if that failed
	dueAt    time.Time     // zero while there is nothing to do
}

// newEraser starts with what the last daemon may have left.
func newEraser(unused []int64) eraser {
	r := eraser{released: map[int64]bool{}, walDirty: true, dueAt: time.Now().Add(eraseDelay)}
	for _, id := range unused {
		r.released[id] = true
	}
	return r
}

func (r *eraser) due(s *Step) bool { return s.last || !r.dueAt.IsZero() && !r.dueAt.After(s.began) }

// erase is the part inside the transaction.
func (r *eraser) erase(s *Step) error {
	if !r.due(s) {
		return nil
	}
	for id := range r.released {
		erased, err := s.EraseEnvironment(id)
		if err != nil {
			return err
		}
		r.walDirty = r.walDirty || erased
	}
	return s.PruneEvents()
}

// finish is the part after the commit.
func (r *eraser) finish(s *Step) {
	switch {
	case r.due(s) && r.walDirty && s.ledger.options.Store.EmptyWAL() != nil:
		clear(r.released)
		r.walRetry = min(cmp.Or(2*r.walRetry, firstWALRetry), eraseDelay)
		r.dueAt = s.began.Add(r.walRetry)
	case r.due(s):
		clear(r.released)
		r.walDirty, r.walRetry, r.dueAt = false, 0, time.Time{}
	}
	if r.dueAt.IsZero() && (len(s.changed.Tasks) > 0 || r.walDirty) {
		r.dueAt = s.began.Add(eraseDelay)
	}
	if !r.dueAt.IsZero() {
		s.wakeWithin(min(time.Until(r.dueAt), eraseDelay))
	}
}
