package lifecycle

import (
	"context"
	"slices"
	"sync"
	"syscall"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/keepers"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// unfinishedOfBatches is how the verbs that act on tasks under way take a selection.
var unfinishedOfBatches = storage.Reading{Batches: true, States: task.Unfinished}

// Kill ends tasks and returns them once they have ended. One that already has is
// left as it is. One on a machine that is away is returned as it is, and ends later.
func (e *Engine) Kill(ctx context.Context, selection task.Selection, grace time.Duration) ([]task.Task, error) {
	selected, err := e.store.Select(selection, unfinishedOfBatches)
	if err == nil {
		err = e.killAll(ctx, selected.IDs, grace)
	}
	if err == nil {
		err = e.killLeftBehind(selected.IDs, grace)
	}
	if err == nil {
		err = e.Sharing.KillLeftBehind(ctx, selected.IDs, grace)
	}
	if err != nil {
		return nil, err
	}
	return e.Status.Of(ctx, selected.IDs)
}

func (e *Engine) killAll(ctx context.Context, ids []int64, grace time.Duration) error {
	waiting, err := e.idsWhere(ids, isUnclaimed)
	if err != nil {
		return err
	}
	// The waiting ones go first, or they would start in the room that the others leave.
	var waitingErr error
	if len(waiting) > 0 {
		waitingErr = e.killWaiting(ids, grace)
	}
	rest, err := e.idsWhere(ids, func(r *storage.Record) bool { return r.Claimed() || waitingErr == nil && !r.State.Final() })
	failures := make([]error, len(rest))
	var kills sync.WaitGroup
	for i, id := range rest {
		kills.Go(func() { failures[i] = e.kill(ctx, id, grace) })
	}
	kills.Wait()
	for _, failure := range append(failures, err, waitingErr) {
		if failure != nil {
			return failure
		}
	}
	return nil
}

func isUnclaimed(r *storage.Record) bool { return !r.Claimed() && !r.State.Final() }

func (e *Engine) idsWhere(ids []int64, holds func(*storage.Record) bool) (found []int64, err error) {
	err = e.store.Each(ids, func(r *storage.Record) error {
		if holds(r) {
			found = append(found, r.ID)
		}
		return nil
	})
	return found, err
}

// killWaiting goes from the newest on, so that a dependant is killed, not skipped.
func (e *Engine) killWaiting(ids []int64, grace time.Duration) error {
	return e.ledger.Do(func(s *ledger.Step) error {
		for _, id := range slices.Backward(ids) {
			r, err := s.Get(id)
			if err == nil && r.Phase == task.Waiting {
				err = s.End(&r, task.Killed, task.Reason{}, s.Now)
			} else if err == nil && r.Offered() {
				err = sharing.AskToKill(s, &r, grace)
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
	_, err := e.Status.Await(ctx, id, task.Forever, func() (bool, error) {
		r, err := e.store.Get(id)
		if err != nil || r.State.Final() {
			return true, err
		}
		if r.Offered() && r.Remote.V.KillGrace != nil {
			return e.Sharing.OutOfReach(&r), nil
		}
		ended, err := e.Keepers.Command(ctx, &r, func(ctx context.Context, client *keeper.Client, key keeper.Key) error {
			return client.Kill(ctx, key, grace)
		})
		if err == nil && ended {
			e.ledger.Flush()
			return e.ledger.Trouble() != "", nil
		}
		if err == nil && !r.Claimed() {
			err = e.killWaiting([]int64{id}, grace)
		}
		return false, err
	})
	if task.NotFound.Is(err) {
		return nil
	}
	return err
}

// Signal sends one signal to the tree of each task. What follows is up to the task.
func (e *Engine) Signal(ctx context.Context, selection task.Selection, sig syscall.Signal) ([]task.Task, error) {
	selected, err := e.store.Select(selection, unfinishedOfBatches)
	if err != nil {
		return nil, err
	}
	var records []storage.Record
	err = e.store.Each(selected.IDs, func(r *storage.Record) error {
		if selected.Named[r.ID] && isUnclaimed(r) && r.Phase != task.AtWorker {
			return task.Errorf(task.Conflict, "task %d has no process to signal while it is %s; kill it without a signal", r.ID, r.State)
		}
		if selected.Named[r.ID] || r.Claimed() || r.Phase == task.AtWorker {
			records = append(records, *r)
		}
		return nil
	})
	for i := 0; i < len(records) && err == nil; i++ {
		if records[i].Phase == task.AtWorker {
			err = e.Sharing.Signal(ctx, &records[i], sig)
			continue
		}
		for _, tree := range keepers.LeftTrees(&records[i]) {
			tree.Signal(sig)
		}
		var answered bool
		answered, err = e.Keepers.Command(ctx, &records[i], func(ctx context.Context, client *keeper.Client, key keeper.Key) error {
			return client.Signal(ctx, key, sig)
		})
		if err == nil && !answered && records[i].Claimed() {
			err = keepers.Unreachable(&records[i])
		}
	}
	if err != nil {
		return nil, err
	}
	return e.Status.Of(ctx, storage.IDsOf(records))
}
