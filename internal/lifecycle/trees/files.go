package trees

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"taskd/internal/storage"
	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
	"taskd/internal/worktree/snapshot/place"
	"taskd/internal/worktree/snapshot/warm"
)

// Workers reach the files that this machine's tasks wrote on others.
type Workers interface {
	// Files is Written on the task's worker. What that gathers comes to this machine's own store.
	Files(ctx context.Context, r *storage.Record, globs []string, gather bool) (files []task.File, gathered string, err error)
}

// Files lists the files that a task wrote, or those that the globs name. With a folder it copies them there.
func (t *Trees) Files(ctx context.Context, ref task.Ref, globs []string, to string) (files []task.File, copied *task.Placed, err error) {
	r, err := t.Store.Find(ref)
	if err == nil {
		globs, err = checkFiles(&r, globs, to)
	}
	if err != nil || r.Attempt == 0 {
		return nil, nil, err
	}
	store, written := t.Of(r.Snapshot.Owner), t.Written
	if r.Elsewhere() {
		written = t.Workers.Files
	}
	hold, err := store.Hold()
	if err != nil {
		return nil, nil, snapshot.Explain(err, t.Home.Dir)
	}
	defer hold.Close()
	files, gathered, err := written(ctx, &r, globs, to != "")
	if err != nil || to == "" || len(files) == 0 {
		return files, nil, snapshot.Explain(err, t.Home.Dir)
	}
	entries, err := store.Entries(gathered)
	if err == nil {
		err = os.MkdirAll(to, 0o777)
	}
	if err != nil {
		return nil, nil, snapshot.Explain(err, to)
	}
	placed, err := place.Files(ctx, store, entries, place.Target{Top: to, Task: r.ID})
	return files, &placed, err
}

// checkFiles has each glob count both from the top, as the files are listed, and from the task's folder.
func checkFiles(r *storage.Record, given []string, to string) (globs []string, err error) {
	switch {
	case r.Snapshot == nil:
		return nil, task.Errorf(task.Conflict, "task %d did not run in a snapshot, so what it wrote is in its own folder", r.ID)
	case !r.State.Final() && r.Facts.V.Files == nil:
		return nil, task.Errorf(task.Conflict, "task %d is still %s, and its files are known once it has ended; wait for it", r.ID, r.State)
	case to != "" && !filepath.IsAbs(to):
		return nil, task.Errorf(task.Invalid, "to must be an absolute path, got %.60q", to)
	}
	for _, glob := range given {
		if _, err := task.CheckGlob("files", glob); err != nil {
			return nil, err
		}
		globs = append(globs, path.Clean(glob), r.Snapshot.FromTop(glob))
	}
	return globs, nil
}

// Written lists the files of a task that ran here. If it gathers them, it also makes a snapshot of them.
func (t *Trees) Written(ctx context.Context, r *storage.Record, globs []string, gather bool) (files []task.File, gathered string, err error) {
	if r.Snapshot == nil {
		return nil, "", nil
	}
	store := t.Of(r.Snapshot.Owner)
	hold, err := store.Hold()
	if err != nil {
		return nil, "", err
	}
	defer hold.Close()
	written, err := warm.List(store, r.ID, globs)
	for _, w := range written {
		files = append(files, task.File{Path: task.Text(w.Path), Bytes: w.Size})
	}
	if err != nil || !gather {
		return files, "", err
	}
	id, err := warm.Gather(ctx, store, written)
	if err == nil {
		store.Pin("gathered", id)
	}
	return files, id.String(), snapshot.Explain(err, t.Home.Dir)
}
