// Package ledger makes every change to the database, in one loop. It gathers what has
// arrived since its last commit, applies it, claims what then has room, and commits once.
// Inside a transaction it asks no keeper, looks at no file and reads no clock.
package ledger

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"taskd/internal/lifecycle/clock"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/plan"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// Options set up a Ledger.
type Options struct {
	Home   home.Home
	Store  *storage.Store
	Limits Limits
	// Generation and Cgroup are those of the keepers that it starts; see keeper.Options.
	Generation string
	Cgroup     string
	Log        *slog.Logger
	// Committed is called in the loop, after each commit.
	Committed func(Commit)
}

// Limits are the settings that can change while the daemon runs.
type Limits struct {
	MaxRunning int
	TaskQuota  int64
	TotalQuota int64
	Retention  time.Duration
	OnEnd      string // the hook: text for the shell, or empty
}

// Commit says what a commit changed.
type Commit struct {
	Tasks  []int64
	Shared []string // the UIDs among them
	Ended  bool     // a task has ended
	Stored bool     // output counts for the quota that no keeper had made room for
}

// Keepers are the connections to keepers.
type Keepers interface {
	// Connected is nil for a keeper that is not.
	Connected(id string) Keeper
	Spawn() (id string, k Keeper, err error)
	// Pause has a keeper stop or continue an attempt. The function waits for that, and is
	// nil if the keeper is not connected.
	Pause(id string, key keeper.Key, paused bool) func(context.Context) error
	// Discard has a keeper let go of the open output of a task that was removed.
	Discard(id string, task int64)
}

// Keeper is one connection; see keeper.Client.
type Keeper interface {
	NewClaim(ahead bool) int64
	Start(keeper.Key, keeper.Start)
	Ack(keeper.Key)
	Recall(context.Context) error
	Settled()
	Retire()
	LateOutputs() int
}

// connection is one keeper, for as long as it is connected.
type connection struct {
	id string
	Keeper
}

// Ledger writes to one store.
type Ledger struct {
	options  Options
	keepers  Keepers
	limits   atomic.Pointer[Limits]
	trouble  atomic.Pointer[string] // why the loop cannot go on, while it cannot
	shortage atomic.Pointer[plan.Shortage]
	closing  atomic.Bool
	offers   allowance
	holds    holds

	// committing is held from a commit until the keepers have been told of it. It
	// is taken before mu.
	committing sync.Mutex

	mu    sync.Mutex // guards inbox, and is never held for long
	inbox inbox

	wake      Signal
	startsDue *time.Timer // raises wake for reports that are in no hurry
	done      chan struct{}

	loop loop
}

// New returns a ledger that takes in news, and commits nothing before Start.
func New(options Options) (*Ledger, error) {
	l := &Ledger{options: options, wake: make(Signal, 1), done: make(chan struct{})}
	l.limits.Store(&options.Limits)
	l.shortage.Store(&plan.Shortage{})
	l.startsDue = time.AfterFunc(task.Forever, l.wake.Raise)
	unused, err := options.Store.UnusedEnvironments()
	if err != nil {
		return nil, err
	}
	l.loop = loop{reports: map[heldBy]keeper.Report{}, eraser: newEraser(unused), lowestAhead: math.MinInt, stopped: map[int64]int64{0: 0}}
	if l.loop.lastID, err = options.Store.LastID(); err != nil {
		return nil, err
	}
	if options.Store.Fresh {
		l.skipOutputsOfAnotherDatabase()
	}
	l.loop.alarm, err = clock.NewAlarm(l.wake.Raise)
	return l, err
}

// Start returns once the news so far is committed.
func (l *Ledger) Start(keepers Keepers) {
	l.keepers = keepers
	go l.run()
	l.Flush()
}

// StopStarting leaves no task claimed ahead, and claims no more.
func (l *Ledger) StopStarting() {
	l.closing.Store(true)
	l.recallNow()
}

// Close commits what is left, and refuses all later changes.
func (l *Ledger) Close() {
	l.post(func(in *inbox) { in.closed = true })
	<-l.done
	l.loop.alarm.Close()
}

// Limits returns the present ones, which must not be changed.
func (l *Ledger) Limits() *Limits { return l.limits.Load() }

// SetLimits reports whether they are new.
func (l *Ledger) SetLimits(limits Limits) bool {
	if *l.limits.Load() == limits {
		return false
	}
	l.limits.Store(&limits)
	l.recallNow()
	return true
}

// MaxRunning is how many tasks may run now, and what those beyond it wait for.
func (l *Ledger) MaxRunning() task.Reason {
	why := task.Reason{Code: task.AllAreRunning, Limit: l.limits.Load().MaxRunning}
	if capacity := keeper.Capacity(); capacity < why.Limit {
		why = task.Reason{Code: task.MachineIsFull, Limit: capacity, Detail: proc.OpenFiles}
	}
	if short := l.shortage.Load(); short.Running < why.Limit && time.Now().Before(short.Until) {
		why = task.Reason{Code: task.MachineIsFull, Limit: short.Running, Detail: short.Of}
	}
	return why
}

// Trouble says why the loop cannot go on, or is empty.
func (l *Ledger) Trouble() string {
	if text := l.trouble.Load(); text != nil {
		return *text
	}
	return ""
}

// BetweenCommits calls look while the keepers have been told of every commit so far.
func (l *Ledger) BetweenCommits(look func()) {
	l.committing.Lock()
	defer l.committing.Unlock()
	look()
}

// Barrier waits until the keepers have been told of every commit so far.
func (l *Ledger) Barrier() { l.BetweenCommits(func() {}) }

// Signal wakes one goroutine. It has room for one value, so raising it twice is the same as once.
type Signal chan struct{}

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
