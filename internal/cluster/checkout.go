package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"taskd/internal/task"
	"taskd/internal/worktree"
)

const (
	gitTimeout = 10 * time.Second
	// Past these, an untracked file counts by its size alone.
	maxHashedFileBytes = 8 << 20
	maxHashedBytes     = 128 << 20
	// A file's stamp can be so much earlier than its write.
	stampLag = 10 * time.Millisecond
)

// lastTrees spare each task of a sweep the reading of git's index and commit.
var lastTrees sync.Pool

// readCheckout says which code a folder holds, for a task that runs in place. It is nil outside a
// work tree, and has no commit if git could not tell. isResult may be nil.
func readCheckout(ctx context.Context, folder string, isResult func(worktree.File) bool) *task.Checkout {
	top, err := worktree.Project(folder)
	if err != nil || !worktree.IsTop(top) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	tree, _ := lastTrees.Get().(*worktree.Tree)
	if tree == nil || tree.Top() != top {
		tree = worktree.Open(top)
	}
	defer lastTrees.Put(tree)
	listing, err := tree.List(ctx)
	if err != nil {
		return &task.Checkout{}
	}
	untracked := slices.DeleteFunc(slices.Collect(listing.All()), func(f worktree.File) bool { return f.Tracked })
	found, err := tree.Fingerprint(ctx, onlyTracked(listing))
	if err != nil {
		return &task.Checkout{}
	}
	checkout := &task.Checkout{Commit: found.Commit, Changes: hashChanges(top, found, untracked)}
	if all := len(untracked); isResult != nil {
		if untracked = slices.DeleteFunc(untracked, isResult); len(untracked) < all {
			checkout.WithResults, checkout.Changes = checkout.Changes, hashChanges(top, found, untracked)
		}
	}
	return checkout
}

func onlyTracked(l *worktree.Listing) *worktree.Listing {
	l.Files = slices.DeleteFunc(l.Files, func(f worktree.File) bool { return !f.Tracked })
	for _, f := range l.Files {
		if f.Inside != nil {
			onlyTracked(f.Inside)
		}
	}
	return l
}

func hashChanges(top string, tracked worktree.Fingerprint, untracked []worktree.File) string {
	if tracked.Clean && len(untracked) == 0 {
		return ""
	}
	hash, left := sha256.New(), int64(maxHashedBytes)
	fmt.Fprint(hash, tracked.Files)
	for _, f := range untracked {
		fmt.Fprintf(hash, "\x00%s\x00%d %t", f.Path, f.Size(), f.Mode()&0o100 != 0)
		if path := filepath.Join(top, f.Path); !f.Mode().IsRegular() {
			target, _ := os.Readlink(path)
			fmt.Fprint(hash, target)
		} else if f.Size() <= min(maxHashedFileBytes, left) {
			left -= copyFile(hash, path)
		}
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

func copyFile(to io.Writer, path string) (copied int64) {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		copied, _ = io.Copy(to, file)
	}
	return copied
}

// isResult takes an untracked file for a task's own if it was last written while a guest ran in place.
func (w *worker) isResult() func(worktree.File) bool {
	runs := sync.OnceValues(w.link.store.RunsInPlace)
	return func(f worktree.File) bool {
		spans, _ := runs() // without them it is code
		at := f.Stamp().Changed
		i, _ := slices.BinarySearchFunc(spans, at, func(span [2]int64, at int64) int { return int(min(max(span[1]-at, -1), 1)) })
		return i < len(spans) && spans[i][0]-int64(stampLag) <= at
	}
}
