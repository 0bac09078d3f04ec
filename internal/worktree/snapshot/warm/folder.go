// Package warm keeps the folders that snapshots run in, and the files that tasks write there.
//
// A project has as many folders as it has had tasks at once. Each keeps its path, its
// ignored files, and the times of the files that stay the same.
package warm

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
)

// A Run is the attempt that has a folder.
type Run struct {
	Task    int64
	Attempt int
	Marker  string // leads to its processes
	Boot    string // of the machine
}

// holder is saved beside a folder, from a task's start until its files are kept and its processes are gone.
type holder struct {
	Run
	Began     int64 // by the clock of files
	Collected bool
}

// A Folder is one task's alone until Close.
type Folder struct {
	Top string

	store  snapshot.Store
	dir    string // holds the folder, and what is known of it
	lock   *os.File
	root   *os.Root
	top    *os.File
	holder holder
	state  state
}

// Take returns the first free folder of a project in a store that is held. alive says
// whether a process of an earlier run is left.
func Take(ctx context.Context, store snapshot.Store, project string, alive func(Run) bool) (*Folder, error) {
	for n := 1; ctx.Err() == nil; n++ {
		dir := store.Path("folders", snapshot.Key(project)+"-"+strconv.Itoa(n))
		f := &Folder{store: store, dir: dir, Top: filepath.Join(dir, "tree", filepath.Base(project))}
		free, err := f.open(ctx, alive)
		if free && err == nil {
			return f, nil
		}
		if f.Close(); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

func (f *Folder) open(ctx context.Context, alive func(Run) bool) (free bool, err error) {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return false, err
	}
	if f.lock, err = snapshot.Lock(f.dir+"/lock", syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	held := snapshot.Load(f.dir+"/holder", &f.holder) == nil
	if held && alive(f.holder.Run) {
		return false, nil
	}
	if err := f.enter(); err != nil {
		return false, err
	}
	// Its keeper was killed, or its disk was full.
	if held && !f.holder.Collected {
		_, err = f.Collect(ctx, nil, false)
	}
	return true, err
}

// enter makes the folder again if a task has removed it, or put a link in its place.
func (f *Folder) enter() (err error) {
	if info, err := os.Lstat(f.Top); err == nil && !info.IsDir() {
		os.Remove(f.Top)
	}
	if err := errors.Join(os.MkdirAll(f.Top, 0o755), os.Chmod(f.Top, 0o755)); err != nil {
		return err
	}
	if f.state.Files == nil && snapshot.Load(f.dir+"/state", &f.state) != nil {
		f.state = state{}
	}
	f.leave()
	if f.root, err = os.OpenRoot(f.Top); err == nil {
		f.top, err = f.root.Open(".")
	}
	return err
}

func (f *Folder) leave() {
	if f.root != nil {
		f.root.Close()
		f.top.Close()
	}
}

// Close frees the folder.
func (f *Folder) Close() {
	f.leave()
	f.lock.Close()
}

func (f *Folder) lstat(name string) (worktree.Stamp, error) {
	return worktree.LstatAt(int(f.top.Fd()), name)
}

// removeAll also removes what a task has made read-only.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(name, 0o700) // RemoveAll tells of it
		}
		return nil
	})
	return os.RemoveAll(path)
}
