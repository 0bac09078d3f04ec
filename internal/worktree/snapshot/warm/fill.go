package warm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"taskd/internal/task"
	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
)

const mostRemembered = 10_000

// filling is one call of Fill.
type filling struct {
	*Folder
	ctx      context.Context
	before   files
	changed  []string        // that have another stamp than before
	trusted  bool            // the machine has not restarted, which may have taken what was not on the disk
	folders  map[string]bool // that the snapshot needs, and that are real
	mayWrite func() error
}

// Fill leaves exactly these entries in the folder, beside its ignored files, and returns the
// path of dir in it. It writes only what differs.
func (f *Folder) Fill(ctx context.Context, entries []snapshot.Entry, dir string, run Run) (cwd string, err error) {
	w := filling{Folder: f, ctx: ctx, before: f.state.Files, trusted: f.state.Boot == run.Boot, folders: map[string]bool{".": true}}
	w.mayWrite = sync.OnceValue(f.outwaitCaches)
	f.state = state{run.Boot, make(map[string]filled, len(entries))}
	if err := w.fill(entries, dir); err != nil {
		// What was sent must be known to the next fill, even if it is ignored.
		maps.Insert(w.before, maps.All(f.state.Files))
		_ = f.store.Save(f.dir+"/state", state{Files: w.before}, false)
		return "", err
	}
	if !w.trusted || w.changed != nil || len(w.before) != len(f.state.Files) {
		if err := f.store.Save(f.dir+"/state", f.state, false); err != nil {
			return "", err
		}
	}
	// A running task costs its keeper one more descriptor, and little memory.
	if f.leave(); len(f.state.Files) > mostRemembered {
		f.state = state{}
	}
	f.holder = holder{Run: run}
	if f.holder.Began, err = f.store.Now(); err != nil {
		return "", err
	}
	return filepath.Join(f.Top, dir), f.store.Save(f.dir+"/holder", f.holder, false)
}

func (w *filling) fill(entries []snapshot.Entry, dir string) error {
	if w.before == nil {
		w.before = map[string]filled{}
	}
	wanted := make(map[string]bool, len(entries))
	for i := range entries {
		wanted[entries[i].Path] = true
	}
	for name := range w.before {
		if !wanted[name] && !strings.HasSuffix("/"+name, "/"+indexPath) {
			if stamp, err := w.lstat(name); err == nil && stamp.Inode == w.before[name].Stamp.Inode {
				_ = w.root.Remove(name) // the pruning tells of it
			}
		}
	}
	for i := range entries {
		if err := w.put(&entries[i]); err != nil {
			return err
		}
	}
	// On a disk that ignores case, two paths may be one file.
	for _, name := range w.changed {
		if stamp, err := w.lstat(name); err != nil || stamp != w.state.Files[name].Stamp {
			return task.Errorf(task.Conflict, "%q cannot be kept apart from another file of the snapshot on this disk, whose names may ignore case", name)
		}
	}
	if err := errors.Join(w.makeFolder(dir), w.writeIndexes(entries)); err != nil {
		return err
	}
	return w.prune(".", nil)
}

