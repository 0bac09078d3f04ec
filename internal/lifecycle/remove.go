package lifecycle

import (
	"context"
	"errors"
	"io/fs"
	"math"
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

// Remove deletes tasks with their output. With force it kills unfinished ones first,
// and what finished ones have left behind.
func (e *Engine) Remove(ctx context.Context, selection task.Selection, force bool) (Removal, error) {
	selected, err := e.store.Select(selection, storage.Reading{})
	if err != nil {
		return Removal{}, err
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
		err = e.store.Each(unfinished, e.refuseOffered)
	}
	if err == nil && force {
		err = e.killLeftBehind(selected.IDs, keeper.DefaultGrace)
	}
	if err != nil {
		return Removal{}, err
	}
	return e.removeAll(ctx, selected.IDs, func(storage.Record) bool { return false }, false)
}

// Clean removes the finished tasks that pass the filter and ended at least this long ago.
func (e *Engine) Clean(ctx context.Context, filter task.Filter, olderThan time.Duration, dryRun bool) (Removal, error) {
	if i := slices.IndexFunc(filter.InStates, func(s task.State) bool { return !s.Final() }); i >= 0 {
		return Removal{}, task.Errorf(task.Invalid, "clean removes only finished tasks, not %s ones; kill those first", filter.InStates[i])
	}
	if filter.InStates == nil {
		filter.InStates = task.FinalStates()
	}
	filter.Hooks = true
	ids, err := e.store.Matching(storage.Filter{Filter: filter})
	if err != nil {
		return Removal{}, err
	}
	cutoff := time.Now().UnixNano() - int64(olderThan)
	return e.removeAll(ctx, ids, func(r storage.Record) bool { return olderThan > 0 && r.EndedAt > cutoff }, dryRun)
}

// removeAll takes a chunk at a time, so that other writes get their turn.
func (e *Engine) removeAll(ctx context.Context, ids []int64, spared func(storage.Record) bool, dryRun bool) (removal Removal, err error) {
	for chunk := range slices.Chunk(ids, storage.ChunkSize) {
		records, err := e.store.Records(chunk)
		slices.Reverse(records)
		records = slices.DeleteFunc(records, spared)
		if err == nil && !dryRun && len(records) > 0 {
			err = e.remove(records)
		}
		if err != nil {
			return removal, err
		}
		for _, r := range records {
			removal.IDs, removal.Bytes = append(removal.IDs, r.ID), removal.Bytes+r.StoredBytes
		}
		if ctx.Err() != nil {
			return removal, context.Cause(ctx)
		}
	}
	return removal, nil
}

// On a full disk, so many records can be removed within the database's reserve.
const chunkOnFullDisk = 25

// remove deletes the files first: on a full disk that makes room for the commit.
func (e *Engine) remove(records []storage.Record) error {
	if err := e.deleteOutputs(records); err != nil {
		return err
	}
	defer e.tellRemoved(records)
	err := e.forget(idsOf(records), false)
	if !task.DiskFull.Is(err) {
		return err
	}
	for chunk := range slices.Chunk(idsOf(records), chunkOnFullDisk) {
		if err = e.forget(chunk, true); err != nil {
			break
		}
	}
	if task.DiskFull.Is(err) {
		return task.Errorf(task.DiskFull, "the disk of %s is full, and stays so with the output of these tasks removed; free some space outside it, then try again", e.options.Home.Dir)
	}
	return err
}

func (e *Engine) forget(ids []int64, diskIsFull bool) error {
	return e.commitChange(&change{freesSpace: diskIsFull, priority: math.MinInt, apply: func(s *step) error {
		s.touched = append(s.touched, ids...)
		if err := s.KeepOwed(ids); err != nil {
			return err
		}
		return s.Delete(ids)
	}})
}

func (e *Engine) deleteOutputs(records []storage.Record) error {
	// The removal could not be recorded, and the files may be all that can be saved.
	if err := e.store.Damage(); err != nil {
		return err
	}
	for _, r := range records {
		if r.Attempt == 0 && r.State != task.Imported || r.OutputRemoved || r.Elsewhere() {
			continue // a file of this name is not ours
		}
		e.discardOutput(r.Output.V.OpenAt, r.ID)
		if err := os.Remove(e.options.Home.Output(r.ID)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
