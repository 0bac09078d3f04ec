package ledger

import (
	"maps"
	"math"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/task"
)

const (
	// A start gets no commit of its own unless its task lasts this long. The
	// keeper's journal holds it meanwhile.
	startDelay  = 50 * time.Millisecond
	gatherDelay = time.Millisecond
)

// Change is a caller's write. Apply may run more than once before it is committed,
// so it acts on the world only through Step.Then.
type Change struct {
	Apply func(*Step) error
	// Priority is the highest that it may put in the queue or take from it.
	Priority int
	// NewTasks is how many it is likely to add.
	NewTasks int
	// MayStart says that one of them is likely to start here at once.
	MayStart bool
	// FreesSpace is set where the disk is full, and the change is the way out.
	FreesSpace bool

	err  error
	done chan struct{}
}

const (
	// Aside is the priority of a change that leaves the queue as it is.
	Aside = math.MinInt
	// AnyPriority is that of one which may change any part of it.
	AnyPriority = math.MaxInt
)

// heldBy names an attempt at one keeper.
type heldBy struct {
	keeperID string
	keeper.Key
}

// inbox is what the loop has not yet taken.
type inbox struct {
	changes     []*Change
	reports     map[heldBy]keeper.Report
	settlements []func(*Step) error
	gathering   bool // startsDue is set to gatherDelay
	closed      bool
}

var errClosed = task.Errorf(task.Unavailable, "the daemon is shutting down; try again")

func (l *Ledger) post(add func(*inbox)) {
	l.mu.Lock()
	add(&l.inbox)
	l.mu.Unlock()
	l.wake.Raise()
}

// Do returns once apply has been committed or has failed. It finds no task claimed ahead.
func (l *Ledger) Do(apply func(*Step) error) error {
	return l.Commit(Change{Apply: apply, Priority: AnyPriority})
}

// DoAside is Do for a change that leaves the queue as it is.
func (l *Ledger) DoAside(apply func(*Step) error) error {
	return l.Commit(Change{Apply: apply, Priority: Aside})
}

// Commit returns once the change has been committed or has failed.
func (l *Ledger) Commit(c Change) error {
	l.enqueue(&c)
	<-c.done
	return c.err
}

// Later is DoAside for a write that may be lost, and that nobody waits for.
func (l *Ledger) Later(apply func(*Step) error) { l.enqueue(&Change{Apply: apply, Priority: Aside}) }

func (l *Ledger) enqueue(c *Change) {
	c.done = make(chan struct{})
	l.post(func(in *inbox) {
		if in.closed {
			c.err = errClosed
			close(c.done)
		} else {
			in.changes = append(in.changes, c)
		}
	})
}

// Flush waits until the loop has tried to commit all that came before.
func (l *Ledger) Flush() { _ = l.DoAside(func(*Step) error { return nil }) }

// settle has the loop try apply until it is committed.
func (l *Ledger) settle(apply func(*Step) error) {
	l.post(func(in *inbox) { in.settlements = append(in.settlements, apply) })
}

// Receive takes in a keeper's report.
func (l *Ledger) Receive(keeperID string, report keeper.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := l.inbox.reports == nil
	if first {
		l.inbox.reports = map[heldBy]keeper.Report{}
	}
	// A start that was asked for may arrive behind its exit.
	if held := (heldBy{keeperID, report.Key}); l.inbox.reports[held].Exit == nil {
		l.inbox.reports[held] = report
	}
	switch {
	case report.Next != nil:
		// Its place is filled, so the reports behind it may share its commit.
		if !l.inbox.gathering {
			l.inbox.gathering = true
			l.startsDue.Reset(gatherDelay)
		}
	case report.Exit != nil:
		crashpoint.Reach("daemon-heard-exit")
		l.wake.Raise()
	case report.Returned || report.Late:
		l.wake.Raise()
	case first:
		crashpoint.Reach("daemon-heard-start")
		l.startsDue.Reset(startDelay)
	}
}

// takeNews moves what the keepers have said to the loop, which keeps it until it is committed.
// It needs l.mu.
func (l *Ledger) takeNews() {
	maps.Copy(l.loop.reports, l.inbox.reports)
	l.loop.settlements = append(l.loop.settlements, l.inbox.settlements...)
	l.inbox.reports, l.inbox.settlements, l.inbox.gathering = nil, nil, false
	l.startsDue.Stop()
}
