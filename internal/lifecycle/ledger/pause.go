package ledger

import (
	"context"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// SetPaused stops or continues a task. One that has not started is held back. After the
// commit, sent gets a function that waits until the task's keeper has followed.
func (s *Step) SetPaused(r *storage.Record, paused bool, reason task.Reason, sent func(done func(context.Context) error)) error {
	next := task.Queued
	if paused {
		next = task.Paused
	} else if r.Phase == task.Claimed || r.Phase == task.AtWorker {
		next = task.Running
	}
	if r.Offered() {
		r.Remote.V.WasPaused = true
	}
	err := s.Move(r, r.Phase, next, reason)
	s.tellPause(r, sent)
	return err
}

// tellPause has the keeper follow the task's state. One that is not connected
// does so when it says hello.
func (s *Step) tellPause(r *storage.Record, sent func(done func(context.Context) error)) {
	if !r.Claimed() {
		return
	}
	keeperID, key, paused := r.Keeper, KeyOf(r), r.State == task.Paused
	s.Then(func() {
		if done := s.ledger.keepers.Pause(keeperID, key, paused); done != nil {
			sent(done)
		}
	})
}
