// Package keepers holds the daemon's connections to keepers. It passes on to the ledger
// what they say, and asks them what only they know.
package keepers

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

const keeperIDLength = 10

// Options set up a Set.
type Options struct {
	Home   home.Home
	Store  *storage.Store
	Ledger *ledger.Ledger
	// Generation and Cgroup are passed on to keepers; see keeper.Options.
	Generation string
	Cgroup     string
	Log        *slog.Logger
	// Describe words a reason for people.
	Describe func(task.Reason) string
	// Crowded is called when the keepers need new shares of the quota.
	Crowded func()
	// Grew is called when a watched task's output has.
	Grew func(ids ...int64)
}

// Set is the keepers of one home.
type Set struct {
	options Options
	store   *storage.Store
	ledger  *ledger.Ledger

	// ctx ends the goroutine that attends each keeper.
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex                // guards keepers, and is never held for long
	keepers map[string]*keeper.Client // those that are connected
}

// connection is one keeper's client, for as long as it lasts.
type connection struct {
	id     string
	client *keeper.Client
}

// Attach finds out what became of each keeper of earlier daemons, and tells the ledger.
func Attach(options Options) (*Set, error) {
	k := &Set{options: options, store: options.Store, ledger: options.Ledger, keepers: map[string]*keeper.Client{}}
	k.ctx, k.stop = context.WithCancel(context.Background())
	return k, k.attach()
}

// Close hangs up. Keepers go on with their tasks, and those without any exit.
func (k *Set) Close() {
	k.recordStarts()
	k.retire()
	k.stop()
	k.workers.Wait()
}

// client returns nil for a keeper that is not connected.
func (k *Set) client(id string) *keeper.Client {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.keepers[id]
}

// Connected is client as the ledger takes it.
func (k *Set) Connected(id string) ledger.Keeper {
	if client := k.client(id); client != nil {
		return client
	}
	return nil
}

// All returns the keepers that are connected, by id.
func (k *Set) All() map[string]*keeper.Client {
	k.mu.Lock()
	defer k.mu.Unlock()
	return maps.Clone(k.keepers)
}

func (k *Set) attach() error {
	ids, err := k.store.Keepers()
	if err != nil {
		return err
	}
	withOutputs, err := k.store.OutputKeepers()
	if err != nil {
		return err
	}
	ids = slices.Compact(slices.Sorted(slices.Values(append(ids, withOutputs...))))
	entries, _ := os.ReadDir(k.options.Home.Keepers())
	for _, entry := range entries {
		if entry.IsDir() && len(entry.Name()) == keeperIDLength && !slices.Contains(ids, entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	heard := make(chan struct{}, len(ids))
	for _, id := range ids {
		k.workers.Go(func() { k.attend(id, sync.OnceFunc(func() { heard <- struct{}{} })) })
	}
	timeout := time.After(ledger.KeeperTimeout)
	for range ids {
		select {
		case <-heard:
		case <-timeout:
			return nil
		}
	}
	return nil
}

// attend stays connected to a keeper until it has died or the set closes.
func (k *Set) attend(id string, heard func()) {
	defer heard()
	for k.ctx.Err() == nil {
		client, remains, err := keeper.Reach(k.ctx, k.options.Home, id)
		if err != nil {
			return
		}
		if client == nil {
			k.ledger.KeeperDied(id, remains, k.salvage(id, remains))
			return
		}
		to := connection{id, client}
		k.register(to)
		k.ledger.Greet(id, client, client.Hello)
		heard()
		k.listen(to)
	}
}

func (k *Set) register(to connection) {
	to.client.SetRoom(keeper.Room{Held: k.ledger.Limits().TotalQuota})
	k.mu.Lock()
	defer k.mu.Unlock()
	k.keepers[to.id] = to.client
	if len(k.keepers) > 1 { // they need their shares now: the first output may come when no daemon runs
		k.options.Crowded()
	}
}

func (k *Set) listen(to connection) {
	defer context.AfterFunc(k.ctx, to.client.Close)()
	to.client.Listen(func(notice keeper.Notice) {
		switch {
		case notice.Report != nil:
			k.ledger.Receive(to.id, *notice.Report)
		case notice.Crowded:
			k.options.Crowded()
		case notice.Grew != 0:
			k.options.Grew(notice.Grew)
		}
	})
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.keepers, to.id)
}

// Spawn starts a keeper.
func (k *Set) Spawn() (string, ledger.Keeper, error) {
	id := rand.Text()[:keeperIDLength]
	client, err := keeper.Spawn(k.ctx, keeper.Options{Home: k.options.Home.Dir, ID: id, Generation: k.options.Generation, Cgroup: k.options.Cgroup})
	if err != nil {
		return "", nil, err
	}
	k.options.Log.Info("keeper started", "keeper", id, "pid", client.Pid)
	to := connection{id, client}
	k.register(to)
	k.workers.Go(func() {
		k.listen(to)
		k.attend(id, func() {})
	})
	return id, client, nil
}

// recordStarts asks for the starts that the keepers have not reported yet, since
// a task's environment is kept until its start is recorded.
func (k *Set) recordStarts() {
	for id, client := range k.All() {
		claims, _ := k.store.Claims(id)
		var unreported []*storage.Record
		for i := range claims {
			if claims[i].Process == "" {
				unreported = append(unreported, &claims[i])
			}
		}
		if len(unreported) == 0 {
			continue
		}
		reports, _ := snapshot(k.ctx, client, unreported)
		for _, r := range unreported {
			if report, known := reports[ledger.KeyOf(r)]; known {
				// A start says where the attempt's output begins. An exit has its own report.
				report.Output, report.Exit = r.Output.V, nil
				k.ledger.Receive(id, report)
			}
		}
	}
}

// retire waits for those without tasks to exit, so that a shutdown leaves
// no process behind that has nothing to do.
func (k *Set) retire() {
	busy, _ := k.store.Keepers()
	ctx, cancel := context.WithTimeout(k.ctx, ledger.KeeperTimeout)
	defer cancel()
	for id, client := range k.All() {
		client.Retire()
		if !slices.Contains(busy, id) && client.LateOutputs() == 0 && client.AwaitExit(ctx) {
			keeper.Forget(k.options.Home, id)
		}
	}
}
