package ledger

import (
	"cmp"
	"slices"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// Add stores a new task that starts after what the edges need, and gives it its state. If one of
// those has already ended badly, it is skipped from the start. With r.SharesNeeds set, only the
// first such task's edges are asked for.
func (s *Step) Add(r *storage.Record, edges func() []storage.Edge, environment []byte) (err error) {
	if err := s.CheckMemory(&r.Definition); err != nil {
		return err
	}
	needs, err := s.addNeeds(r, edges)
	if err != nil {
		return err
	}
	if r.State, r.Needs, r.Blockers = task.Queued, needs.Needs, needs.Blockers; r.SharesNeeds != 0 {
		r.Blockers = min(r.Blockers, 1)
	}
	if needs.Skipped.V.Code != "" {
		r.State, r.Reason, r.EndedAt, r.Due = task.Skipped, needs.Skipped, s.Now, storage.Due{}
	} else if r.Environment, err = s.StoreEnvironment(environment); err != nil {
		return err
	}
	return s.Insert(r)
}

func (s *Step) addNeeds(r *storage.Record, findEdges func() []storage.Edge) (needs storage.SharedNeeds, err error) {
	if r.SharesNeeds != 0 {
		var found bool
		if needs, found, err = s.SharedNeeds(r.SharesNeeds); found || err != nil {
			return needs, err
		}
	}
	edges := findEdges()
	needs = storage.SharedNeeds{ID: r.SharesNeeds, Needs: len(edges)}
	err = s.Each(storage.NeededBy(edges), func(needed *storage.Record) error {
		i, _ := slices.BinarySearchFunc(edges, needed.ID, func(e storage.Edge, id int64) int { return cmp.Compare(e.Needed, id) })
		if !needed.State.Final() {
			needs.Blockers++
		} else if !satisfies(needed, edges[i]) {
			needs.Skipped.V = skipReason(needed)
		}
		return nil
	})
	switch {
	case err != nil:
		return needs, err
	case r.SharesNeeds != 0:
		return needs, s.AddSharedNeeds(needs, edges)
	}
	return needs, s.AddEdges(r.ID, edges)
}
