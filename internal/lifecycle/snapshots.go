package lifecycle

import (
	"fmt"
	"slices"

	"taskd/internal/lifecycle/trees"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// A retry can replace what so many runs before it have returned.
const mostEarlierRuns = 8

// newSnapshots are those that a retry takes, by folder and sent paths. Like origins, they are taken outside the loop.
type newSnapshots struct {
	wanted   map[string]*task.Spec
	releases map[string]func() // of those that have been looked for
}

func (n *newSnapshots) complete() error {
	if len(n.releases) < len(n.wanted) {
		return errOriginsMissing
	}
	return nil
}

func (n *newSnapshots) fill(t *trees.Trees) error {
	for key, spec := range n.wanted {
		if n.releases[key] != nil {
			continue
		}
		release, err := t.Pin(spec)
		if err != nil {
			return err
		}
		n.releases[key] = release
	}
	return nil
}

func (n *newSnapshots) release() {
	for _, release := range n.releases {
		release()
	}
}

// setSnapshot gives the new task the old one's tree, or one as it is now. Either has the old one's inputs.
func (t *retry) setSnapshot(old, r *storage.Record) error {
	before, err := t.SnapshotOf(old)
	switch {
	case err != nil:
		return err
	case t.Snapshot || before == nil && r.Elsewhere() && !old.Elsewhere():
		return t.setNewSnapshot(before, r)
	case before == nil:
		return nil
	}
	same := *before
	if old.Returned() {
		same.Earlier = slices.Concat(same.Earlier[max(len(same.Earlier)+1-mostEarlierRuns, 0):], []string{old.Facts.V.Files.Results})
	}
	r.Snapshot = &same
	return nil
}

func (t *retry) setNewSnapshot(before *task.Snapshot, r *storage.Record) error {
	if before != nil && before.Owner != "" {
		return task.Errorf(task.Conflict, "the work tree of that task is on another machine; retry it there")
	}
	key := fmt.Sprintf("%q %q", r.Cwd, r.Send)
	spec := t.snapshots.wanted[key]
	if spec == nil {
		spec = &task.Spec{TakeSnapshot: t.Snapshot}
		spec.On, spec.Cwd, spec.Send, t.snapshots.wanted[key] = r.On, r.Cwd, r.Send, spec
	}
	if r.Snapshot = spec.Snapshot; r.Snapshot != nil && before != nil {
		r.Snapshot = new(*r.Snapshot)
		for _, input := range before.Inputs {
			r.Snapshot.Inputs = append(r.Snapshot.Inputs, task.Results{ID: input.ID})
		}
	}
	return nil
}
