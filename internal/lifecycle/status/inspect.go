// Package status tells callers what has become of tasks, with what their keepers and
// workers know, and waits for that to change.
package status

import (
	"cmp"
	"context"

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
	tasks, err := ts.describe(ctx, []storage.Record{r}, true)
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

// describe presents tasks with what their keepers know, and with places how many are ahead of each offer.
func (ts *Tasks) describe(ctx context.Context, records []storage.Record, places bool) ([]task.Task, error) {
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
	if places {
		ts.Sharing.OverlayPlaces(ctx, records[:min(len(records), mostPlaces)])
	}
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
