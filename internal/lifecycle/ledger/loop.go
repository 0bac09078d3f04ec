package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"taskd/internal/lifecycle/clock"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/plan"
	"taskd/internal/task"
)

// TroubleRetry paces what cannot go on: the loop, while it cannot commit or start a keeper.
const TroubleRetry = time.Second

// loop is the state of the one goroutine that writes.
type loop struct {
	// Unlike a change, what a keeper said is kept until it has been committed.
	reports     map[heldBy]keeper.Report
	settlements []func(*Step) error

	current connection // the keeper that takes new tasks
	eraser  eraser
	alarm   *clock.Alarm
	// bootedAt is the time of the boot by the clock, which the stored delays go by.
	bootedAt int64
	// limitsMemory says that the cgroup is known to have the controller.
	limitsMemory bool

	// These are hints, which a rollback may leave wrong.
	planner plan.Planner
	lastID  int64
	// stopped holds how far each stopped batch has been skipped. While it is empty there is none.
	stopped map[int64]int64
	// A change of a higher priority has to recall the claims ahead. It is MaxInt while there are none.
	lowestAhead int
}

func (l *Ledger) run() {
	defer close(l.done)
	timer := time.AfterFunc(task.Forever, l.wake.Raise)
	defer timer.Stop()
	var alarmAt int64
	for range l.wake {
		l.mu.Lock()
		l.takeNews()
		changes, last := l.inbox.changes, l.inbox.closed
		l.inbox.changes = nil
		l.mu.Unlock()
		s := l.advance(changes, last)
		if last {
			return
		}
		timer.Reset(cmp.Or(s.wakeIn, task.Forever))
		if s.wakeAt != 0 || alarmAt != 0 {
			alarmAt = s.wakeAt
			l.loop.alarm.Set(alarmAt)
		}
	}
}

// advance commits the changes and answers them. If the queue needs something of a keeper
// first, that is done after the commit, and a further step starts the tasks.
func (l *Ledger) advance(changes []*Change, last bool) *Step {
	if slices.ContainsFunc(changes, func(c *Change) bool { return c.MayStart }) && !l.hasCurrentKeeper() && !l.closing.Load() {
		_ = l.spawn() // so that the task shares its commit with its claim; a failure shows below
	}
	known := l.look(changes)
	if slices.ContainsFunc(changes, func(c *Change) bool { return c.Priority > l.loop.lowestAhead }) {
		l.recall(known)
	}
	s, err := l.commit(changes, known, last)
	for _, c := range changes {
		c.err = cmp.Or(c.err, err)
	}
	if err == nil && s.needsRecall {
		known = l.look(nil)
		l.recall(known)
		s, err = l.commit(nil, known, last)
	}
	if err == nil && s.needsKeeper {
		if err = l.spawn(); err == nil {
			s, err = l.commit(nil, l.look(nil), last)
		}
	}
	if s.needsRecall || s.needsKeeper {
		s.wakeWithin(TroubleRetry)
	}
	l.noteTrouble(s, err)
	for _, c := range changes {
		close(c.done)
	}
	return s
}

// commit runs a step until it holds no change that fails halfway, and lacks no fact.
func (l *Ledger) commit(changes []*Change, known *facts, last bool) (*Step, error) {
	for changes = slices.Clone(changes); ; {
		s := l.newStep(known, last)
		failed, err := s.run(changes)
		if err == nil {
			l.loop.eraser.finish(s)
			return s, nil
		}
		s.rollBack()
		switch {
		case errors.Is(err, errLacksFacts):
			for _, find := range s.lookups {
				find()
			}
		case failed != nil:
			changes = slices.DeleteFunc(changes, func(c *Change) bool { return c == failed })
		default:
			return s, err
		}
	}
}

func (l *Ledger) hasCurrentKeeper() bool {
	current := l.loop.current
	return current.Keeper != nil && l.keepers.Connected(current.id) == current.Keeper
}

func (l *Ledger) spawn() error {
	id, k, err := l.keepers.Spawn()
	if err != nil {
		return fmt.Errorf("cannot start a keeper: %w", err)
	}
	l.loop.current, l.loop.planner = connection{id, k}, plan.Planner{} // it is to have a journal by its first claim ahead
	return nil
}

// RetireIdleKeeper leaves it to the next task to start a keeper.
func (l *Ledger) RetireIdleKeeper() {
	room := keeper.Capacity()
	_ = l.Do(func(s *Step) error {
		idle := l.loop.current
		if idle.Keeper == nil {
			return nil
		}
		// One that has to stay may as well take the next task, if it has the descriptors.
		if late := idle.LateOutputs(); late > 0 && late < room/2 {
			return nil
		}
		claims, err := s.Claims(idle.id)
		if err == nil && len(claims) == 0 {
			s.setCurrent(connection{})
			s.Then(idle.Retire)
		}
		return err
	})
}

// noteTrouble logs a lasting failure once, and plans the next try.
func (l *Ledger) noteTrouble(s *Step, err error) {
	if err == nil {
		if l.trouble.Swap(nil) != nil {
			l.options.Log.Info("working again")
		}
		return
	}
	s.wakeIn = TroubleRetry
	if text := err.Error(); text != l.Trouble() {
		l.trouble.Store(&text)
		l.options.Log.Error("cannot go on for now", "error", text)
	}
}
