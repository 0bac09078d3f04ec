package lifecycle

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// sweeper applies retention and the total quota. It runs when the oldest output
// expires, or when a keeper has used up the room that it was given.
type sweeper struct {
	due signal
	// idle says that the last sweep left no finished output, so only a task's end
	// can bring work.
	idle atomic.Bool
}

func (s *sweeper) taskEnded() {
	if s.idle.Load() {
		s.due.raise()
	}
}

func (e *Engine) runSweeper() {
	for {
		var expiry <-chan time.Time
		if next, err := e.sweep(); err != nil {
			expiry = time.After(troubleRetry)
		} else if next != task.Forever {
			expiry = time.After(next)
		}
		select {
		case <-e.sweeper.due:
		case <-expiry:
		case <-e.ctx.Done():
			return
		}
	}
}

// sweep returns the time until the next output expires.
func (e *Engine) sweep() (next time.Duration, err error) {
	limits := e.limits.Load()
	e.sweeper.idle.Store(true)
	free, usages, err := e.freeSpace(limits.TotalQuota)
	// Most sweeps remove little, so the first look is short.
	for size := 4; err == nil && e.ctx.Err() == nil; size = min(4*size, storage.ChunkSize) {
		var oldest []storage.Record
		oldest, err = e.store.OldestOutputs(size)
		if err != nil || len(oldest) == 0 {
			break
		}
		for i, r := range oldest {
			if left := limits.Retention - max(time.Since(timeOf(r.EndedAt)), 0); free >= 0 && left > 0 {
				e.sweeper.idle.Store(false)
				err = e.dropOutputs(oldest[:i])
				share(usages, free, limits.TotalQuota)
				return left, err
			}
			free += r.StoredBytes
		}
		err = e.dropOutputs(oldest)
	}
	if err == nil {
		share(usages, free, 0)
	}
	return task.Forever, err
}

// freeSpace returns what is left of the quota, and what each keeper holds.
func (e *Engine) freeSpace(quota int64) (free int64, usages map[*keeper.Client]keeper.Usage, err error) {
	// Between commits, each file is counted either by the database or by a keeper.
	answers := map[*keeper.Client]func(context.Context) (keeper.Usage, error){}
	e.committing.Lock()
	counts, err := e.store.Counts()
	for _, client := range e.connected() {
		answers[client] = client.Usage()
	}
	e.committing.Unlock()
	free, usages = quota, map[*keeper.Client]keeper.Usage{}
	for _, count := range counts {
		free -= count.StoredBytes
	}
	ctx, cancel := context.WithTimeout(e.ctx, keeperTimeout)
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
func (e *Engine) dropOutputs(records []storage.Record) error {
	if len(records) == 0 {
		return nil
	}
	if err := e.deleteOutputs(records); err != nil {
		return err
	}
	return e.doAside(func(s *step) error {
		current, err := s.Records(idsOf(records))
		for i := 0; i < len(current) && err == nil; i++ {
			if current[i].Wrapped {
				s.touched = append(s.touched, current[i].ID)
				err = s.Delete([]int64{current[i].ID})
				continue
			}
			current[i].OutputRemoved = true
			err = s.Update(&current[i])
			if err == nil && current[i].Elsewhere() {
				err = s.DeleteCopy(current[i].ID)
			}
		}
		return err
	})
}
