package lifecycle

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Removal is what was removed, or would be.
type Removal struct {
	IDs   []int64
	Bytes int64
}

// Remove deletes tasks with their output. With force it kills unfinished ones first.
func (e *Engine) Remove(ctx context.Context, refs []task.Ref, force bool) (removal Removal, err error) {
	records, err := findAll(e.store, refs)
	if err != nil {
		return removal, err
	}
	var unfinished []task.Ref
	for _, r := range records {
		if !r.State.Final() && !force {
			return removal, task.Errorf(task.Conflict, "task %d is still %s; kill it first, or pass --force", r.ID, r.State)
		} else if !r.State.Final() {
			unfinished = append(unfinished, task.RefTo(r.ID))
		}
	}
	if unfinished != nil {
		if _, err := e.Kill(ctx, unfinished, keeper.DefaultGrace); err != nil {
			return removal, err
		}
		if records, err = e.store.Records(idsOf(records)); err != nil {
			return removal, err
		}
	}
	err = e.remove(records, false, &removal)
	slices.Sort(removal.IDs)
	return removal, err
}

// Clean removes the finished tasks that pass the filter and ended at least this long ago.
func (e *Engine) Clean(ctx context.Context, filter storage.Filter, olderThan time.Duration, dryRun bool) (removal Removal, err error) {
	if i := slices.IndexFunc(filter.States, func(s task.State) bool { return !s.Final() }); i >= 0 {
		return removal, task.Errorf(task.Invalid, "clean removes only finished tasks, not %s ones; kill those first", filter.States[i])
	}
	if filter.States == nil {
		filter.States = slices.DeleteFunc(slices.Clone(task.States), func(s task.State) bool { return !s.Final() })
	}
	cutoff := time.Now().UnixNano() - int64(olderThan)
	defer func() { slices.Reverse(removal.IDs) }()
	for ctx.Err() == nil {
		ids, _, err := e.store.IDs(filter, chunkSize)
		if err != nil || len(ids) == 0 {
			return removal, err
		}
		filter.Before = ids[len(ids)-1]
		records, err := e.store.Records(ids)
		if err == nil {
			err = e.remove(slices.DeleteFunc(records, func(r storage.Record) bool { return r.EndedAt > cutoff }), dryRun, &removal)
		}
		if err != nil {
			return removal, err
		}
	}
	return removal, context.Cause(ctx)
}

// remove deletes the files first: on a full disk that makes room for the commit.
func (e *Engine) remove(records []storage.Record, dryRun bool, removal *Removal) error {
	for _, r := range records {
		removal.IDs, removal.Bytes = append(removal.IDs, r.ID), removal.Bytes+r.StoredBytes
	}
	if dryRun || len(records) == 0 {
		return nil
	}
	if err := e.deleteOutputs(records); err != nil {
		return err
	}
	return e.do(func(s *step) error {
		for _, r := range records {
			s.touched = append(s.touched, r.ID)
			if err := s.Delete(r.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *Engine) deleteOutputs(records []storage.Record) error {
	// The removal could not be recorded, and the files may be all that can be saved.
	if err := e.store.Damage(); err != nil {
		return err
	}
	for _, r := range records {
		if r.Attempt == 0 && r.State != task.Imported || r.OutputRemoved {
			continue // a file of this name is not ours
		}
		if err := os.Remove(e.options.Home.Output(r.ID)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
