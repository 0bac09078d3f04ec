package lifecycle

import (
	"context"
	"errors"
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

// Tasks returns those of the tasks that still exist, oldest first.
func (e *Engine) Tasks(ctx context.Context, ids []int64) ([]task.Task, error) {
	tasks := make([]task.Task, 0, len(ids))
	for chunk := range slices.Chunk(ids, storage.ChunkSize) {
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
			if trouble := e.troubleText(); trouble != "" && r.Claimed() {
				r.Reason.V = task.Reason{Code: task.EndNotRecorded, Detail: trouble}
			}
		}
	}
	e.overlayOutputs(ctx, records)
	e.overlayWorkers(ctx, records)
	tasks := make([]task.Task, len(records))
	presenter := e.presenter()
	for i := range records {
		tasks[i] = presenter.present(&records[i])
	}
	return tasks, ctx.Err()
}

// overlayKeepers returns the claimed tasks that their keepers do not have running, and the
// claims ahead, which may have started since the last commit.
func (e *Engine) overlayKeepers(ctx context.Context, records []storage.Record) (outdated []*storage.Record) {
	byKeeper := map[string][]*storage.Record{}
	for i := range records {
		if r := &records[i]; r.Keeper != "" {
			byKeeper[r.Keeper] = append(byKeeper[r.Keeper], r)
		}
	}
	for id, claims := range byKeeper {
		client := e.client(id)
		reports, err := snapshot(ctx, client, claims)
		for _, r := range claims {
			report, known := reports[keyOf(r)]
			known = known && r.Claimed()
			if known {
				overlay(r, report)
			}
			if errors.Is(err, context.DeadlineExceeded) {
				r.Reason.V = silent(client)
			}
			if err == nil && (!known || report.Exit != nil) {
				outdated = append(outdated, r)
			}
		}
	}
	return outdated
}

func snapshot(ctx context.Context, client *keeper.Client, claims []*storage.Record) (map[keeper.Key]keeper.Report, error) {
	return snapshotOf(ctx, client, claims, keyOf)
}

func snapshotOf(ctx context.Context, client *keeper.Client, records []*storage.Record, key func(*storage.Record) keeper.Key) (map[keeper.Key]keeper.Report, error) {
	if client == nil {
		return nil, keeper.ErrGone
	}
	keys := make([]keeper.Key, len(records))
	for i, r := range records {
		keys[i] = key(r)
	}
	ctx, cancel := context.WithTimeout(ctx, timeoutOf(client))
	defer cancel()
	reports, err := client.Snapshot(ctx, keys)
	byKey := make(map[keeper.Key]keeper.Report, len(reports))
	for _, report := range reports {
		byKey[report.Key] = report
	}
	return byKey, err
}

func idsOf(records []storage.Record) []int64 {
	ids := make([]int64, len(records))
	for i := range records {
		ids[i] = records[i].ID
	}
	return ids
}
