// Package trees is the daemon's part in snapshots: it takes them at a submit, finds the files that
// tasks wrote, and removes what no task needs. Keepers run them, and package transfer moves them.
package trees

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
	"taskd/internal/worktree/snapshot/place"
	"taskd/internal/worktree/snapshot/take"
)

const (
	// What is known of a project leaves the memory this long after its last snapshot.
	projectLifetime = 10 * time.Minute
	// The contents of so many snapshots wait for the answers to their submits.
	recentContents = 64
)

// Options set up Trees.
type Options struct {
	Home      home.Home
	Store     *storage.Store
	Retention func() time.Duration
	Log       *slog.Logger
}

// Trees are the snapshots of one home.
type Trees struct {
	Options
	// Workers is set before the first request.
	Workers Workers

	ctx     context.Context
	stop    context.CancelFunc
	sweeper sweeper

	mu       sync.Mutex // guards the fields below, and is not held while a snapshot is taken
	projects map[string]*project
	recent   []described
}

type project struct {
	expiry *time.Timer

	mu    sync.Mutex // guards files
	files *take.Project
}

type described struct {
	id       string
	contents task.Contents
}

// Open reads nothing yet.
func Open(options Options) *Trees {
	t := &Trees{Options: options, projects: map[string]*project{}}
	t.ctx, t.stop = context.WithCancel(context.Background())
	if _, err := os.Stat(t.Home.Trees()); err == nil {
		t.sweepWithin(firstSweep)
	}
	return t
}

// Close ends what is under way.
func (t *Trees) Close() {
	t.stop()
	t.sweeper.running.Lock()
	defer t.sweeper.running.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range t.projects {
		p.close()
	}
}

// Of returns the store of a submitter, or with "" this machine's own.
func (t *Trees) Of(owner string) snapshot.Store { return snapshot.Store(t.Home.TreesOf(owner)) }

// Pin gives the spec its snapshot, if it is to have one. The caller releases it once the tasks are stored.
func (t *Trees) Pin(spec *task.Spec) (release func(), err error) {
	release = func() {}
	if spec.InPlace || spec.On == "" && !spec.WantsSnapshot() {
		return release, nil
	}
	folder, err := filepath.EvalSymlinks(string(spec.Cwd))
	if err != nil && spec.WantsSnapshot() {
		return release, task.Errorf(task.Invalid, "there can be no snapshot of the working folder: %v", err)
	}
	top, _ := worktree.Project(folder)
	switch inGit := err == nil && worktree.IsTop(top); {
	case !inGit && !spec.WantsSnapshot():
		return release, nil
	case !inGit && len(spec.Send) == 0:
		return release, task.Errorf(task.Invalid, "%s is not in a git work tree, so a snapshot of it holds only what --send names; add `--send .` for all of it", folder)
	}
	dir, _ := filepath.Rel(top, folder)
	if err := cmp.Or(task.CheckReturn(dir, spec.Return), place.CheckReturn(top, dir, spec.Return)); err != nil {
		return release, err
	}
	hold, err := t.Of("").Hold()
	if err != nil {
		return release, snapshot.Explain(err, t.Home.Dir)
	}
	ownFolder, _ := filepath.EvalSymlinks(t.Home.Dir)
	taken, contents, err := t.project(top).take(t, top, take.Request{Folder: folder, Send: task.Convert[string](spec.Send), Without: ownFolder})
	t.Used()
	if err != nil {
		hold.Close()
		if t.ctx.Err() != nil {
			err = task.Errorf(task.Unavailable, "the daemon is stopping")
		}
		return release, snapshot.Explain(err, t.Home.Dir)
	}
	spec.Snapshot = &taken
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recent = append(t.recent[max(len(t.recent)-recentContents, 0):], described{taken.ID, contents})
	return func() { hold.Close() }, nil
}

// Describe adds its contents to a snapshot that has just been taken.
func (t *Trees) Describe(shown *task.ShownSnapshot) *task.ShownSnapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, d := range slices.Backward(t.recent) {
		if shown != nil && d.id == shown.ID {
			shown.Contents = &d.contents
			break
		}
	}
	return shown
}

func (t *Trees) project(top string) *project {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.projects[top] == nil {
		p := &project{}
		p.expiry, t.projects[top] = time.AfterFunc(projectLifetime, p.close), p
	}
	t.projects[top].expiry.Reset(projectLifetime)
	return t.projects[top]
}

func (p *project) take(t *Trees, top string, q take.Request) (task.Snapshot, task.Contents, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.files == nil {
		p.files = take.Open(t.Of(""), top)
	}
	return p.files.Take(t.ctx, q)
}

func (p *project) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.files != nil {
		p.files.Close()
		p.files = nil
	}
}
