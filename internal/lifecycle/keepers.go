package lifecycle

import (
	"context"
	"crypto/rand"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
)

const (
	keeperIDLength = 10
	// keeperTimeout bounds a wait for a keeper that is stuck, so that it holds up
	// no start, shutdown or status.
	keeperTimeout = 2 * time.Second
)

// connection is one keeper's client, for as long as it lasts.
type connection struct {
	id     string
	client *keeper.Client
}

// client returns nil for a keeper that is not connected.
func (e *Engine) client(id string) *keeper.Client {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.keepers[id]
}

func (e *Engine) connected() map[string]*keeper.Client {
	e.mu.Lock()
	defer e.mu.Unlock()
	return maps.Clone(e.keepers)
}

// attachKeepers finds out what became of each keeper of earlier daemons.
func (e *Engine) attachKeepers() error {
	ids, err := e.store.Keepers()
	if err != nil {
		return err
	}
	withOutputs, err := e.store.OutputKeepers()
	if err != nil {
		return err
	}
	ids = slices.Compact(slices.Sorted(slices.Values(append(ids, withOutputs...))))
	entries, _ := os.ReadDir(e.options.Home.Keepers())
	for _, entry := range entries {
		if entry.IsDir() && len(entry.Name()) == keeperIDLength && !slices.Contains(ids, entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	heard := make(chan struct{}, len(ids))
	for _, id := range ids {
		e.workers.Go(func() { e.attend(id, sync.OnceFunc(func() { heard <- struct{}{} })) })
	}
	timeout := time.After(keeperTimeout)
	for range ids {
		select {
		case <-heard:
		case <-timeout:
			return nil
		}
	}
	return nil
}

// attend stays connected to a keeper until it has died or the engine closes.
func (e *Engine) attend(id string, heard func()) {
	defer heard()
	for e.ctx.Err() == nil {
		client, remains, err := keeper.Reach(e.ctx, e.options.Home, id)
		if err != nil {
			return
		}
		if client == nil {
			e.settleDeadKeeper(id, remains)
			return
		}
		to := connection{id, client}
		e.register(to)
		e.settle(func(s *step) error { return s.reconcile(to) })
		heard()
		e.listen(to)
	}
}

func (e *Engine) register(to connection) {
	to.client.SetRoom(keeper.Room{Held: e.limits.Load().TotalQuota})
	e.mu.Lock()
	defer e.mu.Unlock()
	e.keepers[to.id] = to.client
	if len(e.keepers) > 1 { // they need their shares now: the first output may come when no daemon runs
		e.sweeper.due.raise()
	}
}

func (e *Engine) listen(to connection) {
	defer context.AfterFunc(e.ctx, to.client.Close)()
	to.client.Listen(func(notice keeper.Notice) {
		switch {
		case notice.Report != nil:
			e.receive(to.id, *notice.Report)
		case notice.Crowded:
			e.sweeper.due.raise()
		case notice.Grew != 0:
			e.watches.notify(notice.Grew)
		}
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.keepers, to.id)
}

func (e *Engine) hasCurrentKeeper() bool {
	current := e.loop.current
	return current.client != nil && e.client(current.id) == current.client
}

// currentKeeper returns the keeper that takes new tasks, and starts one if need be.
func (e *Engine) currentKeeper() (connection, error) {
	if e.hasCurrentKeeper() {
		return e.loop.current, nil
	}
	id := rand.Text()[:keeperIDLength]
	client, err := keeper.Spawn(e.ctx, keeper.Options{Home: e.options.Home.Dir, ID: id, Generation: e.options.Generation, Cgroup: e.options.Cgroup})
	if err != nil {
		return connection{}, err
	}
	e.options.Log.Info("keeper started", "keeper", id, "pid", client.Pid)
	to := connection{id, client}
	e.loop.current = to
	clear(e.loop.ahead.paces) // so that it has a journal by its first claim ahead
	e.register(to)
	e.workers.Go(func() {
		e.listen(to)
		e.attend(id, func() {})
	})
	return to, nil
}

// recordStarts asks for the starts that the keepers have not reported yet, since
// a task's environment is kept until its start is recorded.
func (e *Engine) recordStarts() {
	for id, client := range e.connected() {
		claims, _ := e.store.Claims(id)
		var unreported []*storage.Record
		for i := range claims {
			if claims[i].Process == "" {
				unreported = append(unreported, &claims[i])
			}
		}
		if len(unreported) == 0 {
			continue
		}
		reports, _ := snapshot(e.ctx, client, unreported)
		for _, r := range unreported {
			if report, known := reports[keyOf(r)]; known {
				// A start says where the attempt's output begins. An exit has its own report.
				report.Output, report.Exit = r.Output.V, nil
				e.receive(id, report)
			}
		}
	}
}

// retireKeepers waits for those without tasks to exit, so that a shutdown leaves
// no process behind that has nothing to do.
func (e *Engine) retireKeepers() {
	busy, _ := e.store.Keepers()
	ctx, cancel := context.WithTimeout(e.ctx, keeperTimeout)
	defer cancel()
	for id, client := range e.connected() {
		client.Retire()
		if !slices.Contains(busy, id) && client.LateOutputs() == 0 && client.AwaitExit(ctx) {
			keeper.Forget(e.options.Home, id)
		}
	}
}
