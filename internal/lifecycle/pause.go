package lifecycle

import (
	"context"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// pausedWithGroup marks the tasks that resuming their group continues. It is stored.
const pausedWithGroup = "its group is paused"

// pauses collects the keepers' answers to a change, which come after its commit.
type pauses []func(context.Context)

func (p *pauses) add(done func(context.Context)) { *p = append(*p, done) }

func (p *pauses) await(ctx context.Context) {
	for _, done := range *p {
		done(ctx)
	}
}

// SetPaused stops or continues tasks. One that has not started is held back.
func (e *Engine) SetPaused(ctx context.Context, refs []task.Ref, paused bool) ([]task.Task, error) {
	var ids []int64
	var pending pauses
	err := e.do(func(s *step) error {
		records, err := findAll(s.Tx, refs)
		for _, r := range records {
			if r.State.Final() {
				return task.Errorf(task.Conflict, "task %d has ended (%s), so it cannot be paused or resumed", r.ID, r.State)
			}
		}
		for i := 0; i < len(records) && err == nil; i++ {
			err = s.setPaused(&records[i], paused, "", &pending)
		}
		ids = idsOf(records)
		return err
	})
	if pending.await(ctx); err != nil {
		return nil, err
	}
	return e.tasks(ctx, ids)
}

func (s *step) setPaused(r *storage.Record, paused bool, reason string, pending *pauses) error {
	next := task.Paused
	if !paused && r.Claimed() {
		next = task.Running
	} else if !paused {
		next = task.Queued
	}
	err := s.move(r, next, reason)
	s.tellPause(r, pending.add)
	return err
}

// tellPause has the keeper follow the task's state. One that is not connected
// does so when it says hello.
func (s *step) tellPause(r *storage.Record, sent func(done func(context.Context))) {
	keeperID, key, paused := r.Keeper, keyOf(r), r.State == task.Paused
	s.then(func() {
		if client := s.engine.client(keeperID); client != nil {
			sent(client.Pause(key, paused))
		}
	})
}
