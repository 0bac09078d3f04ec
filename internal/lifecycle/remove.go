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
	e.store.Whole.Pass() // the tasks that are yet to be stored may need these
	selected, err := e.store.Select(selection, storage.Reading{})
	if err != nil {
		return retention.Removal{}, err
	}
	unfinished, err := e.store.Unfinished(selected.IDs)
	if err == nil && !force {
		err = e.store.Each(unfinished, func(r *storage.Record) error {
			return task.Errorf(task.Conflict, "task %d is still %s; kill it first, or pass --force", r.ID, r.State)
		})
	}
	if err == nil && unfinished != nil {
		err = e.killAll(ctx, unfinished, keeper.DefaultGrace)
	}
	if err == nil {
		unfinished, err = e.store.Unfinished(unfinished)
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
	return e.Retention.RemoveKilled(ctx, selected.IDs)
}
