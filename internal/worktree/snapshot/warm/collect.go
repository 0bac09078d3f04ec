package warm

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"taskd/internal/task"
	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
	"taskd/internal/worktree/snapshot/place"
)

// collecting is one call of Collect.
type collecting struct {
	*Folder
	ctx     context.Context
	returns []string
	inUse   bool
	batch   *snapshot.Batch
	written map[string]Written
	moved   []string
	cached  int64 // the latest write to an ignored file
}

// Collect notes what the task has written, with what its earlier attempts have. What the next fill
// would remove goes to the store, and so does what a glob of returns names. inUse says that processes
// of the task are left, which keep the folder. The store must be held.
func (f *Folder) Collect(ctx context.Context, returns []string, inUse bool) (facts task.Files, err error) {
	c := collecting{Folder: f, ctx: ctx, returns: returns, inUse: inUse, batch: f.store.Batch(), written: map[string]Written{}}
	defer c.batch.Discard()
	facts.Folder = f.Top
	if f.holder.Attempt > 1 {
		earlier, _ := List(f.store, f.holder.Task, nil) // there may be none
		for _, w := range earlier {
			c.written[w.Path] = w
		}
	}
	if err := f.enter(); err != nil {
		return facts, err
	}
	if err := c.walk(".", nil); err != nil {
		return facts, err
	}
	if err := f.noteCaches(c.cached); err != nil {
		return facts, err
	}
	list := slices.SortedFunc(maps.Values(c.written), func(a, b Written) int { return strings.Compare(a.Path, b.Path) })
	if err := c.keep(list, &facts); err != nil {
		return facts, err
	}
	if f.holder.Collected = true; inUse {
		return facts, f.store.Save(f.dir+"/holder", f.holder, false)
	}
	os.Remove(f.dir + "/holder")
	for _, name := range c.moved {
		// The store has the same file, which the next task must not reach.
		err = errors.Join(err, f.root.Remove(name))
		for name = parent(name); name != "." && f.root.Remove(name) == nil; {
			name = parent(name)
		}
	}
	return facts, err
}

func (c *collecting) keep(list []Written, facts *task.Files) error {
	var returned []snapshot.Entry
	for _, w := range list {
		if facts.Count, facts.Bytes = facts.Count+1, facts.Bytes+w.Size; w.Folder == "" && c.isReturned(w.Path) {
			returned = append(returned, w.Entry)
		}
	}
	for i, glob := range c.returns {
		if !slices.ContainsFunc(returned, func(e snapshot.Entry) bool { return place.Matches(glob, e.Path) }) {
			facts.Unmatched = append(facts.Unmatched, c.returns[i])
		}
	}
	var results snapshot.Hash
	var err error
	if returned != nil {
		if results, err = c.batch.AddSnapshot(returned); err != nil {
			return err
		}
	}
	if err := c.batch.Commit(); err != nil {
		return err
	}
	if len(list) == 0 {
		os.Remove(listPath(c.store, c.holder.Task)) // of a task that had this id before a restore
		return nil
	}
	saved := record{Files: list}
	if returned != nil {
		saved.Results = results.String()
	}
	if err := c.store.Save(listPath(c.store, c.holder.Task), saved, true); err != nil {
		return err
	}
	facts.Results = saved.Results
	return nil
}

func (c *collecting) isReturned(name string) bool {
	return place.MatchesAny(c.returns, name) && !snapshot.InGit(name)
}

func (c *collecting) walk(folder string, above *rules) error {
	file, err := c.openFolder(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	inside, err := file.ReadDir(-1)
	descriptor := int(file.Fd())
	rules := c.rulesIn(folder, inside, above)
	for i := 0; i < len(inside) && err == nil; i++ {
		name := join(folder, inside[i].Name())
		stamp, statErr := worktree.LstatAt(descriptor, inside[i].Name())
		brought, isBrought := c.state.Files[name]
		switch {
		case statErr != nil:
			err = statErr
		case isBrought && brought.Stamp == stamp || stamp.Mode&fs.ModeIrregular != 0 || inside[i].Name() == ".git" && c.isRepository(folder):
		case stamp.Mode.IsDir():
			err = errors.Join(c.unlock(name, stamp), c.walk(name, rules.into(name)))
		case isBrought || !rules.ignore(name, false):
			err = c.add(name, stamp, !c.inUse)
		case stamp.Changed < c.holder.Began:
		default:
			err = c.addIgnored(name, stamp)
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = nil // a process that is left has removed it
		}
	}
	return errors.Join(err, c.ctx.Err())
}

// addIgnored lets a returned file leave the folder. It is a result, from which no later task is to go on.
func (c *collecting) addIgnored(name string, stamp worktree.Stamp) error {
	if c.cached = max(c.cached, stamp.Changed); c.isReturned(name) || !stamp.Mode.IsRegular() {
		return c.add(name, stamp, c.isReturned(name) && !c.inUse)
	}
	c.written[name] = Written{Entry: entryOf(name, stamp), Folder: c.Top, Stamp: stamp}
	return nil
}

func entryOf(name string, stamp worktree.Stamp) snapshot.Entry {
	return snapshot.Entry{Path: name, Mode: stamp.Mode, Size: stamp.Size}
}

// add puts a file into the store, if it may move then without a copy.
func (c *collecting) add(name string, stamp worktree.Stamp, mayMove bool) (err error) {
	e, path := entryOf(name, stamp), filepath.Join(c.Top, name)
	if e.IsLink() {
		var target string
		if target, err = os.Readlink(path); err == nil {
			target = snapshot.KeptInside(target, name, c.Top)
			e.Size = int64(len(target))
			e.Hash, err = c.batch.AddBytes([]byte(target))
		}
	} else {
		if stamp.Mode&0o400 == 0 {
			_ = os.Chmod(path, stamp.Mode|0o400) // the open tells of it
		}
		e.Hash, err = addFile(c.ctx, c.batch, path, stamp.Size, mayMove)
	}
	if err != nil {
		return err
	}
	if c.written[name] = (Written{Entry: e}); mayMove {
		c.moved = append(c.moved, name)
	}
	return nil
}

func addFile(ctx context.Context, batch *snapshot.Batch, path string, size int64, mayMove bool) (snapshot.Hash, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return snapshot.Hash{}, err
	}
	defer file.Close()
	// A file with another name can still be written through that.
	if info, err := file.Stat(); mayMove && err == nil && info.Sys().(*syscall.Stat_t).Nlink == 1 {
		return batch.Link(ctx, file)
	}
	return batch.Add(ctx, file, size)
}
