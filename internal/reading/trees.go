package reading

import (
	"context"
	"errors"
	"sync"
	"time"

	"taskd/internal/history"
	"taskd/internal/worktree"
)

const (
	// What is known of a tree is forgotten this long after its last run, or when there are too many.
	treeLifetime, mostTrees = 10 * time.Minute, 8
	// A tree that is larger or slower than this is left alone for a treeLifetime.
	mostFiles, lookTimeout = 100_000, 10 * time.Second
)

// trees are the work trees in which tests have run of late.
type trees struct {
	mu    sync.Mutex // guards byTop, and is not held during a look
	byTop map[string]*tree
}

type tree struct {
	expiry *time.Timer

	mu       sync.Mutex     // guards the rest
	files    *worktree.Tree // nil while it is left alone
	lookedAt time.Time
	listing  *worktree.Listing // nil if that look failed
	found    worktree.Fingerprint
}

// during says which files a run had. It is empty unless they stayed as they were from its start until now.
func (ts *trees) during(ctx context.Context, top string, p plan) history.Tree {
	if !worktree.IsTop(top) {
		return history.Tree{}
	}
	t := ts.get(top)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files == nil && time.Since(t.lookedAt) > treeLifetime {
		t.files = worktree.Open(top)
	}
	// The tasks of a sweep that have ended by then share a look.
	if t.files != nil && (!t.lookedAt.After(time.Unix(0, p.EndedAt)) || t.lookedAt.After(time.Now())) {
		t.look(ctx)
	}
	changedSince := (*worktree.Listing).ChangedSince
	// A client's sandbox makes and removes mount points in the project for each command.
	if p.Wrapped && !p.line.Ran("rm", "mv", "unlink", "find", "git") {
		changedSince = (*worktree.Listing).KnownChangedSince
	}
	if t.listing == nil || changedSince(t.listing, p.Started) {
		return history.Tree{}
	}
	return history.Tree(t.found)
}

func (t *tree) look(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	t.lookedAt, t.listing = time.Now(), nil
	listing, err := t.files.List(ctx)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) || err == nil && len(listing.Files) > mostFiles {
		t.files = nil
		return
	}
	if err == nil {
		t.found, err = t.files.Fingerprint(ctx, listing)
	}
	if err == nil {
		t.listing = listing
	}
}

func (ts *trees) get(top string) *tree {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if t := ts.byTop[top]; t != nil {
		t.expiry.Reset(treeLifetime)
		return t
	}
	if ts.byTop == nil || len(ts.byTop) == mostTrees {
		ts.byTop = map[string]*tree{}
	}
	ts.byTop[top] = &tree{expiry: time.AfterFunc(treeLifetime, func() {
		ts.mu.Lock()
		defer ts.mu.Unlock()
		delete(ts.byTop, top)
	})}
	return ts.byTop[top]
}
