package lifecycle

import (
	"cmp"
	"slices"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// maxEdges bounds the tasks of a batch times their dependencies, which each of them lists, and looks at for returned files.
const maxEdges = 2_000_000

// edgesOf returns an edge from each task that the spec's tasks start after.
func edgesOf(s *ledger.Step, spec *task.Spec) (edges []storage.Edge, err error) {
	for _, kind := range []struct {
		option string
		refs   []task.Ref
		anyEnd bool
	}{{"after", spec.After, false}, {"after_any", spec.AfterAny, true}} {
		if len(kind.refs) == 0 {
			continue
		}
		selected, err := s.Select(task.Selection{Tasks: kind.refs}, storage.Reading{Batches: true})
		if err != nil {
			return nil, task.Errorf(task.AsError(err).Code, "%s: %v", kind.option, err)
		}
		for _, id := range selected.IDs {
			edges = append(edges, storage.Edge{Needed: id, AnyEnd: kind.anyEnd})
		}
	}
	edges = sortEdges(edges)
	if spec.Count()*len(edges) > maxEdges {
		return nil, task.Errorf(task.TooLarge, "%d tasks that each wait for %d others pass the limit of %d dependencies; let one task wait for them, and the batch for that one", spec.Count(), len(edges), maxEdges)
	}
	return edges, nil
}

// sortEdges orders edges by the needed task, and keeps the first of those that share one.
func sortEdges(edges []storage.Edge) []storage.Edge {
	slices.SortStableFunc(edges, func(a, b storage.Edge) int { return cmp.Compare(a.Needed, b.Needed) })
	return slices.CompactFunc(edges, func(a, b storage.Edge) bool { return a.Needed == b.Needed })
}
