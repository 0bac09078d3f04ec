package lifecycle

import (
	"cmp"
	"context"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// pauses collects the keepers' answers to a change, which come after its commit.
type pauses []func(context.Context) error

func (p *pauses) add(done func(context.Context) error) { *p = append(*p, done) }

// await fails if a keeper is silent. That one follows the change once it answers again.
func (p *pauses) await(ctx context.Context) (err error) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	for _, done := range *p {
		if failure := done(ctx); task.Timeout.Is(failure) {
			err = failure
			giveUp()
		}
	}
	return err
}

// SetPaused stops or continues tasks. One that has not started is held back.
func (e *Engine) SetPaused(ctx context.Context, selection task.Selection, paused bool) ([]task.Task, error) {
	var ids []int64
	var pending pauses
	err := e.do(func(s *step) error {
		selected, err := s.Select(selection, unfinishedOfBatches)
		if err != nil {
			return err
		}
		ids = nil
		return s.Each(selected.IDs, func(r *storage.Record) error {
			switch {
			case !r.State.Final():
				ids = append(ids, r.ID)
				return s.setPaused(r, paused, task.Reason{}, &pending)
			case selected.Named[r.ID]:
				return task.Errorf(task.Conflict, "task %d has ended (%s), so it cannot be paused or resumed", r.ID, r.State)
			}
			return nil
		})
	})
	if err := cmp.Or(err, pending.await(ctx)); err != nil {
		return nil, err
	}
	e.awaitWorkers(ctx, ids)
	return e.Tasks(ctx, ids)
}

func (s *step) setPaused(r *storage.Record, paused bool, reason task.Reason, pending *pauses) error {
	next := task.Paused
	if !paused && (r.Claimed() || atWorker(r)) {
		next = task.Running
	} else if !paused {
		next = task.Queued
	}
	if r.Offered() {
		r.Remote.V.WasPaused = true
		if err := s.UpdateRemote(r); err != nil {
			return err
		}
	}
	err := s.move(r, next, reason)
	s.tellPause(r, pending.add)
	return err
}

// tellPause has the keeper follow the task's state. One that is not connected
// does so when it says hello.
func (s *step) tellPause(r *storage.Record, sent func(done func(context.Context) error)) {
	if !r.Claimed() {
		return
	}
	e, keeperID, key, paused := s.engine, r.Keeper, keyOf(r), r.State == task.Paused
	s.then(func() {
		client := e.client(keeperID)
		if client == nil {
			return
		}
		done := client.Pause(key, paused)
		sent(func(ctx context.Context) error {
			return e.whileAnswering(ctx, client, silenceTimeout, func(ctx context.Context) error {
				done(ctx)
				return ctx.Err()
			})
		})
	})
}
