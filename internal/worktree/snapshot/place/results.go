package place

import (
	"context"
	"slices"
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
	versions := slices.Concat([]string{d.Snapshot.ID}, d.Snapshot.Earlier)
	for _, input := range d.Snapshot.Inputs {
		versions = append(versions, input.ID)
	}
	for i, version := range versions {
		known, _ := store.Entries(version) // without them, more is put beside
		for _, e := range known {
			if _, returned := had[e.Path]; returned {
				had[e.Path], to.InSnapshot[e.Path] = append(had[e.Path], e), to.InSnapshot[e.Path] || i == 0
			}
		}
	}
	placed, err := Files(ctx, store, entries, to)
	if err == nil {
		placed.At = time.Now().UnixNano()
	}
	return placed, err
}
