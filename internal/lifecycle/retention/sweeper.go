// Package retention keeps the quotas, lets old output expire, and removes finished tasks.
package retention

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/keepers"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// Options set up a Sweeper.
type Options struct {
	Home    home.Home
	Store   *storage.Store
	Ledger  *ledger.Ledger
	Keepers *keepers.Set
	// Removed is told of the tasks that are gone.
	Removed func([]storage.Record)
}

// A Sweeper applies retention and the total quota. It runs when the oldest output
// expires, or when a keeper has used up the room that it was given.
type Sweeper struct {
	options Options
	store   *storage.Store
	ledger  *ledger.Ledger

	due ledger.Signal
	// idle says that the last sweep left no finished output, so only a task's end
	// can bring work.
	idle atomic.Bool

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// New returns a sweeper that can be woken before it is started.
func New() *Sweeper { return &Sweeper{due: make(ledger.Signal, 1)} }

// Start sweeps until Close.
func (w *Sweeper) Start(options Options) {
	w.options, w.store, w.ledger = options, options.Store, options.Ledger
	w.ctx, w.stop = context.WithCancel(context.Background())
	w.running.Go(w.run)
}

// Close waits for the sweep that is under way.
func (w *Sweeper) Close() {
	w.stop()
	w.running.Wait()
}

// Wake asks for a sweep.
func (w *Sweeper) Wake() { w.due.Raise() }

// TaskEnded asks for one only if none is planned.
func (w *Sweeper) TaskEnded() {
	if w.idle.Load() {
		w.Wake()
	}
}

func (w *Sweeper) run() {
	for {
		var expiry <-chan time.Time
		if next, err := w.sweep(); err != nil {
			expiry = time.After(ledger.TroubleRetry)
		} else if next != task.Forever {
			expiry = time.After(next)
		}
		select {
		case <-w.due:
		case <-expiry:
		case <-w.ctx.Done():
			return
		}
	}
}

// sweep returns the time until the next output expires.
func (w *Sweeper) sweep() (next time.Duration, err error) {
	limits := w.ledger.Limits()
	w.idle.Store(true)
	free, usages, err := w.freeSpace(limits.TotalQuota)
	// Most sweeps remove little, so the first look is short.
	for size := 4; err == nil && w.ctx.Err() == nil; size = min(4*size, storage.ChunkSize) {
		var oldest []storage.Record
		oldest, err = w.store.OldestOutputs(size)
		if err != nil || len(oldest) == 0 {
			break
		}
		for i, r := range oldest {
			if left := limits.Retention - max(time.Since(storage.TimeOf(r.EndedAt)), 0); free >= 0 && left > 0 {
				w.idle.Store(false)
				err = w.dropOutputs(oldest[:i])
				share(usages, free, limits.TotalQuota)
				return left, err
			}
			free += r.StoredBytes
		}
		err = w.dropOutputs(oldest)
	}
	if err == nil {
		share(usages, free, 0)
	}
	return task.Forever, err
}

// freeSpace returns what is left of the quota, and what each keeper holds.
func (w *Sweeper) freeSpace(quota int64) (free int64, usages map[*keeper.Client]keeper.Usage, err error) {
	// Between commits, each file is counted either by the database or by a keeper.
	answers := map[*keeper.Client]func(context.Context) (keeper.Usage, error){}
	var counts []storage.Count
	w.ledger.BetweenCommits(func() {
		counts, err = w.store.Counts()
		for _, client := range w.options.Keepers.All() {
			answers[client] = client.Usage()
		}
	})
	free, usages = quota, map[*keeper.Client]keeper.Usage{}
	for _, count := range counts {
		free -= count.StoredBytes
	}
	ctx, cancel := context.WithTimeout(w.ctx, ledger.KeeperTimeout)
	defer cancel()
	for client, answer := range answers {
		if usage, err := answer(ctx); err == nil {
			usages[client] = usage
			free -= usage.Held
		}
	}
	return free, usages, err
}

// share divides the room among the keepers, so that together they keep the quota
// without a daemon too. Each calls when it has used its part of the free space,
// and shrinks its outputs past its part of the ceiling. While there is finished
// output to remove, the ceiling is the whole quota. With none left it is 0, and
// only the free space is there to share.
func share(usages map[*keeper.Client]keeper.Usage, free, ceiling int64) {
	var held int64
	for _, usage := range usages {
		held += usage.Held
	}
	n, removable := int64(len(usages)), ceiling > 0
	if !removable {
		ceiling = held + free
	}
	for client, usage := range usages {
		room := keeper.Room{Growth: math.MaxInt64, Held: usage.Held + (ceiling-held)/n}
		switch {
		case free < 0:
			room.Held = ceiling / n
		case n > 1:
			// It calls early, to be given what the others have not used.
			room.Growth = usage.Growth + free/n/2
		case removable:
			room.Growth = usage.Growth + free
		}
		client.SetRoom(room)
	}
}

// dropOutputs removes the files of finished tasks, and keeps the records of all but wrapped commands.
func (w *Sweeper) dropOutputs(records []storage.Record) error {
	if len(records) == 0 {
		return nil
	}
	if err := w.deleteOutputs(records); err != nil {
		return err
	}
	return w.ledger.DoAside(func(s *ledger.Step) error {
		current, err := s.Records(storage.IDsOf(records))
		for i := 0; i < len(current) && err == nil; i++ {
			if current[i].Wrapped {
				s.Touch(current[i].ID)
				err = s.Delete([]int64{current[i].ID})
				continue
			}
			err = s.MarkOutputRemoved(current[i].ID)
			if err == nil && current[i].Elsewhere() {
				err = s.DeleteCopy(current[i].ID)
			}
		}
		return err
	})
}
