package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"taskd/internal/task"
)

const (
	gitTimeout = 10 * time.Second
	// Past these, a changed file counts by its size alone.
	maxHashedFileBytes = 8 << 20
	maxHashedBytes     = 128 << 20
)

// workTree returns the top of the git work tree that holds the folder, or "". To
// look for it here spares every task outside one a process.
func workTree(folder string) string {
	folder, err := filepath.EvalSymlinks(folder)
	for ; err == nil; folder = filepath.Dir(folder) {
		// A linked work tree has a file in place of the folder.
		if _, err := os.Lstat(filepath.Join(folder, ".git", "HEAD")); err == nil || errors.Is(err, syscall.ENOTDIR) {
			return folder
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return ""
}

// readCheckout says which code a folder holds. It is nil outside a work tree, and
// has no commit if git could not tell. env has the PATH on which git is.
func readCheckout(ctx context.Context, folder string, env []string) *task.Checkout {
	top := workTree(folder)
	if top == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	status := exec.CommandContext(ctx, "/usr/bin/env", "git", "--no-optional-locks", "status",
		"--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "-z")
	status.Dir, status.Env, status.WaitDelay = top, env, time.Second
	listing, err := status.Output()
	checkout := &task.Checkout{}
	if err != nil {
		return checkout
	}
	// The path is an entry's last field. The others differ with what is staged, which is not what runs.
	fieldCounts := map[byte]int{'1': 9, 'u': 11, '?': 2}
	var changed []string
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		if commit, found := strings.CutPrefix(entry, "# branch.oid "); found {
			checkout.Commit = commit
		} else if entry != "" && fieldCounts[entry[0]] > 0 {
			fields := strings.SplitN(entry, " ", fieldCounts[entry[0]])
			changed = append(changed, fields[len(fields)-1])
		}
	}
	if len(changed) > 0 {
		checkout.Changes = hashFiles(ctx, top, slices.Compact(slices.Sorted(slices.Values(changed))), env)
	}
	return checkout
}

func hashFiles(ctx context.Context, top string, names, env []string) string {
	hash, left := sha256.New(), int64(maxHashedBytes)
	for _, name := range names {
		fmt.Fprintf(hash, "\x00%s\x00", name)
		path := filepath.Join(top, name)
		switch info, err := os.Lstat(path); {
		case err != nil:
		case info.IsDir() && workTree(path) == path: // a submodule
			fmt.Fprint(hash, readCheckout(ctx, path, env))
		case info.Mode()&os.ModeSymlink != 0:
			target, _ := os.Readlink(path)
			fmt.Fprint(hash, "link ", target)
		case info.Mode().IsRegular():
			fmt.Fprint(hash, info.Size(), info.Mode()&0o100 != 0)
			if info.Size() <= min(maxHashedFileBytes, left) {
				left -= copyFile(hash, path)
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func copyFile(to io.Writer, path string) (copied int64) {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		copied, _ = io.Copy(to, file)
	}
	return copied
}
