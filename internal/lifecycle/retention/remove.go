package retention

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Removal is what was removed, or would be.
type Removal struct {
	IDs   []int64
	Bytes int64
}

// Clean removes the finished tasks that pass the filter and ended at least this long ago.
func (w *Sweeper) Clean(ctx context.Context, filter task.Filter, olderThan time.Duration, dryRun bool) (Removal, error) {
	if i := slices.IndexFunc(filter.InStates, func(s task.State) bool { return !s.Final() }); i >= 0 {
		return Removal{}, task.Errorf(task.Invalid, "clean removes only finished tasks, not %s ones; kill those first", filter.InStates[i])
	}
	if filter.InStates == nil {
		filter.InStates = task.FinalStates()
	}
	filter.Hooks = true
	ids, err := w.store.Matching(storage.Filter{Filter: filter})
	if err != nil {
		return Removal{}, err
	}
	cutoff := time.Now().UnixNano() - int64(olderThan)
	if !dryRun {
		defer w.ledger.GiveSpaceBack()
	}
	return w.removeAll(ctx, ids, func(r storage.Record) bool { return olderThan > 0 && r.EndedAt > cutoff }, dryRun)
}

// RemoveKilled deletes tasks with their output. On a full disk the end of one may not be
// recorded yet, and it takes the room of its output to do so.
func (w *Sweeper) RemoveKilled(ctx context.Context, ids []int64) (Removal, error) {
	return w.removeAll(ctx, ids, func(storage.Record) bool { return false }, false)
}

// Remove deletes those of the tasks that have finished, with their output.
func (w *Sweeper) Remove(ctx context.Context, ids []int64) (Removal, error) {
	return w.removeAll(ctx, ids, func(r storage.Record) bool { return !r.State.Final() }, false)
}

// removeAll takes a chunk at a time, so that other writes get their turn.
func (w *Sweeper) removeAll(ctx context.Context, ids []int64, spared func(storage.Record) bool, dryRun bool) (removal Removal, err error) {
	suppliers, err := w.store.Suppliers()
	if err != nil {
		return removal, err
	}
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int64) bool {
		_, supplies := slices.BinarySearch(suppliers, id)
		return supplies
	})
	for chunk := range slices.Chunk(ids, storage.ChunkSize) {
		records, err := w.store.Records(chunk)
		slices.Reverse(records)
		records = slices.DeleteFunc(records, spared)
		if err == nil && !dryRun && len(records) > 0 {
			err = w.remove(records)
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
func (w *Sweeper) remove(records []storage.Record) error {
	if err := w.deleteOutputs(records); err != nil {
		return err
	}
	defer w.options.Removed(records)
	err := w.forget(storage.IDsOf(records), false)
	if !task.DiskFull.Is(err) {
		return err
	}
	for chunk := range slices.Chunk(storage.IDsOf(records), chunkOnFullDisk) {
		if err = w.forget(chunk, true); err != nil {
			break
		}
	}
	if task.DiskFull.Is(err) {
		return task.Errorf(task.DiskFull, "the disk of %s is full, and stays so with the output of these tasks removed; free some space outside it, then try again", w.options.Home.Dir)
	}
	return err
}

func (w *Sweeper) forget(ids []int64, diskIsFull bool) error {
	return w.ledger.Commit(ledger.Change{FreesSpace: diskIsFull, Priority: ledger.Aside, Apply: func(s *ledger.Step) error {
		s.Touch(ids...)
		if err := s.KeepOwed(ids); err != nil {
			return err
		}
		return s.Delete(ids)
	}})
}

func (w *Sweeper) deleteOutputs(records []storage.Record) error {
	// The removal could not be recorded, and the files may be all that can be saved.
	if err := w.store.Damage(); err != nil {
		return err
	}
	for _, r := range records {
		if r.Attempt == 0 && r.State != task.Imported || r.OutputRemoved || r.Elsewhere() {
			continue // a file of this name is not ours
		}
		w.options.Keepers.Discard(r.Output.V.OpenAt, r.ID)
		if err := os.Remove(w.options.Home.Output(r.ID)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
