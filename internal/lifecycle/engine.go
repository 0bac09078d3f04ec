// Package lifecycle decides what happens to tasks: it accepts, schedules, ends
// and removes them. One loop makes every change to the database; reads go to the
// store and the keepers directly. It knows nothing of HTTP.
package lifecycle

import (
	"context"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"taskd/internal/config"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/migrations"
)

// Options set up an Engine.
type Options struct {
	Home   home.Home
	Limits config.Limits
	// Generation and Cgroup are passed on to keepers; see keeper.Options.
	Generation string
	Cgroup     string
	Log        *slog.Logger
}

// Engine runs the tasks of one home. Its caller holds the daemon's lock.
type Engine struct {
	options Options
	store   *storage.Store
	limits  atomic.Pointer[config.Limits]
	trouble atomic.Pointer[string] // why the loop cannot go on, while it cannot
	closing atomic.Bool
	watches watches
	sweeper sweeper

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
	e.loop.startsDue = time.AfterFunc(Forever, e.loop.wake.raise)
	if err := e.recover(); err != nil {
		e.stop()
		store.Close()
		return nil, err
	}
	go e.runLoop()
	e.flush()
	e.workers.Go(e.runSweeper)
	return e, nil
}

func (e *Engine) recover() error {
	os.RemoveAll(e.options.Home.Imports())
	if e.store.Fresh {
		// The files of a database that was moved away must not be overwritten.
		if id := e.highestOutput(); id > 0 {
			e.settle(func(s *step) error { return s.StartIDsAfter(id) })
		}
	}
	unused, err := e.store.UnusedEnvironments()
	if err != nil {
		return err
	}
	e.loop.eraser = newEraser(unused)
	return e.attachKeepers()
}

func (e *Engine) highestOutput() (highest int64) {
	entries, _ := os.ReadDir(e.options.Home.Outputs())
	for _, entry := range entries {
		if id, err := strconv.ParseInt(strings.TrimSuffix(entry.Name(), ".output"), 10, 48); err == nil && strings.HasSuffix(entry.Name(), ".output") {
			highest = max(highest, id)
		}
	}
	return highest
}

// Close stops the engine. Running tasks go on under their keepers.
func (e *Engine) Close() {
	e.closing.Store(true)
	e.flush()
	e.recordStarts()
	e.retireKeepers()
	e.stop()
	e.workers.Wait()
	e.post(func(in *inbox) { in.closed = true })
	<-e.loop.done
	e.store.Close()
}

// SetLimits applies a changed config.
func (e *Engine) SetLimits(limits config.Limits) {
	if *e.limits.Load() != limits {
		e.limits.Store(&limits)
		e.sweeper.due.raise()
		e.flush()
	}
}

// Summary is the state of the engine as a whole.
type Summary struct {
	KeeperPids []int
	Tasks      map[task.State]int64
	Cgroup     string
	Trouble    string
}

// Summary reports on the engine.
func (e *Engine) Summary() (Summary, error) {
	summary := Summary{KeeperPids: []int{}, Tasks: map[task.State]int64{}, Cgroup: e.options.Cgroup, Trouble: e.troubleText()}
	for _, client := range e.connected() {
		summary.KeeperPids = append(summary.KeeperPids, client.Pid)
	}
	counts, err := e.store.Counts()
	for _, count := range counts {
		summary.Tasks[count.State] += count.Tasks
	}
	return summary, err
}

// CheckDatabase reads the whole database and reports the first fault.
func (e *Engine) CheckDatabase() error { return e.store.Check() }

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
