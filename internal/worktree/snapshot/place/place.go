// Package place puts a task's files into a user's folder. It trusts nothing of their list:
// it writes only below that folder, through no link, and over nothing that the user has changed.
package place

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"taskd/internal/task"
	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
)

const unfinishedPrefix = ".taskd-unfinished-"

var besideEnding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.task-\d+(\.\d+)?$`) })

// IsOurs reports whether a file is being placed, or was put beside another.
func IsOurs(file string) bool {
	return strings.HasPrefix(path.Base(file), unfinishedPrefix) || strings.Contains(file, ".task-") && besideEnding().MatchString(file)
}

// A Target is a folder, with what may be replaced in it.
type Target struct {
	Top  string
	Task int64
	// Had has the versions of a path that the task, or an earlier run of it, has had or returned.
	Had map[string][]snapshot.Entry
	// Since is when the task's snapshot was taken. An older file that is not in it may be replaced too.
	Since int64
	// InSnapshot has the paths of which the snapshot had a version.
	InSnapshot map[string]bool
}

type placing struct {
	Target
	ctx     context.Context
	store   snapshot.Store
	root    *os.Root
	folders map[string]bool // that are real
	staged  []snapshot.Entry
	outcome task.Placed
}

// Files places entries of a store that is held. All are written before the first is
// moved to its place, and a second call after a crash does the rest.
func Files(ctx context.Context, store snapshot.Store, entries []snapshot.Entry, to Target) (task.Placed, error) {
	root, err := os.OpenRoot(to.Top)
	if err != nil {
		return task.Placed{}, err
	}
	defer root.Close()
	p := &placing{Target: to, ctx: ctx, store: store, root: root, folders: map[string]bool{".": true}}
	defer func() {
		for _, e := range p.staged {
			_ = root.Remove(p.unfinished(e.Path))
		}
	}()
	var bytes int64
	for _, e := range entries {
		bytes += e.Size
	}
	if err := snapshot.CheckRoom(to.Top, bytes); err != nil {
		return p.outcome, snapshot.Explain(err, to.Top)
	}
	var files []string
	for _, e := range entries {
		if staged, err := p.stage(e); err != nil {
			return p.outcome, snapshot.Explain(err, to.Top)
		} else if staged && !e.IsLink() {
			files = append(files, p.unfinished(e.Path))
		}
	}
	if err := snapshot.Sync(files, root.Open); err != nil {
		return p.outcome, snapshot.Explain(err, to.Top)
	}
	err = p.moveAll()
	return p.outcome, snapshot.Explain(err, to.Top)
}

func (p *placing) unfinished(name string) string {
	return path.Join(path.Dir(name), fmt.Sprintf("%s%d-%.8x", unfinishedPrefix, p.Task, sha256.Sum256([]byte(name))))
}

func (p *placing) stage(e snapshot.Entry) (staged bool, err error) {
	var target string
	if e.IsLink() {
		if target, err = p.store.Text(&e); err != nil {
			return false, err
		}
	}
	if e.Mode.IsDir() || snapshot.InGit(e.Path) || e.IsLink() && !p.staysInside(e.Path, target) {
		p.outcome.Refused.Add(e.Path)
		return false, nil
	}
	if err := p.makeFolder(path.Dir(e.Path)); err != nil {
		return false, err
	}
	name := p.unfinished(e.Path)
	_ = p.root.Remove(name) // of a try that was cut short
	p.staged = append(p.staged, e)
	if e.IsLink() {
		return true, p.root.Symlink(target, name)
	}
	file, err := p.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return false, err
	}
	return true, errors.Join(p.store.Copy(p.ctx, snapshot.WriteBehind(file), e.Hash), file.Chmod(e.Mode.Perm()|0o400), file.Close())
}

// staysInside allows ".." only at the start of a target, where no other link can change what it means.
func (p *placing) staysInside(link, target string) bool {
	rest := target
	for strings.HasPrefix(rest, "../") || strings.HasPrefix(rest, "./") {
		_, rest, _ = strings.Cut(rest, "/")
	}
	reached := path.Join(path.Dir(link), target)
	if target == "" || path.IsAbs(target) || strings.Contains(target, "\x00") || rest != ".." && slices.Contains(strings.Split(rest, "/"), "..") ||
		reached == ".." || strings.HasPrefix(reached, "../") || snapshot.InGit(reached) {
		return false
	}
	_, err := p.root.Stat(reached) // it may go on through a link of the user's
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

func (p *placing) makeFolder(name string) error {
	if p.folders[name] {
		return nil
	}
	if err := p.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	// It is as open as the one above, whatever the daemon's umask.
	above, err := p.root.Lstat(path.Dir(name))
	if err == nil {
		if err = p.root.Mkdir(name, 0o700); err == nil {
			err = p.root.Chmod(name, above.Mode()&(fs.ModePerm|fs.ModeSetgid|fs.ModeSticky))
		}
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := p.root.Lstat(name)
	if err == nil && !info.IsDir() {
		return task.Errorf(task.Conflict, "%q is a link or a file here, and nothing is written through it", name)
	}
	p.folders[name] = err == nil
	return err
}

// moveAll is for one task at a time, lest each of two finds a file unchanged.
func (p *placing) moveAll() error {
	lock, err := snapshot.Lock(p.store.Path("placing"), syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, e := range p.staged {
		name, err := p.move(e)
		if err != nil {
			return err
		}
		if p.outcome.Count++; name != e.Path {
			p.outcome.Beside.Add(name)
		}
	}
	if err := snapshot.Sync(slices.Collect(maps.Keys(p.folders)), p.root.Open); err != nil {
		return err
	}
	return snapshot.SyncFolder(p.Top)
}

// move returns the name that the file has got.
func (p *placing) move(e snapshot.Entry) (name string, err error) {
	name = e.Path
	for try := 1; ; try++ {
		stamp, err := worktree.Lstat(path.Join(p.Top, name))
		if errors.Is(err, fs.ErrNotExist) {
			// Unlike a rename, a link fails if the name has just been taken. Not every disk has links.
			if err = p.root.Link(p.unfinished(e.Path), name); err != nil && !errors.Is(err, fs.ErrExist) {
				err = p.root.Rename(p.unfinished(e.Path), name)
			}
			if !errors.Is(err, fs.ErrExist) {
				return name, err
			}
		} else if err != nil {
			return name, err
		} else if same, replaceable := p.compare(name, stamp, e); same {
			return name, nil
		} else if now, _ := worktree.Lstat(path.Join(p.Top, name)); replaceable && now == stamp {
			return name, p.root.Rename(p.unfinished(e.Path), name)
		}
		if name = fmt.Sprintf("%s.task-%d", withRoom(e.Path), p.Task); try > 1 {
			name += fmt.Sprint(".", try)
		}
	}
}

// withRoom cuts a name that an ending would make longer than a disk allows.
func withRoom(name string) string {
	const longest = 255 - 32
	folder, file := path.Split(name)
	if len(file) <= longest {
		return name
	}
	return folder + strings.ToValidUTF8(file[:longest], "")
}

// compare says whether a file here is the returned one already, and whether it may be replaced.
func (p *placing) compare(name string, stamp worktree.Stamp, e snapshot.Entry) (same, replaceable bool) {
	var hash *snapshot.Hash
	is := func(version snapshot.Entry) bool {
		if stamp.Size != version.Size || stamp.Mode.Type() != version.Mode.Type() || !version.IsLink() && (stamp.Mode^version.Mode)&0o100 != 0 {
			return false
		}
		if hash == nil {
			hash = new(p.hashOf(name, stamp))
		}
		return *hash == version.Hash
	}
	if stamp.Mode&(fs.ModeDir|fs.ModeIrregular) != 0 {
		return false, false
	} else if is(e) {
		return true, false
	} else if name != e.Path || slices.ContainsFunc(p.Had[name], is) {
		return false, name == e.Path
	}
	changed := stamp.Changed
	if changed%1e9 == 0 { // some disks keep only every other second
		changed += int64(2 * time.Second)
	}
	if p.InSnapshot[name] || changed >= p.Since || snapshot.LooksLikeCredential(name, path.Join(p.Top, name), stamp) {
		return false, false
	}
	return false, !stamp.Mode.IsRegular() || p.store.HasContent(p.hashOf(name, stamp)) || p.keepCopy(name) == nil
}

// keepCopy is for a file that the task has not seen, and that no task has returned.
func (p *placing) keepCopy(name string) error {
	kept := p.store.Path("replaced", fmt.Sprint(p.Task), name)
	from, err := p.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := os.MkdirAll(path.Dir(kept), 0o700); err != nil {
		return err
	}
	to, err := os.OpenFile(kept, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Sync(), to.Close()); err != nil {
		os.Remove(kept)
		return err
	}
	p.outcome.Kept.Add(kept)
	return nil
}

// hashOf is zero for a file that cannot be read.
func (p *placing) hashOf(name string, stamp worktree.Stamp) (hash snapshot.Hash) {
	if stamp.Mode&fs.ModeSymlink != 0 {
		target, _ := p.root.Readlink(name)
		return sha256.Sum256([]byte(target))
	}
	if file, err := p.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		defer file.Close()
		hash, _, _ = snapshot.CopyHashing(p.ctx, io.Discard, file)
	}
	return hash
}
