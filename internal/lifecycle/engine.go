// Package lifecycle decides what happens to tasks: it accepts, schedules, ends
// and removes them. One loop makes every change to the database; reads go to the
// store and the keepers directly. It knows nothing of HTTP.
package lifecycle

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"taskd/internal/lifecycle/clock"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/storage/output"
	"taskd/internal/task"
	"taskd/migrations"
)

// Options set up an Engine.
type Options struct {
	Home   home.Home
	Limits Limits
	// Generation and Cgroup are passed on to keepers; see keeper.Options.
	Generation string
	Cgroup     string
	Log        *slog.Logger
	// Describe words a reason for people.
	Describe func(task.Reason) string
}

// Limits are the settings that can change while the engine runs.
type Limits struct {
	MaxRunning int
	TaskQuota  int64
	TotalQuota int64
	Retention  time.Duration
	OnEnd      string // the hook: text for the shell, or empty
}

// Engine runs the tasks of one home. Its caller holds the daemon's lock.
type Engine struct {
	options  Options
	store    *storage.Store
	limits   atomic.Pointer[Limits]
	trouble  atomic.Pointer[string] // why the loop cannot go on, while it cannot
	shortage atomic.Pointer[shortage]
	closing  atomic.Bool
	watches  watches
	sweeper  sweeper
	sharing  sharing
	rest     rest
	syncer   output.Syncer // of imported output

	limitsMemory atomic.Bool // the cgroup is known to have the controller

	// ctx ends the workers: the sweeper, and a goroutine for each keeper.
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	// committing is held from a commit until the keepers have been told of it. It
	// is taken before mu.
	committing sync.Mutex

	// mu guards the fields below, and is never held for long.
	mu      sync.Mutex
	inbox   inbox
	keepers map[string]*keeper.Client // those that are connected

	loop loop
}

// Open takes up the home's tasks where the last daemon left them.
func Open(options Options) (*Engine, error) {
	store, err := storage.Open(options.Home.Database(), migrations.Files)
	if err != nil {
		return nil, err
	}
	e := &Engine{options: options, store: store, keepers: map[string]*keeper.Client{}}
	e.ctx, e.stop = context.WithCancel(context.Background())
	e.limits.Store(&options.Limits)
	e.sweeper.due = make(signal, 1)
	e.loop = loop{wake: make(signal, 1), done: make(chan struct{}), reports: map[heldBy]keeper.Report{}}
	e.loop.ahead = lookahead{paces: map[string]pace{}, lowestPriority: math.MinInt}
	e.loop.startsDue = time.AfterFunc(task.Forever, e.loop.wake.raise)
	e.loop.alarm, err = clock.NewAlarm(e.loop.wake.raise)
	if err == nil {
		err = e.recover()
	}
	if err != nil {
		e.stop()
		store.Close()
		return nil, err
	}
	e.planRest()
	go e.runLoop()
	e.flush()
	e.workers.Go(e.runSweeper)
	return e, nil
}

func (e *Engine) recover() error {
	os.RemoveAll(e.options.Home.Imports())
	if e.store.Fresh {
		// The files of a database that was moved away must not be overwritten.
		highest := slices.Max(append(e.outputIDs(), 0))
		e.settle(func(s *step) error { return s.SkipIDs(highest) })
	}
	unused, err := e.store.UnusedEnvironments()
	if err != nil {
		return err
	}
	e.loop.eraser = newEraser(unused)
	return e.attachKeepers()
}

// Close stops the engine. Running tasks go on under their keepers.
func (e *Engine) Close() {
	e.closing.Store(true)
	e.recallClaims()
	e.recordStarts()
	e.retireKeepers()
	e.stop()
	e.workers.Wait()
	e.post(func(in *inbox) { in.closed = true })
	<-e.loop.done
	e.loop.alarm.Close()
	e.syncer.Flush()
	e.store.Close()
}

// SetLimits applies a changed config.
func (e *Engine) SetLimits(limits Limits) {
	if *e.limits.Load() != limits {
		e.limits.Store(&limits)
		e.sweeper.due.raise()
		e.recallClaims()
	}
}

// Store is for reading. Only the engine writes to it.
func (e *Engine) Store() *storage.Store { return e.store }

// Health is the state of the engine as a whole.
type Health struct {
	KeeperPids []int
	Tasks      map[task.State]int64
	Cgroup     string
	Trouble    string
}

// Health reports on the engine and its keepers.
func (e *Engine) Health(ctx context.Context) (Health, error) {
	health := Health{KeeperPids: []int{}, Tasks: map[task.State]int64{}, Cgroup: e.options.Cgroup, Trouble: e.troubleText()}
	ctx, cancel := context.WithTimeout(ctx, keeperTimeout)
	defer cancel()
	for _, client := range e.connected() {
		health.KeeperPids = append(health.KeeperPids, client.Pid)
		if health.Trouble == "" && errors.Is(client.Ping(ctx), context.DeadlineExceeded) {
			health.Trouble = e.options.Describe(silent(client))
		}
	}
	counts, err := e.store.Counts()
	for _, count := range counts {
		health.Tasks[count.State] += count.Tasks
	}
	return health, err
}

func (e *Engine) troubleText() string {
	if text := e.trouble.Load(); text != nil {
		return *text
	}
	return ""
}

// signal wakes one goroutine. Raising it twice is the same as once.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
