package lifecycle

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"taskd/internal/lifecycle/clock"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// troubleRetry paces the loop while it cannot commit or cannot start a keeper.
const troubleRetry = time.Second

// change is a caller's write. It may run more than once before it is committed,
// so it acts on the world only through step.then.
type change struct {
	apply func(*step) error
	// freesSpace is set where the disk is full, and the change is the way out.
	freesSpace bool
	// priority is the highest that it may put in the queue or take from it.
	priority int
	err      error
	done     chan struct{}
}

// heldBy names an attempt at one keeper.
type heldBy struct {
	keeperID string
	keeper.Key
}

// inbox is what the loop has not yet taken.
type inbox struct {
	changes     []*change
	reports     map[heldBy]keeper.Report
	settlements []func(*step) error
	gathering   bool // startsDue is set to gatherDelay
	closed      bool
}

// loop is the state of the one goroutine that writes. Only the first
// three fields are for others.
type loop struct {
	wake      signal
	startsDue *time.Timer // raises wake for reports that are in no hurry
	done      chan struct{}

	// Unlike a change, what a keeper said is kept until it has been committed.
	reports     map[heldBy]keeper.Report
	settlements []func(*step) error

	current connection // the keeper that takes new tasks
	eraser  eraser
	ahead   lookahead
	alarm   *clock.Alarm
	// bootedAt is the time of the boot by the clock, which the stored delays go by.
	bootedAt int64
}

// step is one transaction, shared by all that has come in since the last.
type step struct {
	*storage.Tx
	engine       *Engine
	began        time.Time
	now          int64            // began, by the clock
	last         bool             // the engine is closing
	environments map[int64][]byte // read for its starts
	effects      []func()
	undo         []func()
	touched      []int64       // tasks whose watchers are woken
	shared       []string      // the UIDs among them
	wakeAt       int64         // by the clock: the next delay ends
	wakeIn       time.Duration // whatever the clock does; 0 is never
	trouble      error         // does not stop the commit, but calls for another try
}

// then runs effect after the commit.
func (s *step) then(effect func()) { s.effects = append(s.effects, effect) }

var errClosed = task.Errorf(task.Unavailable, "the daemon is shutting down; try again")

func (e *Engine) post(add func(*inbox)) {
	e.mu.Lock()
	add(&e.inbox)
	e.mu.Unlock()
	e.loop.wake.raise()
}

// do returns once apply has been committed or has failed.
// It finds no task claimed ahead.
func (e *Engine) do(apply func(*step) error) error {
	return e.commitChange(&change{apply: apply, priority: math.MaxInt})
}

// doAside is do for a change that leaves the queue as it is.
func (e *Engine) doAside(apply func(*step) error) error {
	return e.commitChange(&change{apply: apply, priority: math.MinInt})
}

func (e *Engine) commitChange(c *change) error {
	c.done = make(chan struct{})
	e.post(func(in *inbox) {
		if in.closed {
			c.err = errClosed
			close(c.done)
		} else {
			in.changes = append(in.changes, c)
		}
	})
	<-c.done
	return c.err
}

// flush waits until the loop has tried to commit all that came before.
func (e *Engine) flush() { _ = e.doAside(func(*step) error { return nil }) }

// settle has the loop try apply until it is committed.
func (e *Engine) settle(apply func(*step) error) {
	e.post(func(in *inbox) { in.settlements = append(in.settlements, apply) })
}

// barrier waits until the keepers have been told of every commit so far.
func (e *Engine) barrier() {
	e.committing.Lock()
	defer e.committing.Unlock()
}

func (e *Engine) runLoop() {
	defer close(e.loop.done)
	timer := time.AfterFunc(task.Forever, e.loop.wake.raise)
	defer timer.Stop()
	var alarmAt int64
	for range e.loop.wake {
		e.mu.Lock()
		in := e.inbox
		e.inbox = inbox{closed: in.closed}
		e.loop.startsDue.Stop()
		e.mu.Unlock()
		maps.Copy(e.loop.reports, in.reports)
		e.loop.settlements = append(e.loop.settlements, in.settlements...)
		s := e.advance(in.changes, in.closed)
		if in.closed {
			return
		}
		timer.Reset(cmp.Or(s.wakeIn, task.Forever))
		if s.wakeAt != 0 || alarmAt != 0 {
			alarmAt = s.wakeAt
			e.loop.alarm.Set(alarmAt)
		}
	}
}

// advance commits one step and answers its changes.
func (e *Engine) advance(changes []*change, last bool) *step {
	for {
		s := &step{engine: e, began: time.Now(), last: last, environments: map[int64][]byte{}}
		s.now = s.began.UnixNano()
		failed, err := s.run(changes)
		if err != nil {
			s.rollBack()
		}
		if failed != nil {
			changes = slices.DeleteFunc(changes, func(c *change) bool { return c == failed })
			close(failed.done)
			continue
		}
		e.noteTrouble(s, err)
		for _, c := range changes {
			if c.err == nil {
				c.err = err
			}
			close(c.done)
		}
		if err == nil {
			e.loop.eraser.finish(s)
		}
		return s
	}
}

// run returns the change that failed after it had written, if one did.
func (s *step) run(changes []*change) (failed *change, err error) {
	if slices.ContainsFunc(changes, func(c *change) bool { return c.freesSpace }) {
		s.engine.store.MakeRoom()
	}
	if s.Tx, err = s.engine.store.Begin(); err != nil {
		return nil, err
	}
	if err := s.applyNews(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(changes, func(c *change) bool { return c.priority > s.engine.loop.ahead.lowestPriority }) {
		if err := s.recall(); err != nil {
			return nil, err
		}
	}
	for _, c := range changes {
		writes, effects := s.Writes(), len(s.effects)
		c.err = c.apply(s)
		switch {
		case c.err == nil:
		case s.Writes() != writes || mayHaveRolledBack(c.err):
			return c, c.err
		default:
			s.effects = s.effects[:effects]
		}
	}
	if err := s.schedule(); err != nil {
		return nil, err
	}
	if err := s.engine.loop.eraser.erase(s); err != nil {
		return nil, err
	}
	return nil, s.commit()
}

// mayHaveRolledBack reports whether SQLite may have rolled back by itself after this error.
func mayHaveRolledBack(err error) bool {
	return task.Internal.Is(err) || task.DiskFull.Is(err) || task.Damaged.Is(err)
}

func (s *step) commit() error {
	e := s.engine
	e.committing.Lock()
	defer e.committing.Unlock()
	if err := s.Commit(); err != nil {
		return err
	}
	clear(e.loop.reports)
	e.loop.settlements = nil
	for _, effect := range s.effects {
		effect()
	}
	if len(s.touched) > 0 {
		e.rest.tasksChanged()
		e.watches.notify(append(s.touched, anyTask)...)
	}
	s.tellFollower()
	return nil
}

func (s *step) rollBack() {
	if s.Tx != nil {
		s.Rollback()
	}
	for _, undo := range s.undo {
		undo()
	}
}

// noteTrouble logs a lasting failure once, and plans the next try.
func (e *Engine) noteTrouble(s *step, err error) {
	if err == nil {
		err = s.trouble
	}
	if err == nil {
		if e.trouble.Swap(nil) != nil {
			e.options.Log.Info("working again")
		}
		return
	}
	s.wakeIn = troubleRetry
	if text := err.Error(); text != e.troubleText() {
		e.trouble.Store(&text)
		e.options.Log.Error("cannot go on for now", "error", text)
	}
}
