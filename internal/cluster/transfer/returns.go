package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"taskd/internal/crashpoint"
	"taskd/internal/storage"
	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
	"taskd/internal/worktree/snapshot/place"
)

var errKilled = errors.New("it was killed before they were here")

// Return brings back the files of a task whose result waits for them, and then ends it.
func (o *Owner) Return(r *storage.Record) {
	id, lane := r.ID, r.Remote.V.Worker
	o.mu.Lock()
	defer o.mu.Unlock()
	if givesUp(r) {
		o.drop(r.UID)
		lane = "" // it need not wait for the others
	}
	o.add(lane, &job{key: r.UID, doing: "bringing its files back", run: func(ctx context.Context, tell func(done, total int64)) error {
		r, err := o.Tasks.Get(id)
		if task.NotFound.Is(err) || err == nil && (!r.Offered() || r.Remote.V.Returning == nil) {
			return nil
		} else if err != nil {
			return err
		}
		return o.finish(ctx, &r, tell)
	}})
}

// givesUp is for a kill that has come after the command's end, and so is meant for the wait.
func givesUp(r *storage.Record) bool {
	return r.Remote.V.KillGrace != nil && r.Remote.V.Returning.State != task.Killed
}

func (o *Owner) finish(ctx context.Context, r *storage.Record, tell func(done, total int64)) error {
	result, err := *r.Remote.V.Returning, errKilled
	files := *cmp.Or(result.Facts.Files, &task.Files{})
	if files.Results, files.Returned = result.ToReturn, (task.Placed{}); !givesUp(r) {
		files.Returned, err = o.bringBack(ctx, r, result.ToReturn, tell)
	}
	if err != nil && (ctx.Err() != nil || passes(err) && r.Remote.V.KillGrace == nil) {
		return err
	}
	if err != nil {
		files.Fault = task.NotReturned(r.ID, err)
	}
	switch {
	case givesUp(r):
		result.State, result.ExitCode, result.Signal = task.Killed, nil, ""
	case err != nil && result.State == task.Succeeded:
		result.State, result.ExitCode, result.Reason = task.Failed, nil, task.Reason{Code: task.KeeperSaid, Detail: task.ResultsAreMissing}
	}
	result.ToReturn, result.Facts.Files = "", &files
	crashpoint.Reach("owner-placed-files")
	return o.Returned(r.UID, result)
}

func (o *Owner) bringBack(ctx context.Context, r *storage.Record, id string, tell func(done, total int64)) (placed task.Placed, err error) {
	d := r.Definition
	if d.Snapshot, err = o.Tasks.SnapshotOf(r); err != nil || d.Snapshot == nil {
		return placed, cmp.Or(err, errors.New("it has no snapshot"))
	}
	if err := fetch(ctx, o.Worker(r), o.Store, "", id, r.Remote.V.Worker, tell); err != nil {
		return placed, err
	}
	hold, err := o.Store.Hold()
	if err != nil {
		return placed, err
	}
	defer hold.Close()
	if r.Retries == 0 {
		return place.Results(ctx, o.Store, r.ID, &d, id)
	}
	// A task that goes on to another worker may replace what it has returned from the last.
	pin, whole := fmt.Sprint("task-", r.ID), *d.Snapshot
	whole.Earlier, d.Snapshot = append(slices.Clone(whole.Earlier), o.Store.Pinned(pin)), &whole
	if placed, err = place.Results(ctx, o.Store, r.ID, &d, id); err == nil {
		hash, _ := snapshot.ParseHash(id) // it has been fetched
		o.Store.Pin(pin, hash)
	}
	return placed, err
}

// gathering is the lane of Files.
var gathering sync.Mutex

// Files asks a task's worker for those that it wrote. What that gathers comes to the store.
func Files(ctx context.Context, worker Ask, store snapshot.Store, uid string, globs []string, gather bool) ([]task.File, string, error) {
	if gather {
		gathering.Lock()
		defer gathering.Unlock()
	}
	var found listing
	err := worker.into(ctx, request{Op: opFiles, UID: uid, Globs: task.Convert[task.Text](globs), Gather: gather}.encode(), &found)
	if err == nil && gather {
		err = fetch(ctx, worker, store, "", found.Gathered, opFiles, func(_, _ int64) {})
	}
	return found.Files, found.Gathered, err
}
