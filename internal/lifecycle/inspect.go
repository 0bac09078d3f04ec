package lifecycle

import (
	"cmp"
	"context"
	"slices"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Get returns a task as it is now.
func (e *Engine) Get(ctx context.Context, ref task.Ref) (task.Task, error) {
	r, err := e.store.Find(ref)
	if err != nil {
		return task.Task{}, err
	}
	tasks, err := e.describe(ctx, []storage.Record{r})
	if err != nil {
		return task.Task{}, err
	}
	return tasks[0], nil
}

// Stored returns a task as it was last committed, without asking its keeper.
func (e *Engine) Stored(id int64) (task.Task, error) {
	r, err := e.store.Get(id)
	return e.presenter().present(&r), err
}

// Page is a part of the list of tasks.
type Page struct {
	Tasks []task.Task
	Total int64
	Next  int64 // 0 on the last page
	Seq   int64 // the events after this one are not yet certain to show in Tasks
}

// List returns the newest tasks that pass the filter.
func (e *Engine) List(ctx context.Context, filter storage.Filter, limit int) (page Page, err error) {
	if page.Seq, err = e.store.LastEvent(); err != nil {
		return page, err
	}
	ids, total, err := e.store.IDs(filter, limit+1)
	if err == nil && total == 0 && filter.Group != "" && filter.Group != task.BatchGroup {
		_, err = e.store.Group(filter.Group)
	}
	if err != nil {
		return page, err
	}
	if page.Total = total; len(ids) > limit {
		ids, page.Next = ids[:limit], ids[limit-1]
	}
	records, err := e.store.Records(ids)
	if err != nil {
		return page, err
	}
	page.Tasks, err = e.describe(ctx, records)
	if filter.States != nil {
		page.Tasks = slices.DeleteFunc(page.Tasks, func(t task.Task) bool { return !slices.Contains(filter.States, t.State) })
	}
	return page, err
}

// tasks returns those of the tasks that still exist, oldest first.
func (e *Engine) tasks(ctx context.Context, ids []int64) ([]task.Task, error) {
	tasks := make([]task.Task, 0, len(ids))
	for chunk := range slices.Chunk(ids, chunkSize) {
		records, err := e.store.Records(chunk)
		if err != nil {
			return nil, err
		}
		slices.Reverse(records)
		described, err := e.describe(ctx, records)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, described...)
	}
	return tasks, nil
}

// describe presents tasks with what their keepers know.
func (e *Engine) describe(ctx context.Context, records []storage.Record) ([]task.Task, error) {
	if outdated := e.overlayKeepers(ctx, records); len(outdated) > 0 {
		e.flush()
		for _, r := range outdated {
			if fresh, err := e.store.Get(r.ID); err == nil {
				*r = fresh
			}
		}
		for _, r := range e.overlayKeepers(ctx, records) {
			if trouble := e.troubleText(); trouble != "" {
				r.Reason = "it has ended, and its result will be recorded when this is over: " + trouble
			}
		}
	}
	tasks := make([]task.Task, len(records))
	presenter := e.presenter()
	for i := range records {
		tasks[i] = presenter.present(&records[i])
	}
	return tasks, ctx.Err()
}

// overlayKeepers returns the claimed tasks that their keepers do not have running.
func (e *Engine) overlayKeepers(ctx context.Context, records []storage.Record) (outdated []*storage.Record) {
	byKeeper := map[string][]*storage.Record{}
	for i := range records {
		if r := &records[i]; r.Claimed() {
			byKeeper[r.Keeper] = append(byKeeper[r.Keeper], r)
		}
	}
	for id, claims := range byKeeper {
		reports, answered := e.snapshot(ctx, id, claims)
		for _, r := range claims {
			report, known := reports[keyOf(r)]
			if known {
				overlay(r, report)
			}
			if answered && (!known || report.Exit != nil) {
				outdated = append(outdated, r)
			}
		}
	}
	return outdated
}

func (e *Engine) snapshot(ctx context.Context, keeperID string, claims []*storage.Record) (map[keeper.Key]keeper.Report, bool) {
	client := e.client(keeperID)
	if client == nil {
		return nil, false
	}
	keys := make([]keeper.Key, len(claims))
	for i, r := range claims {
		keys[i] = keyOf(r)
	}
	ctx, cancel := context.WithTimeout(ctx, keeperTimeout)
	defer cancel()
	reports, err := client.Snapshot(ctx, keys)
	byKey := make(map[keeper.Key]keeper.Report, len(reports))
	for _, report := range reports {
		byKey[report.Key] = report
	}
	return byKey, err == nil
}

// finder is the store, or a transaction on it.
type finder interface {
	Find(task.Ref) (storage.Record, error)
	Records([]int64) ([]storage.Record, error)
}

// findAll returns each of the tasks once, oldest first.
func findAll(in finder, refs []task.Ref) ([]storage.Record, error) {
	var records []storage.Record
	var ids []int64
	for _, ref := range refs {
		if id, ok := ref.ID(); ok {
			ids = append(ids, id)
			continue
		}
		r, err := in.Find(ref)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	more, err := in.Records(ids)
	if err != nil {
		return nil, err
	}
	records = append(records, more...)
	slices.SortFunc(records, func(a, b storage.Record) int { return cmp.Compare(a.ID, b.ID) })
	for _, id := range ids {
		if _, found := slices.BinarySearchFunc(records, id, func(r storage.Record, id int64) int { return cmp.Compare(r.ID, id) }); !found {
			return nil, storage.NoTask(id)
		}
	}
	return slices.CompactFunc(records, func(a, b storage.Record) bool { return a.ID == b.ID }), nil
}

func idsOf(records []storage.Record) []int64 {
	ids := make([]int64, len(records))
	for i := range records {
		ids[i] = records[i].ID
	}
	return ids
}
