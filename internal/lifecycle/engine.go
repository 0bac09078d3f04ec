// Package lifecycle has the verbs that submit, steer and end tasks, and wires the
// packages below it together. It knows nothing of HTTP.
package lifecycle

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"taskd/internal/lifecycle/keepers"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/lifecycle/retention"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/lifecycle/status"
	"taskd/internal/lifecycle/trees"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/storage/output"
	"taskd/internal/task"
	"taskd/migrations"
)

// keeperIdle is shorter than proc.RestDelay, so that the keeper is settled by then.
const keeperIdle = proc.RestDelay - time.Second

// Options set up an Engine.
type Options struct {
	Home   home.Home
	Limits ledger.Limits
	// Generation and Cgroup are passed on to keepers; see keeper.Options.
	Generation string
	Cgroup     string
	Log        *slog.Logger
	// Describe words a reason for people.
	Describe func(task.Reason) string
}

// Engine runs the tasks of one home. Its caller holds the daemon's lock.
type Engine struct {
	Status    *status.Tasks
	Keepers   *keepers.Set
	Retention *retention.Sweeper
	Sharing   *sharing.Sharing
	Trees     *trees.Trees

	home     home.Home
	cgroup   string
	store    *storage.Store
	ledger   *ledger.Ledger
	syncer   output.Syncer // of imported output
	growing  sync.Mutex    // held by the one who stores the slices of a batch
	retrying sync.Mutex    // held through a retry, so that no two choose the same tasks
	growers  sync.WaitGroup
	closed   chan struct{}
	// These shrink a daemon that has nothing to do. Each fires once after work, and never otherwise.
	keeperRest, memoryRest *time.Timer
}

// Open takes up the home's tasks where the last daemon left them.
func Open(o Options) (e *Engine, err error) {
	store, err := storage.Open(o.Home.Database(), migrations.Files)
	if err != nil {
		return nil, err
	}
	os.RemoveAll(o.Home.Imports())
	e = &Engine{home: o.Home, cgroup: o.Cgroup, store: store, Retention: retention.New(), closed: make(chan struct{})}
	watches := &status.Watches{}
	e.ledger, err = ledger.New(ledger.Options{
		Home: o.Home, Store: store, Limits: o.Limits, Generation: o.Generation, Cgroup: o.Cgroup, Log: o.Log, Committed: e.committed,
	})
	var growing []int64
	if err == nil {
		growing, err = store.GrowingBatches()
	}
	if err == nil {
		e.Keepers, err = keepers.Attach(keepers.Options{
			Home: o.Home, Store: store, Ledger: e.ledger, Generation: o.Generation, Cgroup: o.Cgroup, Log: o.Log,
			Describe: o.Describe, Crowded: e.Retention.Wake, Grew: watches.Notify,
		})
	}
	if err != nil {
		store.Close()
		return nil, err
	}
	e.Sharing = &sharing.Sharing{Store: store, Ledger: e.ledger, Describe: o.Describe, WakeRemote: watches.NotifyAll}
	e.Trees = trees.Open(trees.Options{Home: o.Home, Store: store, Log: o.Log, Retention: func() time.Duration { return e.ledger.Limits().Retention }})
	e.Status = &status.Tasks{Home: o.Home, Store: store, Ledger: e.ledger, Keepers: e.Keepers, Sharing: e.Sharing, Watches: watches, Describe: o.Describe}
	e.keeperRest, e.memoryRest = time.AfterFunc(keeperIdle, e.ledger.RetireIdleKeeper), time.AfterFunc(proc.RestDelay, e.returnMemory)
	e.ledger.Start(e.Keepers)
	e.Retention.Start(retention.Options{Home: o.Home, Store: store, Ledger: e.ledger, Keepers: e.Keepers, Removed: e.removed})
	e.growInBackground(growing...)
	return e, nil
}

func (e *Engine) removed(records []storage.Record) {
	e.Trees.Removed(records)
	e.Sharing.TellRemoved(records)
}

func (e *Engine) committed(c ledger.Commit) {
	if c.Stored {
		e.Retention.Wake()
	} else if c.Ended {
		e.Retention.TaskEnded()
	}
	if len(c.Tasks) > 0 {
		e.keeperRest.Reset(keeperIdle)
		e.PutOffRest()
		e.Status.Watches.NotifyChanged(c.Tasks)
	}
	e.Sharing.Committed(c.Shared)
}

// Close stops the engine. Running tasks go on under their keepers.
func (e *Engine) Close() {
	e.ledger.StopStarting()
	e.Keepers.Close()
	e.Retention.Close()
	e.Trees.Close()
	e.ledger.Close()
	close(e.closed)
	e.growers.Wait()
	e.syncer.Flush()
	e.store.Close()
}

// SetLimits applies a changed config.
func (e *Engine) SetLimits(limits ledger.Limits) {
	if e.ledger.SetLimits(limits) {
		e.Retention.Wake()
	}
}

// Store is for reading. Only the ledger writes to it.
func (e *Engine) Store() *storage.Store { return e.store }

// PutOffRest is called after a request, which may have taken memory.
func (e *Engine) PutOffRest() { e.memoryRest.Reset(proc.RestDelay) }

func (e *Engine) returnMemory() {
	_ = e.ledger.DoAside(func(s *ledger.Step) error { return s.DropCaches() })
	proc.ReturnMemory()
}

// Health is the state of the engine as a whole.
type Health struct {
	KeeperPids []int
	Tasks      map[task.State]int64
	Cgroup     string
	Trouble    string
}

// Health reports on the engine and its keepers.
func (e *Engine) Health(ctx context.Context) (Health, error) {
	pids, silence := e.Keepers.Health(ctx)
	health := Health{KeeperPids: pids, Tasks: map[task.State]int64{}, Cgroup: e.cgroup, Trouble: cmp.Or(e.ledger.Trouble(), silence)}
	counts, err := e.store.Counts()
	for _, count := range counts {
		health.Tasks[count.State] += count.Tasks
	}
	return health, err
}
