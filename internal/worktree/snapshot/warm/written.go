package warm

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"taskd/internal/task"
	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
	"taskd/internal/worktree/snapshot/place"
)

// Written is a file that a task wrote. An ignored one stays in its Folder, and is the
// task's while it has that Stamp. Any other is in the store.
type Written struct {
	snapshot.Entry
	Folder string
	Stamp  worktree.Stamp
}

// record is saved for each task that wrote any file.
type record struct {
	Files   []Written
	Results string // the snapshot of those that it returns
}

func listPath(store snapshot.Store, id int64) string {
	return store.Path("written", strconv.FormatInt(id, 10))
}

// locate returns where an ignored file is, or "" if a later task has rewritten it.
func (w *Written) locate(store snapshot.Store) string {
	for _, path := range []string{filepath.Join(w.Folder, w.Path), asidePath(store, w.Stamp)} {
		// A further link to the file, or putting it aside, changes only the time that is left out here.
		now, err := worktree.Lstat(path)
		if now.Changed = w.Stamp.Changed; err == nil && now == w.Stamp {
			return path
		}
	}
	return ""
}

// List returns those of a task's files that are still there, and that a glob names if there is any.
func List(store snapshot.Store, id int64, globs []string) ([]Written, error) {
	var saved record
	if err := snapshot.Load(listPath(store, id), &saved); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return slices.DeleteFunc(saved.Files, func(w Written) bool {
		return len(globs) > 0 && !place.MatchesAny(globs, w.Path) || w.Folder != "" && w.locate(store) == ""
	}), nil
}

// Gather makes a snapshot of listed files, in a store that is held.
func Gather(ctx context.Context, store snapshot.Store, files []Written) (id snapshot.Hash, err error) {
	batch := store.Batch()
	defer batch.Discard()
	entries := make([]snapshot.Entry, len(files))
	for i, w := range files {
		if entries[i] = w.Entry; w.Folder == "" {
			continue
		}
		path := w.locate(store)
		if path != "" {
			entries[i].Hash, err = addFile(ctx, batch, path, w.Size, false)
		}
		if path == "" || w.locate(store) != path {
			return id, task.Errorf(task.Conflict, "a later task has just rewritten %q; ask again for the rest", w.Path)
		} else if err != nil {
			return id, err
		}
	}
	if id, err = batch.AddSnapshot(entries); err != nil {
		return id, err
	}
	return id, batch.Commit()
}

// Sweep is a part of the store's. It forgets the files of all but the kept tasks, whose content
// it adds to the needs, and removes the folders that were last used before a time.
func Sweep(store snapshot.Store, kept map[int64]bool, usedSince time.Time, needs *snapshot.Needs) error {
	lists, _ := os.ReadDir(store.Path("written")) // there may be none
	for _, list := range lists {
		var saved record
		id, _ := strconv.ParseInt(list.Name(), 10, 64)
		if !kept[id] {
			os.Remove(listPath(store, id))
		} else if err := snapshot.Load(listPath(store, id), &saved); err != nil {
			return err
		}
		needs.Snapshots[saved.Results] = true
		for _, w := range saved.Files {
			if w.Folder == "" {
				needs.Content[w.Hash] = true
			}
		}
	}
	var failure error
	for _, kind := range []string{"aside", "replaced", "stamps", "folders"} {
		inside, _ := os.ReadDir(store.Path(kind))
		for _, e := range inside {
			path := store.Path(kind, e.Name())
			if stamp, err := worktree.Lstat(path); err == nil && stamp.Changed < usedSince.UnixNano() {
				failure = errors.Join(failure, removeUnused(path, kind == "folders"))
			}
		}
	}
	return failure
}

func removeUnused(path string, isFolder bool) error {
	if isFolder {
		lock, err := snapshot.Lock(path+"/lock", syscall.LOCK_EX|syscall.LOCK_NB)
		if err != nil {
			return nil // a task runs there
		}
		defer lock.Close()
	}
	return removeAll(path)
}
