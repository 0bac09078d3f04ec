package lifecycle

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Retry submits finished tasks again, all or none, and returns the new ids in the
// order of the old, but each after those it waits for. Each takes the old one's place in its batch.
func (e *Engine) Retry(selection task.Selection, rerun task.Rerun) (ids []int64, err error) {
	if err := rerun.Check(); err != nil {
		return nil, err
	}
	e.store.Whole.Pass()
	origins, snapshots := origins{}, &newSnapshots{wanted: map[string]*task.Spec{}, releases: map[string]func(){}}
	defer snapshots.release()
	apply := func(s *ledger.Step) error {
		// The selection may by now mean the tasks that the first try of this request made.
		first, repeated, err := s.FromRequest(rerun.RequestID)
		if repeated {
			ids, err = s.MadeWith(&first)
		} else if err == nil {
			ids, err = (&retry{Step: s, Rerun: rerun, replaced: map[int64]int64{}, environments: map[task.Text][]byte{}, origins: origins, snapshots: snapshots}).run(selection)
		}
		return cmp.Or(err, origins.complete(), snapshots.complete())
	}
	for err = e.ledger.Do(apply); errors.Is(err, errOriginsMissing); err = e.ledger.Do(apply) {
		if err := cmp.Or(origins.fill(e, rerun.Env), snapshots.fill(e.Trees)); err != nil {
			return nil, err
		}
	}
	return ids, err
}

// retry is one call of Retry.
type retry struct {
	*ledger.Step
	task.Rerun
	broughtBack  map[int64]bool           // skipped tasks that were not selected themselves
	replaced     map[int64]int64          // the new ids by the old
	edges        map[int64][]storage.Edge // by the old id of the dependant, to old ids
	environments map[task.Text][]byte
	origins      origins
	snapshots    *newSnapshots
}

func (t *retry) run(selection task.Selection) (made []int64, err error) {
	canRun := slices.DeleteFunc(task.FinalStates(), func(s task.State) bool { return s == task.Imported })
	selected, err := t.Select(selection, storage.Reading{Batches: selection.Narrows(), Current: true, States: canRun})
	if err != nil {
		return nil, err
	}
	if t.Dependants {
		if err := t.findSkipped(selected.IDs); err != nil {
			return nil, err
		}
	}
	ids := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(selected.IDs, maps.Keys(t.broughtBack)))))
	if err := t.findEdges(ids); err != nil {
		return nil, err
	}
	next, err := t.NewIDs(len(ids))
	if err != nil {
		return nil, err
	}
	var skipped []storage.Record
	for _, id := range t.neededFirst(ids) {
		old, err := t.Get(id)
		if err != nil {
			return nil, err
		}
		r, err := t.again(&old, next+int64(len(made)))
		if err != nil {
			return nil, err
		}
		made = append(made, r.ID)
		if r.State == task.Skipped {
			skipped = append(skipped, r)
		}
	}
	for i := 0; i < len(skipped) && err == nil; i++ {
		err = t.AddHook(&skipped[i])
	}
	t.Touch(ids...)
	return made, err
}

// findSkipped collects all that was skipped because of these tasks or their earlier
// runs, directly or not, and has not been retried since.
func (t *retry) findSkipped(ids []int64) error {
	t.broughtBack = map[int64]bool{}
	for pending := slices.Clone(ids); len(pending) > 0; pending = pending[1:] {
		skipped, err := t.SkippedAfter(pending[0])
		if err != nil {
			return err
		}
		for _, id := range skipped {
			if !t.broughtBack[id] {
				t.broughtBack[id], pending = true, append(pending, id)
			}
		}
	}
	return nil
}

