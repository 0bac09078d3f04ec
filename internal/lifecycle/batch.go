package lifecycle

import (
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// storeOfSpec is store for the tasks of a submit.
func (m *recipe) storeOfSpec(s *ledger.Step, first int64, from int, environment []byte) (stored int, err error) {
	spec, r := m.Spec, storage.Record{Due: m.Due}
	r.Remote.V = m.Remote
	if err := s.Prepare(&r, m.Edges, environment); err != nil {
		return 0, err
	}
	r.CreatedAt = m.CreatedAt
	if spec.IsBatch() {
		r.Batch, r.Template = first, first
	}
	// Each edge is a row too.
	stored = min(spec.Count(), from+max(storage.SliceSize/(1+len(m.Edges)), 1))
	r.ID, r.Definition, r.Key = first+int64(from), spec.DefinitionAt(from), spec.Key
	if from == 0 {
		r.RequestID = spec.RequestID
	}
	if err = s.Add(&r, m.Edges); err == nil && stored > from+1 {
		err = s.InsertAfter(r.ID, spec.DefinitionsBetween(from+1, stored))
	}
	for i := from + 1; i < stored && err == nil; i++ {
		err = s.AddEdges(first+int64(i), m.Edges)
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

func mayGrow(spec *task.Spec) bool {
	return spec.Count() > storage.SliceSize || spec.Count() > 1 && len(spec.After)+len(spec.AfterAny) > 0
}

func packSpec(spec task.Spec) ([]byte, error) {
	spec.Environment = task.Environment{}
	return pack(recipe{Spec: &spec, Snapshot: spec.Snapshot})
}
