// Package take makes snapshots of work trees. It writes only to a store.
package take

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"taskd/internal/task"
	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
)

// A file that changes while it is read is read so many times.
const mostReads = 5

// A Project is a work tree, or a folder outside git. It remembers what it has read, so that the next
// snapshot costs little more than a stat of each file. It is for one goroutine at a time.
type Project struct {
	top   string
	store snapshot.Store
	tree  *worktree.Tree
	repos map[string]*repository // by their top
	known known
}

// known holds while its snapshot is in the store.
type known struct {
	Snapshot snapshot.Hash
	Files    map[string]knownFile
}

type knownFile struct {
	Stamp  worktree.Stamp
	Hash   snapshot.Hash
	Object string // as git would name it, if that was asked
}

// Open returns the project that starts at top, which has no link in it.
func Open(store snapshot.Store, top string) *Project {
	p := &Project{top: top, store: store, tree: worktree.Open(top), repos: map[string]*repository{}}
	if snapshot.Load(p.knownPath(), &p.known) != nil {
		p.known = known{}
	}
	return p
}

func (p *Project) knownPath() string { return p.store.Path("stamps", snapshot.Key(p.top)) }

// Close spares the next Open the reading of every file.
func (p *Project) Close() {
	if p.store.Has(p.known.Snapshot) {
		_ = p.store.Save(p.knownPath(), p.known, false) // it only saves time
	}
}

// Request says what a snapshot holds beside the files of git's work tree.
type Request struct {
	Folder  string   // in the project, and without links
	Send    []string // from Folder
	Without string   // a folder that never travels
}

// Take needs the store held.
func (p *Project) Take(ctx context.Context, q Request) (taken task.Snapshot, contents task.Contents, err error) {
	if !p.store.Has(p.known.Snapshot) {
		p.known = known{}
		clear(p.repos)
	}
	dir, _ := filepath.Rel(p.top, q.Folder)
	taken.Top, taken.Dir = task.Text(p.top), task.Text(dir)
	if taken.At, err = p.store.Now(); err != nil {
		return taken, contents, err
	}
	c := choice{top: p.top, without: q.Without}
	var listing *worktree.Listing
	if worktree.IsTop(p.top) {
		if listing, err = p.tree.List(ctx); err != nil {
			return taken, contents, task.Errorf(task.Invalid, "the work tree cannot be listed: %v", err)
		}
		taken.Commit, c.files = listing.Commit, make([]source, 0, len(listing.Files))
		c.addListing(listing, "", true)
	}
	if err := c.addSent(q); err != nil {
		return taken, contents, err
	}
	if contents, err = c.finish(); err != nil {
		return taken, contents, err
	}
	id, err := p.keep(ctx, &c)
	if err != nil {
		return taken, contents, err
	}
	edited := slices.ContainsFunc(c.files, func(f source) bool { return f.stamp.Mode.IsRegular() && !f.Unedited })
	if listing != nil && !edited && contents.HeldBack.Count+len(q.Send) == 0 {
		found, _ := p.tree.Fingerprint(ctx, listing) // without one it is not known to be clean
		taken.Clean = found.Clean
	}
	taken.ID = id.String()
	p.store.Pin(snapshot.Key(p.top), id)
	return taken, contents, nil
}

func (p *Project) keep(ctx context.Context, c *choice) (id snapshot.Hash, err error) {
	batch := p.store.Batch()
	defer batch.Discard()
	entries, read := make([]snapshot.Entry, 0, len(c.files)), make(map[string]knownFile, len(c.files))
	links := links{batch: batch, objects: map[string]bool{}}
	// A failure leaves nothing known of a repository, since its objects are not committed.
	repos := p.repos
	p.repos = map[string]*repository{}
	for i := range c.files {
		f := &c.files[i]
		if f.stamp.Mode&fs.ModeSymlink != 0 {
			if entries, err = links.add(entries, f, c); err != nil {
				return id, explainRead(c.pathOf(f), err)
			}
			continue
		}
		now, settled := p.known.Files[f.Path]
		if !f.stamp.Mode.IsDir() && (now.Stamp != f.stamp || f.needsObject() && now.Object == "") {
			if now, settled, err = f.read(ctx, batch, c.pathOf(f)); errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return id, explainRead(c.pathOf(f), err)
			}
		}
		if !f.stamp.Mode.IsDir() {
			if f.Hash, f.Unedited = now.Hash, f.Unedited || f.Object != "" && f.Object == now.Object; settled {
				read[f.Path] = now
			}
		}
		entries = append(entries, f.entry())
	}
	for prefix, listing := range c.repos {
		repos[listing.Top] = cmp.Or(repos[listing.Top], &repository{})
		if entries, err = repos[listing.Top].addTo(ctx, entries, batch, listing, prefix); err != nil {
			return id, err
		}
	}
	if id, err = batch.AddSnapshot(entries); err == nil {
		err = batch.Commit()
	}
	if err != nil {
		return id, err
	}
	for _, listing := range c.repos {
		p.repos[listing.Top] = repos[listing.Top]
	}
	p.known = known{id, read}
	return id, nil
}

var errRestless = errors.New("it keeps changing")

// needsObject says that only its content tells whether the file is as git has it. So a snapshot
// keeps its id when a file is written again as it was.
func (f *source) needsObject() bool { return f.Object != "" && !f.Unedited }

// read reports whether the stamp stands for what it has read.
func (f *source) read(ctx context.Context, batch *snapshot.Batch, path string) (got knownFile, settled bool, err error) {
	for try := 1; ; try++ {
		settled = f.stamp.Settled()
		if got, err = f.add(ctx, batch, path); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return got, false, err
		}
		now, statErr := worktree.Lstat(path)
		switch {
		case statErr != nil || err == nil && now == f.stamp:
			return got, settled, statErr
		case try < mostReads && now.Mode.Type() == f.stamp.Mode.Type():
			f.stamp, f.Unedited = now, false
		case err == nil && now.Inode == f.stamp.Inode && now.Size > f.stamp.Size:
			return got, false, nil // a log that grows
		default:
			return got, false, errRestless
		}
	}
}

// add neither follows a link nor waits for a pipe that has taken the file's place.
func (f *source) add(ctx context.Context, batch *snapshot.Batch, path string) (got knownFile, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return got, err
	}
	defer file.Close()
	content, object := io.Reader(file), blobHash(f.Object, f.stamp.Size)
	if f.needsObject() {
		content = io.TeeReader(content, object)
	}
	got.Stamp = f.stamp
	if got.Hash, err = batch.Add(ctx, content, f.stamp.Size); f.needsObject() {
		got.Object = hex.EncodeToString(object.Sum(nil))
	}
	return got, err
}

func explainRead(path string, err error) error {
	if snapshot.IsFull(err) || errors.Is(err, context.Canceled) {
		return err
	}
	if cause, is := errors.AsType[*fs.PathError](err); is && cause.Path == path {
		err = cause.Err
	}
	return task.Errorf(task.Invalid, "%q cannot be read for the snapshot: %v; make it readable, or have git ignore it", path, err)
}
