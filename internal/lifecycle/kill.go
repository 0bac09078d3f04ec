package lifecycle

import (
	"context"
	"slices"
	"sync"
	"syscall"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Kill ends tasks and returns them once they have ended. One that already has is
// left as it is.
func (e *Engine) Kill(ctx context.Context, refs []task.Ref, grace time.Duration) ([]task.Task, error) {
	records, err := findAll(e.store, refs)
	if err != nil {
		return nil, err
	}
	ids := idsOf(records)
	// The waiting ones go first, or they would start in the room that the others leave.
	var waitingErr error
	if slices.ContainsFunc(records, func(r storage.Record) bool { return !r.Claimed() && !r.State.Final() }) {
		waitingErr = e.killWaiting(ids)
		if records, err = e.store.Records(ids); err != nil {
			return nil, err
		}
	}
	failures := make([]error, len(records))
	var kills sync.WaitGroup
	for i, r := range records {
		if r.Claimed() || waitingErr == nil && !r.State.Final() {
			kills.Go(func() { failures[i] = e.kill(ctx, r.ID, grace) })
		}
	}
	kills.Wait()
	for _, err := range append(failures, waitingErr) {
		if err != nil {
			return nil, err
		}
	}
	return e.tasks(ctx, ids)
}

// killWaiting goes from the newest on, so that a dependant is killed, not skipped.
func (e *Engine) killWaiting(ids []int64) error {
	return e.do(func(s *step) error {
		for _, id := range slices.Backward(ids) {
			r, err := s.Get(id)
			if err == nil && !r.Claimed() && !r.State.Final() {
				err = s.end(&r, task.Killed, "", s.now)
			}
			if err != nil && !task.NotFound.Is(err) {
				return err
			}
		}
		return nil
	})
}

// kill goes on until the task has ended, which outlasts a retry or a keeper that
// is being reconnected. It asks the keeper directly, so it works on a full disk.
func (e *Engine) kill(ctx context.Context, id int64, grace time.Duration) error {
	_, err := e.await(ctx, id, Forever, func() (bool, error) {
		r, err := e.store.Get(id)
		if err != nil || r.State.Final() {
			return true, err
		}
		ended, err := e.askKeeper(&r, func(client *keeper.Client, key keeper.Key) error { return client.Kill(ctx, key, grace) })
		if err == nil && ended {
			e.flush()
			return e.troubleText() != "", nil
		}
		if err == nil && !r.Claimed() {
			err = e.killWaiting([]int64{id})
		}
		return false, err
	})
	if task.NotFound.Is(err) {
		return nil
	}
	return err
}

// Signal sends one signal to the tree of each task. What follows is up to the task.
func (e *Engine) Signal(ctx context.Context, refs []task.Ref, sig syscall.Signal) ([]task.Task, error) {
	records, err := findAll(e.store, refs)
	if err != nil {
		return nil, err
	}
	for _, r := range records {
		if !r.Claimed() && !r.State.Final() {
			return nil, task.Errorf(task.Conflict, "task %d has no process to signal while it is %s; kill it without a signal", r.ID, r.State)
		}
	}
	for i := range records {
		r := &records[i]
		answered, err := e.askKeeper(r, func(client *keeper.Client, key keeper.Key) error { return client.Signal(ctx, key, sig) })
		if err == nil && !answered && r.Claimed() {
			err = unreachable(r)
		}
		if err != nil {
			return nil, err
		}
	}
	return e.tasks(ctx, idsOf(records))
}

func unreachable(r *storage.Record) error {
	return task.Errorf(task.Conflict, "the keeper of task %d does not answer; see `taskctl status %[1]d` in a moment", r.ID)
}
