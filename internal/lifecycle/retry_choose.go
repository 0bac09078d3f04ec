package lifecycle

import (
	"maps"
	"slices"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// choose finds the tasks that run again, their order, and what each then waits for.
func (t *retry) choose(store *storage.Store, selection task.Selection) error {
	canRun := slices.DeleteFunc(task.FinalStates(), func(s task.State) bool { return s == task.Imported })
	selected, err := store.Select(selection, storage.Reading{Batches: selection.Narrows(), Current: true, States: canRun})
	if err != nil {
		return err
	}
	ids, broughtBack := selected.IDs, map[int64]bool{}
	if t.Dependants {
		if broughtBack, err = findSkipped(store, ids); err != nil {
			return err
		}
		ids = storage.Union(ids, slices.Collect(maps.Keys(broughtBack)))
	}
	if err := t.findEdges(store, ids, broughtBack); err != nil {
		return err
	}
	t.order(ids)
	return nil
}

// findSkipped collects all that was skipped because of these tasks or their earlier
// runs, directly or not, and has not been retried since.
func findSkipped(store *storage.Store, ids []int64) (map[int64]bool, error) {
	found, seen := map[int64]bool{}, map[int64]bool{}
	for pending := slices.Clone(ids); len(pending) > 0; pending = pending[1:] {
		skipped, err := store.SkippedAfter(pending[0], seen)
		if err != nil {
			return nil, err
		}
		for _, id := range skipped {
			if !found[id] {
				found[id], pending = true, append(pending, id)
			}
		}
	}
	return found, nil
}

// findEdges wires each task to the others that run again with it, in whichever run it
// waited for them. One that is brought back also keeps waiting for the rest, each in its latest run.
func (t *retry) findEdges(store *storage.Store, ids []int64, broughtBack map[int64]bool) error {
	t.Edges, t.Like, t.Places = map[int64][]storage.Edge{}, map[int64]int64{}, map[int64]int{}
	type sharers struct {
		needs       int64
		broughtBack bool
	}
	firsts := map[sharers]int64{}
	runsAgain := func(id int64) bool {
		_, found := slices.BinarySearch(ids, id)
		return found
	}
	dependants, err := store.WithDependencies(ids)
	if err != nil {
		return err
	}
	return store.Each(dependants, func(old *storage.Record) error {
		key := sharers{old.SharesNeeds, broughtBack[old.ID]}
		if first := firsts[key]; first != 0 {
			if t.Edges[first] != nil {
				t.Like[first], t.Like[old.ID], t.Places[first] = first, first, unplaced
			}
			return nil
		} else if old.SharesNeeds != 0 {
			firsts[key] = old.ID
		}
		before, err := store.Dependencies(old)
		for i := 0; i < len(before) && err == nil; i++ {
			edge := before[i]
			if !runsAgain(edge.Needed) {
				edge.Needed, err = store.LatestRun(edge.Needed)
			}
			if runsAgain(edge.Needed) {
				t.Places[edge.Needed] = unplaced
			}
			if runsAgain(edge.Needed) || edge.Needed != 0 && broughtBack[old.ID] {
				t.Edges[old.ID] = append(t.Edges[old.ID], edge)
			}
		}
		return err
	})
}

const unplaced = -1

// order keeps that of the ids, except that a task goes before those that
// wait for it. An earlier retry may have given it a higher id than theirs.
func (t *retry) order(ids []int64) {
	var place func(id int64)
	place = func(id int64) {
		at, isNeeded := t.Places[id]
		if isNeeded && at != unplaced {
			return
		} else if isNeeded {
			t.Places[id] = 0 // so that it is placed once
			defer func() { t.Places[id] = len(t.Old) - 1 }()
		}
		if first, shares := t.Like[id]; shares {
			place(first)
		}
		for _, edge := range t.Edges[id] {
			if _, runsAgain := t.Places[edge.Needed]; runsAgain {
				place(edge.Needed)
			}
		}
		t.Old = append(t.Old, id)
	}
	for _, id := range ids {
		place(id)
	}
}
