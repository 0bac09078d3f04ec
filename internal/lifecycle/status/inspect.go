// Package status tells callers what has become of tasks, with what their keepers and
// workers know, and waits for that to change.
package status

import (
	"cmp"
	"context"
	"slices"

	"taskd/internal/lifecycle/keepers"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// Tasks reads and awaits the tasks of one home.
type Tasks struct {
	Home    home.Home
	Store   *storage.Store
	Ledger  *ledger.Ledger
	Keepers *keepers.Set
	Sharing *sharing.Sharing
	Watches *Watches
	// Describe words a reason for people.
	Describe func(task.Reason) string
}

// Get returns a task as it is now.
func (ts *Tasks) Get(ctx context.Context, ref task.Ref) (task.Task, error) {
	r, err := ts.Store.Find(ref)
	if err != nil {
		return task.Task{}, err
	}
	tasks, err := ts.describe(ctx, []storage.Record{r})
	if err != nil {
		return task.Task{}, err
	}
	return tasks[0], nil
}

// Stored returns a task as it was last committed, without asking its keeper.
func (ts *Tasks) Stored(id int64) (task.Task, error) {
	r, err := ts.Store.Get(id)
	return ts.presenter().present(&r), err
}

// Each visits those of the tasks that still exist, oldest first, and holds only a few at a time.
// With runs, one may stand for those that follow it and are alike; see task.Task.Through.
func (ts *Tasks) Each(ctx context.Context, ids []int64, runs bool, visit func(*task.Task) error) error {
	for len(ids) > 0 {
		n := min(len(ids), storage.ChunkSize)
		records, err := ts.Store.Records(ids[:n])
		if err != nil {
			return err
		}
		slices.Reverse(records)
		tasks, err := ts.describe(ctx, records)
		if last := len(tasks) - 1; err == nil && runs && last >= 0 && tasks[last].ID == ids[n-1] {
			var alike int
			if alike, err = ts.Store.AlikeAfter(ids[n-1:]); alike > 0 {
				n += alike
				tasks[last].Through = ids[n-1]
			}
		}
		for i := 0; i < len(tasks) && err == nil; i++ {
			err = visit(&tasks[i])
		}
		if err != nil {
			return err
		}
		ids = ids[n:]
	}
	return nil
}

// describe presents tasks with what their keepers know.
func (ts *Tasks) describe(ctx context.Context, records []storage.Record) ([]task.Task, error) {
	if outdated := ts.Keepers.Overlay(ctx, records); len(outdated) > 0 {
		ts.Ledger.Flush()
		for _, r := range outdated {
			if fresh, err := ts.Store.Get(r.ID); err == nil {
				*r = fresh
			}
		}
		for _, r := range ts.Keepers.Overlay(ctx, records) {
			if trouble := ts.Ledger.Trouble(); trouble != "" && r.Claimed() {
				r.Reason.V = task.Reason{Code: task.EndNotRecorded, Detail: trouble}
			}
		}
	}
	ts.Keepers.OverlayOutputs(ctx, records)
	ts.Sharing.Overlay(ctx, records)
	tasks := make([]task.Task, len(records))
	presenter := ts.presenter()
	for i := range records {
		tasks[i] = presenter.present(&records[i])
	}
	return tasks, ctx.Err()
}

// Inspect is Get with a look at the task's processes: what a running task is
// doing, and which of those that it left behind are still there.
func (ts *Tasks) Inspect(ctx context.Context, ref task.Ref) (task.Task, error) {
	t, err := ts.Get(ctx, ref)
	if err != nil || t.LeftBehind == nil && t.State.Final() {
		return t, err
	}
	r, err := ts.Store.Get(t.ID)
	if r.Elsewhere() {
		ts.Sharing.Inspect(ctx, &r, &t)
	}
	if trees := keepers.LeftTrees(&r); trees != nil {
		t.LeftBehind = task.LeftBehindOf(keepers.SurvivorsOf(trees))
	}
	if t.Why == nil || t.Why.Code != task.KeeperIsSilent {
		t.Activity = cmp.Or(ts.Keepers.Activity(ctx, &r), t.Activity)
	}
	return t, err
}
