package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A Tree is one git work tree. It remembers what it has read, so that a later look
// costs little more than a stat of each file. It is for one goroutine at a time.
type Tree struct {
	top       string
	index     index
	last      *Listing
	nested    map[string]*Tree
	hashed    map[string]hashed
	committed struct{ commit, digest string }
}

// Open returns the work tree that starts at top. It reads nothing yet.
func Open(top string) *Tree { return &Tree{top: top} }

// Top is where the tree starts.
func (t *Tree) Top() string { return t.top }

// A Listing is what a work tree holds on disk: its tracked files, and the untracked
// ones that are not ignored.
type Listing struct {
	Top    string
	Commit string // empty before the first
	Files  []File // sorted by path

	folders map[string]stamp // that lead to them; "." is the top
	missing map[string]bool  // tracked, and not on disk
	lost    []string         // paths that have gone since the listing before
}

// A File is a regular file, a symbolic link, a submodule or another repository.
type File struct {
	Path    string // from the top, and never through a link
	Tracked bool
	Inside  *Listing // of a repository; nil for a submodule that is not checked out

	stamp stamp
	entry *entry
}

// Mode has the file's type and permissions.
func (f *File) Mode() fs.FileMode { return f.stamp.mode }

// Size is in bytes.
func (f *File) Size() int64 { return f.stamp.size }

// All gives the files and links, also those of submodules, each with its path from the top.
func (l *Listing) All() iter.Seq[File] {
	return func(yield func(File) bool) {
		for _, f := range l.Files {
			if f.Inside == nil {
				if !f.Mode().IsDir() && !yield(f) {
					return
				}
				continue
			}
			for inner := range f.Inside.All() {
				inner.Path, inner.Tracked = f.Path+"/"+inner.Path, inner.Tracked && f.Tracked
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// List looks at the tree as it is now.
func (t *Tree) List(ctx context.Context) (*Listing, error) {
	top, err := os.Open(t.top)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	// Git's walk takes as long as all the rest.
	var others string
	walked := make(chan error, 1)
	go func() {
		var err error
		others, err = git(ctx, t.top, "ls-files", "-z", "--others", "--exclude-standard")
		walked <- err
	}()
	b := lister{Listing: &Listing{Top: t.top, folders: map[string]stamp{}, missing: map[string]bool{}}, top: int(top.Fd())}
	if err := cmp.Or(t.listTracked(ctx, &b), <-walked); err != nil {
		return nil, err
	}
	for _, name := range records(others) {
		b.add(strings.TrimSuffix(name, "/"), nil)
	}
	if others != "" {
		slices.SortFunc(b.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	}
	// A file that was removed between git's walk and its stat must show in its folder's stamp.
	for name := range b.folders {
		b.folders[name], _ = lstatAt(b.top, name)
	}
	if err := cmp.Or(b.err, t.listNested(ctx, b.Files)); err != nil {
		return nil, err
	}
	b.noteLosses(t.last)
	t.last = b.Listing
	return b.Listing, nil
}

func (t *Tree) listTracked(ctx context.Context, b *lister) error {
	commit, indexPath, err := readHead(ctx, t.top)
	if err == nil {
		err = t.index.refresh(ctx, t.top, indexPath)
	}
	if err != nil {
		return err
	}
	b.Commit, b.Files = commit, make([]File, 0, len(t.index.entries))
	b.isFolder(".")
	for i := 0; i < len(t.index.entries) && ctx.Err() == nil; i++ {
		if e := &t.index.entries[i]; !b.add(e.path, e) {
			b.missing[e.path] = true
		}
	}
	return ctx.Err()
}

func (t *Tree) listNested(ctx context.Context, files []File) (err error) {
	known := t.nested
	t.nested = map[string]*Tree{}
	for i := 0; i < len(files) && err == nil; i++ {
		if f := &files[i]; f.Mode().IsDir() && IsTop(filepath.Join(t.top, f.Path)) {
			t.nested[f.Path] = cmp.Or(known[f.Path], Open(filepath.Join(t.top, f.Path)))
			f.Inside, err = t.nested[f.Path].List(ctx)
		}
	}
	return err
}

// A lister is a listing in the making.
type lister struct {
	*Listing
	top int // a descriptor
	err error
}

// add reports whether the path is there. e is nil if it is not tracked.
func (b *lister) add(name string, e *entry) bool {
	if !b.isFolder(parent(name)) {
		return false
	}
	now, found := b.stat(name)
	// What a folder in the place of a tracked file holds comes with the untracked files.
	if !found || now.mode&fs.ModeIrregular != 0 || now.mode.IsDir() && e != nil && !e.submodule {
		return false
	}
	b.Files = append(b.Files, File{Path: name, Tracked: e != nil, stamp: now, entry: e})
	return true
}

// isFolder is false if a link has taken the place of the folder, or of one above it.
func (b *lister) isFolder(name string) bool {
	if _, known := b.folders[name]; known {
		return true
	}
	if name != "." && !b.isFolder(parent(name)) {
		return false
	}
	now, _ := b.stat(name)
	if now.mode.IsDir() {
		b.folders[name] = now
	}
	return now.mode.IsDir()
}

func (b *lister) stat(name string) (now stamp, found bool) {
	now, err := lstatAt(b.top, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && b.err == nil {
		b.err = fmt.Errorf("%s: %w", path.Join(b.Top, name), err)
	}
	return now, err == nil
}

// parent is path.Dir for a path that is clean already.
func parent(name string) string {
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return name[:i]
	}
	return "."
}
