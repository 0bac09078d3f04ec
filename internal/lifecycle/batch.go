package lifecycle

import (
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// storeOfSpec is store for the tasks of a submit.
func (m *recipe) storeOfSpec(s *ledger.Step, first int64, from int, environment []byte) (stored int, err error) {
	spec := m.Spec
	r := storage.Record{ID: first + int64(from), Definition: spec.DefinitionAt(from), Key: spec.Key, Due: m.Due, CreatedAt: m.CreatedAt}
	if r.Remote.V = m.Remote; spec.IsBatch() {
		r.Batch, r.Template = first, first
	}
	if spec.Count() > 1 && len(m.Edges) > 0 {
		r.SharesNeeds = first
	}
	if from == 0 {
		r.RequestID = spec.RequestID
	}
	stored = min(spec.Count(), from+storage.SliceSize)
	if err = s.Add(&r, func() []storage.Edge { return m.Edges }, environment); err == nil && stored > from+1 {
		err = s.InsertAfter(r.ID, spec.DefinitionsBetween(from+1, stored))
	}
	if err != nil {
		return 0, err
	}
	s.Touch(first + int64(from))
	// The ids of the whole batch are taken before those of the hooks.
	if stored < spec.Count() {
		err = s.SkipIDs(first + int64(spec.Count()) - 1)
	}
	for r.ID = first + int64(from); r.State == task.Skipped && r.ID < first+int64(stored) && err == nil; r.ID++ {
		err = s.AddHook(&r)
	}
	return stored, err
}

func packSpec(spec task.Spec) ([]byte, error) {
	spec.Environment = task.Environment{}
	return pack(recipe{Spec: &spec, Snapshot: spec.Snapshot})
}
