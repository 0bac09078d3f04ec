package take

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
)

// A repository gives a snapshot the least .git with which git and the tools that call it
// work: the present commit and its trees, as a shallow clone without blobs. The index is
// written where the snapshot runs.
type repository struct {
	commit   string
	objects  []snapshot.Entry // with paths from .git
	excludes []string         // the files with the user's own rules of what is ignored
}

// Looking for renames would read blobs.
const gitConfig = "[status]\n\trenames = false\n[diff]\n\trenames = false\n[gc]\n\tauto = 0\n[core]\n\tbare = false\n"

func (r *repository) addTo(ctx context.Context, entries []snapshot.Entry, batch *snapshot.Batch, l *worktree.Listing, prefix string) ([]snapshot.Entry, error) {
	if r.excludes == nil {
		r.excludes = findExcludes(ctx, l.Top)
	}
	if r.commit != l.Commit {
		if err := r.readObjects(ctx, batch, l); err != nil {
			return nil, err
		}
	}
	texts := map[string]string{"HEAD": "ref: refs/heads/main\n", "config": gitConfig, "info/exclude": r.readExcludes()}
	if l.Commit != "" {
		texts["HEAD"], texts["shallow"] = l.Commit+"\n", l.Commit+"\n"
	}
	object := l.Commit
	for i := 0; object == "" && i < len(l.Files); i++ {
		object, _ = l.Files[i].Staged()
	}
	if len(object) == 2*sha256.Size {
		texts["config"] += "\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
	}
	prefix += ".git/"
	for name, text := range texts {
		hash, err := batch.AddBytes([]byte(text))
		if err != nil {
			return nil, err
		}
		entries = append(entries, snapshot.Entry{Path: prefix + name, Mode: 0o644, Size: int64(len(text)), Hash: hash})
	}
	for _, e := range append([]snapshot.Entry{{Path: "refs", Mode: fs.ModeDir | 0o755}, {Path: "objects", Mode: fs.ModeDir | 0o755}}, r.objects...) {
		e.Path = prefix + e.Path
		entries = append(entries, e)
	}
	return entries, nil
}

// findExcludes does not ask the repository's config, which could name any file to be sent.
func findExcludes(ctx context.Context, top string) []string {
	global, _ := worktree.Git(ctx, top, nil, "config", "--global", "--includes", "--path", "core.excludesFile")
	global = cmp.Or(strings.TrimSpace(global), filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), os.Getenv("HOME")+"/.config"), "git/ignore"))
	global, _ = filepath.EvalSymlinks(global)
	own, _ := worktree.Git(ctx, top, nil, "rev-parse", "--git-path", "info/exclude")
	if own = strings.TrimSpace(own); !filepath.IsAbs(own) {
		own = filepath.Join(top, own)
	}
	return []string{global, own}
}

func (r *repository) readExcludes() (rules string) {
	for _, name := range r.excludes {
		if stamp, err := worktree.Lstat(name); err == nil && stamp.Mode.IsRegular() && stamp.Size < 1<<20 {
			text, _ := os.ReadFile(name) // git too does without one that it cannot read
			rules += string(text) + "\n"
		}
	}
	return rules
}

// readObjects leaves out what a partial clone lacks.
func (r *repository) readObjects(ctx context.Context, batch *snapshot.Batch, l *worktree.Listing) error {
	if r.commit, r.objects = l.Commit, nil; l.Commit == "" {
		return nil
	}
	names, seen := []string{l.Commit, l.Commit + "^{tree}"}, map[string]bool{}
	folders, _ := worktree.Git(ctx, l.Top, nil, "ls-tree", "-r", "-d", "-z", l.Commit)
	for record := range strings.SplitSeq(folders, "\x00") { // MODE TYPE OBJECT\tPATH
		if fields := strings.Fields(record); len(fields) > 2 && fields[1] == "tree" && !seen[fields[2]] {
			names, seen[fields[2]] = append(names, fields[2]), true
		}
	}
	out, _ := worktree.Git(ctx, l.Top, names, "cat-file", "--batch", "--buffer")
	var loose looseObjects
	for out != "" {
		var head, name, kind string
		var size int
		head, out, _ = strings.Cut(out, "\n")
		if _, err := fmt.Sscan(head, &name, &kind, &size); err != nil || size >= len(out) {
			continue
		}
		e, err := loose.add(batch, name, kind, out[:size])
		if err != nil {
			return err
		}
		r.objects = append(r.objects, e)
		out = out[size+1:]
	}
	return ctx.Err()
}
