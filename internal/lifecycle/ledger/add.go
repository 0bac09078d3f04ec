package ledger

import (
	"cmp"
	"slices"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// Prepare gives a new task its state. If a task that it needs has already ended
// badly, it is skipped from the start.
func (s *Step) Prepare(r *storage.Record, edges []storage.Edge, environment []byte) error {
	r.State, r.CreatedAt, r.Needs = task.Queued, s.Now, len(edges)
	err := s.Each(storage.NeededBy(edges), func(needed *storage.Record) error {
		i, _ := slices.BinarySearchFunc(edges, needed.ID, func(e storage.Edge, id int64) int { return cmp.Compare(e.Needed, id) })
		if !needed.State.Final() {
			r.Blockers++
		} else if !satisfies(needed, edges[i]) {
			r.State, r.Reason.V, r.EndedAt, r.Due = task.Skipped, skipReason(needed), s.Now, storage.Due{}
		}
		return nil
	})
	if err == nil && r.State == task.Queued {
		r.Environment, err = s.StoreEnvironment(environment)
	}
	return err
}

// Add stores a prepared task.
func (s *Step) Add(r *storage.Record, edges []storage.Edge) error {
	if err := s.CheckMemory(&r.Definition); err != nil {
		return err
	}
	if err := s.Insert(r); err != nil {
		return err
	}
	return s.AddEdges(r.ID, edges)
}
