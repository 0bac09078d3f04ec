package lifecycle

import (
	"cmp"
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

// Kill ends tasks and returns their ids once they have ended. One that already has is
// left as it is. One on a machine that is away ends later.
func (e *Engine) Kill(ctx context.Context, selection task.Selection, grace time.Duration) ([]int64, error) {
	selected, err := e.store.Select(selection, unfinishedOfBatches)
	if err == nil {
		err = e.killAll(ctx, selected.IDs, grace)
	}
	var outlived []int64
	if err == nil {
		outlived, err = e.store.WithLeftBehind(selected.IDs)
	}
	if err == nil {
		err = e.killLeftBehind(outlived, grace)
	}
	if err == nil {
		err = e.Sharing.KillLeftBehind(ctx, outlived, grace)
	}
	return selected.IDs, err
}

func (e *Engine) killAll(ctx context.Context, ids []int64, grace time.Duration) error {
	// The waiting ones go first, or they would start in the room that the others leave.
	resume := e.Sharing.Recall(ids)
	waitingErr := e.killWaiting(ids, grace)
	resume()
	rest, err := e.store.Unfinished(ids)
	if err != nil {
		return err
	}
	unclaimed, err := e.store.Unclaimed(rest)
	if err != nil {
		return err
	}
	// Only as many run as the machine allows, and each has a grace of its own.
	claimed := slices.DeleteFunc(rest, func(id int64) bool {
		_, found := slices.BinarySearch(unclaimed, id)
		return found
	})
	failures := make([]error, len(claimed))
	var kills sync.WaitGroup
	for i, id := range claimed {
		kills.Go(func() { failures[i] = e.kill(ctx, id, grace) })
	}
	for i := len(unclaimed) - 1; i >= 0 && waitingErr == nil; i-- {
		waitingErr = e.kill(ctx, unclaimed[i], grace)
	}
	kills.Wait()
	return cmp.Or(append(failures, waitingErr)...)
}

// killWaiting ends those of the tasks that wait here, and stores the wish for those that are offered.
func (e *Engine) killWaiting(ids []int64, grace time.Duration) error {
	if len(ids) <= storage.SliceSize { // a kill of running tasks must work without a commit
		if unclaimed, err := e.store.Unclaimed(ids); len(unclaimed) == 0 {
			return err
		}
	}
	return e.ledger.InSlices(ids, func(s *ledger.Step, slice []int64) error {
		return s.EndUnstarted(slice, task.Killed, task.Reason{}, func(r *storage.Record) error { return sharing.AskToKill(s, r, grace) })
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
func (e *Engine) Signal(ctx context.Context, selection task.Selection, sig syscall.Signal) ([]int64, error) {
	selected, err := e.store.Select(selection, unfinishedOfBatches)
	if err != nil {
		return nil, err
	}
	var records []storage.Record
	err = e.store.Each(selected.IDs, func(r *storage.Record) error {
		if selected.Named[r.ID] && !r.Claimed() && !r.State.Final() && r.Phase != task.AtWorker {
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
	return storage.IDsOf(records), err
}
