package ledger

import (
	"cmp"
	"slices"
	"time"

	"taskd/internal/lifecycle/clock"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Step is one transaction, shared by all that has come in since the last.
type Step struct {
	*storage.Tx
	Now int64 // by the clock, when it began

	ledger     *Ledger
	began      time.Time
	uptime     time.Duration
	maxRunning int
	last       bool // the daemon is closing
	known      *facts
	lookups    []func() // find the facts that it lacks

	environments map[int64][]byte // read for its starts
	effects      []func()
	undo         []func()
	changed      Commit

	wakeAt      int64         // by the clock: the next delay ends
	wakeIn      time.Duration // whatever the clock does; 0 is never
	needsRecall bool
	needsKeeper bool
}

func (l *Ledger) newStep(known *facts, last bool) *Step {
	s := &Step{ledger: l, known: known, last: last, maxRunning: l.MaxRunning().Limit, environments: map[int64][]byte{}}
	s.began, s.uptime = time.Now(), clock.Uptime()
	s.Now = s.began.UnixNano()
	return s
}

// Then runs effect after the commit.
func (s *Step) Then(effect func()) { s.effects = append(s.effects, effect) }

// OnRollback runs undo if there is no commit.
func (s *Step) OnRollback(undo func()) { s.undo = append(s.undo, undo) }

// Touch has those who watch these tasks woken.
func (s *Step) Touch(ids ...int64) { s.changed.Tasks = append(s.changed.Tasks, ids...) }

// Share has the link to other machines look at the tasks with these UIDs.
func (s *Step) Share(uids ...string) { s.changed.Shared = append(s.changed.Shared, uids...) }

// NoteStored says that output has been added which no keeper had made room for.
func (s *Step) NoteStored() { s.changed.Stored = true }

func (s *Step) wakeWithin(d time.Duration) {
	s.wakeIn = min(cmp.Or(s.wakeIn, task.Forever), max(d, 1))
}

func (s *Step) setCurrent(to connection) {
	loop := &s.ledger.loop
	before := loop.current
	loop.current = to
	s.OnRollback(func() { loop.current = before })
}

// run returns the change that failed after it had written, if one did.
func (s *Step) run(changes []*Change) (failed *Change, err error) {
	store := s.ledger.options.Store
	if slices.ContainsFunc(changes, func(c *Change) bool { return c.FreesSpace }) {
		store.MakeRoom()
	}
	if s.Tx, err = store.Begin(s.Now); err != nil {
		return nil, err
	}
	if err := s.applyNews(); s.lookups != nil {
		return nil, errLacksFacts
	} else if err != nil {
		return nil, err
	}
	for _, c := range changes {
		writes, effects := s.Writes(), len(s.effects)
		c.err = c.Apply(s)
		switch {
		case s.lookups != nil:
			c.err = nil
			return nil, errLacksFacts
		case c.err == nil:
		case s.Writes() != writes || mayHaveRolledBack(c.err):
			return c, c.err
		default:
			s.effects = s.effects[:effects]
		}
	}
	held, err := s.stopBatches()
	if s.lookups != nil {
		return nil, errLacksFacts
	} else if err != nil {
		return nil, err
	}
	if err := s.schedule(held); err != nil {
		return nil, err
	}
	if err := s.ledger.loop.eraser.erase(s); err != nil {
		return nil, err
	}
	return nil, s.commit()
}

// mayHaveRolledBack reports whether SQLite may have rolled back by itself after this error.
func mayHaveRolledBack(err error) bool {
	return task.Internal.Is(err) || task.DiskFull.Is(err) || task.Damaged.Is(err)
}

func (s *Step) commit() error {
	l := s.ledger
	l.committing.Lock()
	defer l.committing.Unlock()
	if err := s.Commit(); err != nil {
		return err
	}
	clear(l.loop.reports)
	l.loop.settlements = nil
	for _, effect := range s.effects {
		effect()
	}
	l.options.Committed(s.changed)
	return nil
}

func (s *Step) rollBack() {
	if s.Tx != nil {
		s.Rollback()
	}
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
}
