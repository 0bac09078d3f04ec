package place

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
)

// Matches reports whether a glob names the file, or a folder above it.
func Matches(glob, name string) bool {
	return glob == "." || doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**/*", name)
}

// MatchesAny is Matches for several globs.
func MatchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return Matches(glob, name) })
}

// CheckReturn refuses, before a task has run in vain, a glob whose folder is a link here.
func CheckReturn(top, dir string, globs []task.Text) error {
	for _, glob := range globs {
		base, _ := doublestar.SplitPattern(string(glob))
		// A link within the tree may itself be a result.
		if target, err := filepath.EvalSymlinks(path.Join(top, dir, string(glob))); err == nil && !strings.HasPrefix(target+"/", top+"/") {
			base = string(glob)
		}
		for name := path.Join(dir, base); name != "." && filepath.IsLocal(name); name = path.Dir(name) {
			if info, err := os.Lstat(path.Join(top, name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				return task.Errorf(task.Invalid, "--return %.80q: %q is a link here, and nothing is written through it; "+
					"leave --return out, and fetch the results with `taskctl files ID --to DIR`", glob, name)
			}
		}
	}
	return nil
}

// Results puts the files that a task has returned into its work tree. The snapshot of d has all its inputs.
func Results(ctx context.Context, store snapshot.Store, id int64, d *task.Definition, results string) (task.Placed, error) {
	entries, err := store.Entries(results)
	if err != nil {
		return task.Placed{}, err
	}
	globs, had := d.ReturnGlobs(), map[string][]snapshot.Entry{}
	for _, e := range entries {
		if had[e.Path] = nil; !MatchesAny(globs, e.Path) {
			return task.Placed{}, task.Errorf(task.Invalid, "the worker has sent %q, which --return does not name", e.Path)
		}
	}
	to := Target{Top: string(d.Snapshot.Top), Task: id, Had: had, Since: d.Snapshot.At, InSnapshot: map[string]bool{}}
	versions := func(id string) []snapshot.Entry {
		known, _ := store.Entries(id) // without them, more is put beside
		return slices.DeleteFunc(known, func(e snapshot.Entry) bool {
			_, returned := had[e.Path]
			return !returned
		})
	}
	overlaid := map[string]bool{}
	for _, input := range d.Snapshot.Inputs {
		for _, e := range versions(input.ID) {
			had[e.Path], overlaid[e.Path] = append(had[e.Path], e), overlaid[e.Path] || input.Late
		}
	}
	for _, e := range versions(d.Snapshot.ID) {
		// Where an input took its place, the task has not seen what may be the user's edit.
		if to.InSnapshot[e.Path] = true; !overlaid[e.Path] {
			had[e.Path] = append(had[e.Path], e)
		}
	}
	for _, earlier := range d.Snapshot.Earlier {
		for _, e := range versions(earlier) {
			had[e.Path] = append(had[e.Path], e)
		}
	}
	placed, err := Files(ctx, store, entries, to)
	if err == nil {
		placed.At = time.Now().UnixNano()
	}
	return placed, err
}
