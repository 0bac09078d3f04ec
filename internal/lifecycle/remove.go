package lifecycle

import (
	"context"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/retention"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Remove deletes tasks with their output. With force it kills unfinished ones first,
// and what finished ones have left behind.
func (e *Engine) Remove(ctx context.Context, selection task.Selection, force bool) (retention.Removal, error) {
	selected, err := e.store.Select(selection, storage.Reading{})
	if err != nil {
		return retention.Removal{}, err
	}
	var unfinished []int64
	err = e.store.Each(selected.IDs, func(r *storage.Record) error {
		if r.State.Final() {
			return nil
		}
		unfinished = append(unfinished, r.ID)
		if !force {
			return task.Errorf(task.Conflict, "task %d is still %s; kill it first, or pass --force", r.ID, r.State)
		}
		return nil
	})
	if err == nil && unfinished != nil {
		err = e.killAll(ctx, unfinished, keeper.DefaultGrace)
	}
	if err == nil {
		err = e.store.Each(unfinished, e.Sharing.RefuseOffered)
	}
	if err == nil && force {
		err = e.killLeftBehind(selected.IDs, keeper.DefaultGrace)
	}
	if err != nil {
		return retention.Removal{}, err
	}
	return e.Retention.Remove(ctx, selected.IDs)
}
