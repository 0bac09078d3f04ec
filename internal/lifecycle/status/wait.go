package status

import (
	"context"
	"slices"
	"time"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Select returns the ids that a wait is for, ascending. With all, the tasks that have not
// ended and the failures that are not reported join those that are named. Selectors narrow each.
func (ts *Tasks) Select(selection task.Selection, all bool) ([]int64, error) {
	var named, open storage.Selected
	var failed []int64
	var err error
	if len(selection.Tasks) > 0 || !all {
		named, err = ts.Store.Select(selection, storage.Reading{Batches: true, Current: true})
	}
	if err == nil && all {
		open, err = ts.Store.Select(task.Selection{Selector: selection.Selector}, storage.Reading{States: task.Unfinished})
	}
	if err == nil && all { // second, so that a task which fails meanwhile is in one of the two
		ts.Ledger.Flush()
		failed, err = ts.Store.Unreported(selection.Selector)
	}
	return storage.Union(storage.Union(named.IDs, open.IDs), failed), err
}

// Reported notes that a caller is being told how these tasks ended.
func (ts *Tasks) Reported(tasks ...task.Task) {
	for i := range tasks {
		if isUnsuccessful(&tasks[i]) {
			ts.markReported([]int64{tasks[i].ID})
		}
	}
}

func isUnsuccessful(t *task.Task) bool { return t.State.Final() && t.ExitStatus() != 0 }

// markReported does not wait for the commit, so a crash can only have a failure reported twice.
func (ts *Tasks) markReported(ids []int64) {
	ts.Ledger.Later(func(s *ledger.Step) error { return s.MarkReported(ids) })
}

// Wait visits the tasks as Each does, once they have ended or the time is up, and reports which.
// With a limit of 0 it only looks, and leaves their failures unreported.
func (ts *Tasks) Wait(ctx context.Context, ids []int64, limit time.Duration, runs bool, visit func(*task.Task) error) (ended bool, err error) {
	if limit > 0 {
		defer ts.Keepers.PingBefore(ctx, limit)()
	}
	if ended, err = ts.awaitAll(ctx, ids, limit); err != nil {
		return false, err
	}
	// To count a great many would delay the answer of a wait that gives up, and claims no result.
	if ended || len(ids) <= storage.SliceSize {
		if left, err := ts.Store.CountExisting(ids); err != nil {
			return false, err
		} else if left < len(ids) {
			return false, removedMeanwhile(len(ids) - left)
		}
	}
	ended, failed, seen := true, false, 0
	err = ts.Each(ctx, ids, runs, func(t *task.Task) error {
		ended, failed, seen = ended && t.State.Final(), failed || isUnsuccessful(t), seen+1+int(max(t.Through-t.ID, 0))
		return visit(t)
	})
	if err == nil && ended && seen < len(ids) {
		err = removedMeanwhile(len(ids) - seen)
	}
	if err == nil && ended && failed && limit > 0 {
		ts.reportAll(ids)
	}
	return ended, err
}

func (ts *Tasks) reportAll(ids []int64) {
	if len(ids) <= storage.SliceSize {
		ts.markReported(ids)
		return
	}
	for slice := range slices.Chunk(ids, storage.SliceSize) {
		ts.markReported(slice)
		ts.Ledger.Flush()
	}
}

func removedMeanwhile(n int) error {
	return task.Errorf(task.NotFound, "%d of the tasks were removed during the wait, so their results are gone", n)
}

// awaitAll watches the newest task first. It tends to end last, so that a wait for
// thousands wakes a few times.
func (ts *Tasks) awaitAll(ctx context.Context, ids []int64, limit time.Duration) (ended bool, err error) {
	for began := time.Now(); len(ids) > 0; {
		chunk := ids[max(0, len(ids)-storage.ChunkSize):]
		id, err := ts.Store.LastUnfinished(chunk)
		switch left := limit - time.Since(began); {
		case err != nil:
		case id == 0:
			ids = ids[:len(ids)-len(chunk)]
		case left <= 0:
			return false, nil
		default:
			_, err = ts.Await(ctx, id, left, func() (bool, error) {
				r, err := ts.Store.Get(id)
				return r.State.Final(), err
			})
		}
		if err != nil && !task.NotFound.Is(err) {
			return false, err
		}
	}
	return true, nil
}

// Events returns the changes of state after the one numbered after, and waits for
// the first if there is none.
func (ts *Tasks) Events(ctx context.Context, after int64, limit time.Duration) (events []task.Event, err error) {
	_, err = ts.Await(ctx, anyTask, limit, func() (bool, error) {
		events, err = ts.Store.Events(after, storage.ChunkSize)
		return len(events) > 0, err
	})
	return events, err
}