func (w *filling) put(e *snapshot.Entry) error {
	if e.Mode.IsDir() {
		return w.makeFolder(e.Path)
	}
	if err := w.makeFolder(parent(e.Path)); err != nil {
		return err
	}
	stamp, err := w.lstat(e.Path)
	if was := w.before[e.Path]; err == nil && w.trusted && was == (filled{stamp, e.Hash}) && (e.IsLink() || stamp.Mode == e.Mode) {
		w.state.Files[e.Path] = was
		return nil
	}
	if w.changed = append(w.changed, e.Path); err == nil && w.holds(e, stamp) {
		w.state.Files[e.Path] = filled{stamp, e.Hash}
		return nil
	}
	if err == nil {
		err = w.clear(e.Path, stamp)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err == nil {
		err = cmp.Or(w.mayWrite(), w.write(e), w.tellApart(e))
	}
	if err == nil {
		stamp, err = w.lstat(e.Path)
		w.state.Files[e.Path] = filled{stamp, e.Hash}
	}
	return err
}

// holds reads a file whose stamp tells nothing. One that is right keeps its time, which builds go by.
func (w *filling) holds(e *snapshot.Entry, stamp worktree.Stamp) bool {
	if stamp.Mode != e.Mode || stamp.Size != e.Size || e.IsLink() || w.trusted && w.before[e.Path].Stamp == stamp {
		return false
	}
	file, err := w.root.Open(e.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	hash, _, err := snapshot.CopyHashing(w.ctx, io.Discard, file)
	return err == nil && hash == e.Hash
}

func (w *filling) write(e *snapshot.Entry) error {
	if e.IsLink() {
		target, err := w.store.Text(e)
		if err != nil {
			return err
		}
		return w.root.Symlink(target, e.Path)
	}
	file, err := w.root.OpenFile(e.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(w.store.Copy(w.ctx, file, e.Hash), file.Chmod(e.Mode), file.Close()); err != nil {
		_ = w.root.Remove(e.Path)
	}
	return err
}

func (w *filling) makeFolder(name string) error {
	if w.folders[name] {
		return nil
	}
	if err := w.makeFolder(parent(name)); err != nil {
		return err
	}
	w.folders[name] = true
	switch stamp, err := w.lstat(name); {
	case err == nil && stamp.Mode.IsDir():
		return w.unlock(name, stamp)
	case err == nil:
		if err := w.clear(name, stamp); err != nil {
			return err
		}
	}
	return errors.Join(w.root.Mkdir(name, 0o755), w.root.Chmod(name, 0o755)) // whatever the keeper's umask
}

// unlock undoes what a task has done to keep its own user out of a folder.
func (f *Folder) unlock(name string, stamp worktree.Stamp) error {
	if stamp.Mode&0o700 == 0o700 {
		return nil
	}
	return os.Chmod(filepath.Join(f.Top, name), stamp.Mode.Perm()|0o700)
}

// clear makes room. A file that no snapshot has brought may be an earlier task's, which was
// ignored then, so it is put aside.
func (w *filling) clear(name string, stamp worktree.Stamp) error {
	_, brought := w.before[name]
	switch {
	case stamp.Mode.IsDir():
		_ = w.unlock(name, stamp) // the listing tells of it
		inside, err := w.list(name)
		for i := 0; i < len(inside) && err == nil; i++ {
			child := name + "/" + inside[i].Name()
			if stamp, err = w.lstat(child); err == nil {
				err = w.clear(child, stamp)
			}
		}
		if err != nil {
			return err
		}
	case stamp.Mode.IsRegular() && !brought && !snapshot.InGit(name):
		if err := os.MkdirAll(w.store.Path("aside"), 0o700); err != nil {
			return err
		}
		return os.Rename(filepath.Join(w.Top, name), asidePath(w.store, stamp))
	}
	return w.root.Remove(name)
}

func asidePath(store snapshot.Store, stamp worktree.Stamp) string {
	return store.Path("aside", fmt.Sprint(stamp.Inode, "-", stamp.Modified, "-", stamp.Size))
}

// prune removes what is neither in the snapshot nor ignored.
func (w *filling) prune(folder string, above *rules) error {
	inside, err := w.list(folder)
	if err != nil {
		return err
	}
	rules := w.rulesIn(folder, inside, above)
	for i := 0; i < len(inside) && err == nil; i++ {
		name, isFolder := join(folder, inside[i].Name()), inside[i].IsDir()
		if _, brought := w.state.Files[name]; brought {
			continue
		}
		if w.folders[name] {
			err = w.prune(name, rules.into(name))
			continue
		}
		if rules.ignore(name, isFolder) && !w.isGits(name) {
			continue
		}
		var stamp worktree.Stamp
		if stamp, err = w.lstat(name); err != nil {
			return err
		} else if !isFolder || snapshot.InGit(name) {
			err = w.clear(name, stamp)
		} else if err = errors.Join(w.unlock(name, stamp), w.prune(name, rules)); err == nil {
			_ = w.root.Remove(name) // it stays if it holds ignored files
		}
	}
	return errors.Join(err, w.ctx.Err())
}

// isGits reports whether a path is in the .git of one of the snapshot's repositories.
func (f *Folder) isGits(name string) bool {
	repo, _, found := strings.Cut("/"+name+"/", "/.git/")
	return found && f.isRepository(path.Join(".", repo))
}

func (f *Folder) isRepository(folder string) bool {
	_, is := f.state.Files[join(folder, ".git/HEAD")]
	return is
}

func (f *Folder) openFolder(folder string) (*os.File, error) {
	return os.OpenFile(f.Top+"/"+folder, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
}

func (f *Folder) list(folder string) ([]fs.DirEntry, error) {
	file, err := f.openFolder(folder)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ReadDir(-1)
}

func join(folder, name string) string {
	if folder == "." {
		return name
	}
	return folder + "/" + name
}

func parent(name string) string {
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return name[:i]
	}
	return "."
}
