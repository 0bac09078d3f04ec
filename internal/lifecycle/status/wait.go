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
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(named.IDs, open.IDs, failed)))), err
}

// Reported notes that a caller is being told how these tasks ended. The answer does not
// wait for the commit, so a crash can only have a failure reported twice.
func (ts *Tasks) Reported(tasks ...task.Task) {
	var failed []int64
	for i := range tasks {
		if tasks[i].State.Final() && tasks[i].ExitStatus() != 0 {
			failed = append(failed, tasks[i].ID)
		}
	}
	if failed != nil {
		ts.Ledger.Later(func(s *ledger.Step) error { return s.MarkReported(failed) })
	}
}

// Wait returns the tasks, and whether all have ended within the limit.
func (ts *Tasks) Wait(ctx context.Context, ids []int64, limit time.Duration) (tasks []task.Task, ended bool, err error) {
	if limit > 0 {
		defer ts.Keepers.PingBefore(ctx, limit)()
	}
	if err := ts.awaitAll(ctx, ids, limit); err != nil {
		return nil, false, err
	}
	tasks, err = ts.Of(ctx, ids)
	if err == nil && len(tasks) < len(ids) {
		err = task.Errorf(task.NotFound, "%d of the tasks were removed during the wait, so their results are gone", len(ids)-len(tasks))
	}
	return tasks, !slices.ContainsFunc(tasks, func(t task.Task) bool { return !t.State.Final() }), err
}

// awaitAll watches the newest task first. It tends to end last, so that a wait for
// thousands wakes a few times.
func (ts *Tasks) awaitAll(ctx context.Context, ids []int64, limit time.Duration) error {
	for began := time.Now(); len(ids) > 0 && limit > time.Since(began); {
		chunk := ids[max(0, len(ids)-storage.ChunkSize):]
		id, err := ts.Store.LastUnfinished(chunk)
		if err == nil && id == 0 {
			ids = ids[:len(ids)-len(chunk)]
		} else if err == nil {
			_, err = ts.Await(ctx, id, limit-time.Since(began), func() (bool, error) {
				r, err := ts.Store.Get(id)
				return r.State.Final(), err
			})
		}
		if err != nil && !task.NotFound.Is(err) {
			return err
		}
	}
	return nil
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