// again stores a task like old under a new id.
func (t *retry) again(old *storage.Record, id int64) (r storage.Record, err error) {
	r = storage.Record{ID: id, Definition: old.Definition, Batch: old.Batch, HookOf: old.HookOf, RequestID: t.RequestID}
	t.RequestID = ""
	r.Timeout, r.Memory = cmp.Or(t.Timeout, r.Timeout), cmp.Or(t.Memory, r.Memory)
	r.AddEnvNames(t.EnvNames...)
	if (t.ToPool != "" || t.ToMachine != "") && r.HookOf == 0 {
		r.On, r.Machine = cmp.Or(t.ToPool, r.On), t.ToMachine
	}
	if err := cmp.Or(t.check(old, &r), t.setSnapshot(old, &r)); err != nil {
		return r, err
	}
	edges := t.edges[old.ID]
	for i := range edges {
		edges[i].Needed = cmp.Or(t.replaced[edges[i].Needed], edges[i].Needed)
	}
	edges = sortEdges(edges)
	if t.environments[r.Cwd] == nil {
		environment := t.Environment
		environment.Env = task.SetVariable(slices.Clone(environment.Env), "PWD", string(r.Cwd))
		if t.environments[r.Cwd], err = json.Marshal(environment); err != nil {
			return r, err
		}
	}
	environment := t.environments[r.Cwd]
	if r.Elsewhere() {
		if environment, err = t.forWorker(&r); err != nil {
			return r, err
		}
	}
	if err := t.Prepare(&r, edges, environment); err != nil {
		return r, err
	}
	if err := t.Add(&r, edges); err != nil {
		return r, err
	}
	t.replaced[old.ID] = id
	return r, t.MarkRetried(old.ID, id)
}

func (t *retry) check(old, r *storage.Record) error {
	// The caller's own value may be quite another, such as that of production.
	missing := slices.DeleteFunc(slices.Clone(old.EnvNames), func(name string) bool { return slices.Contains(t.EnvNames, name) && t.Has(name) })
	switch {
	case !old.State.Final():
		return task.Errorf(task.Conflict, "task %d is still %s; wait for it or kill it first", old.ID, old.State)
	case old.State == task.Imported:
		return task.Errorf(task.Conflict, "task %d is imported output, so there is nothing to run again", old.ID)
	case len(missing) > 0:
		return task.Errorf(task.Conflict, "task %d was given %s with --env, and values are not kept; add --env %s=VALUE, or --env %s for the value in your shell",
			old.ID, strings.Join(missing, ", "), strings.Join(missing, "=VALUE --env "), missing[0])
	case r.Machine != "" && !r.Elsewhere():
		return task.Errorf(task.Invalid, "task %d ran here, and --machine picks a worker within a pool; name the pool with --on", old.ID)
	case old.HookOf != 0:
		return nil
	}
	if err := cmp.Or(r.CheckFolder(), requireGroup(t.Step, r.Group)); err != nil || len(t.EnvNames) == 0 && r.Slots == nil {
		return err
	}
	return checkSlots(t.Step, &task.Spec{Definition: r.Definition}, r.Group)
}

// findEdges wires each task to the others that run again with it, in whichever run it
// waited for them. One that is brought back also keeps waiting for the rest, each in its latest run.
func (t *retry) findEdges(ids []int64) error {
	t.edges = map[int64][]storage.Edge{}
	runsAgain := func(id int64) bool {
		_, found := slices.BinarySearch(ids, id)
		return found
	}
	return t.Each(ids, func(old *storage.Record) error {
		before, err := t.Dependencies(old)
		for i := 0; i < len(before) && err == nil; i++ {
			edge := before[i]
			if !runsAgain(edge.Needed) {
				edge.Needed, err = t.LatestRun(edge.Needed)
			}
			if runsAgain(edge.Needed) || edge.Needed != 0 && t.broughtBack[old.ID] {
				t.edges[old.ID] = append(t.edges[old.ID], edge)
			}
		}
		return err
	})
}

// neededFirst keeps the order of the ids, except that a task goes before those that
// wait for it. An earlier retry may have given it a higher id than theirs.
func (t *retry) neededFirst(ids []int64) (ordered []int64) {
	pending := make(map[int64]bool, len(ids))
	for _, id := range ids {
		pending[id] = true
	}
	var place func(id int64)
	place = func(id int64) {
		if !pending[id] {
			return
		}
		pending[id] = false
		for _, edge := range t.edges[id] {
			place(edge.Needed)
		}
		ordered = append(ordered, id)
	}
	for _, id := range ids {
		place(id)
	}
	return ordered
}
