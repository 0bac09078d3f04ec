package lifecycle

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// A retry can replace what so many runs before it have returned.
const mostEarlierRuns = 8

// Retry submits finished tasks again, all or none, and returns the new ids in the
// order of the old, but each after those it waits for. Each takes the old one's place in its batch.
func (e *Engine) Retry(selection task.Selection, rerun task.Rerun) (ids []int64, err error) {
	if err := rerun.Check(); err != nil {
		return nil, err
	}
	e.retrying.Lock()
	defer e.retrying.Unlock()
	e.store.Whole.Pass()
	// The selection may by now mean the tasks that the first try of this request made.
	if first, repeated, err := e.store.FromRequest(rerun.RequestID); repeated {
		return e.store.MadeWith(&first)
	} else if err != nil {
		return nil, err
	}
	t := &retry{Rerun: rerun}
	if err := t.choose(e.store, selection); err != nil || len(t.Old) == 0 {
		return nil, err
	}
	checks := newRetryChecks(e, t)
	defer checks.release()
	if err := e.store.Each(slices.Sorted(slices.Values(t.Old)), checks.check); err != nil {
		return nil, err
	}
	first, err := e.acceptRetry(t)
	for i := 0; i < len(t.Old) && err == nil; i++ {
		ids = append(ids, first+int64(i))
	}
	return ids, err
}

// retry is what the tasks of one call of Retry are made from.
type retry struct {
	task.Rerun
	Old       []int64                   `json:"old"`       // in the order of the new tasks
	Edges     map[int64][]storage.Edge  `json:"edges"`     // by the old id of the dependant, to old ids
	Like      map[int64]int64           `json:"like"`      // of those that share their needs: the first of them, which alone is in Edges
	Places    map[int64]int             `json:"places"`    // in Old, of those that an edge or Like leads to
	Origins   map[string]task.Remote    `json:"origins"`   // by originKey
	Snapshots map[string]*task.Snapshot `json:"snapshots"` // the new ones, by snapshotKey; nil outside git
}

func (e *Engine) acceptRetry(t *retry) (first int64, err error) {
	environment, err := json.Marshal(t.Environment)
	if err != nil {
		return 0, err
	}
	t.Environment = task.Environment{} // it is stored apart, where it can be erased
	var packed []byte
	if len(t.Old) > storage.ChunkSize {
		if packed, err = pack(recipe{Retry: t}); err != nil {
			return 0, err
		}
		defer e.store.Whole.Shut()()
	}
	err = e.ledger.Commit(ledger.Change{Priority: ledger.AnyPriority, NewTasks: len(t.Old), Apply: func(s *ledger.Step) (err error) {
		if first, err = s.NewIDs(len(t.Old)); err != nil {
			return err
		}
		return recipe{Retry: t, CreatedAt: s.Now}.begin(s, first, packed, environment)
	}})
	if err != nil || packed == nil {
		return first, err
	}
	return first, e.finishGrowing(first, len(t.Old))
}

// store adds a slice of the tasks from the one with this number on, and returns how many are then stored.
func (t *retry) store(s *ledger.Step, first int64, from int, createdAt int64, storedEnvironment []byte) (stored int, err error) {
	var caller task.Environment
	if err := json.Unmarshal(storedEnvironment, &caller); err != nil {
		return 0, err
	}
	stored = min(len(t.Old), from+storage.ChunkSize)
	records, err := s.Records(t.Old[from:stored])
	environments, groups := map[string][]byte{}, map[string]bool{task.HookGroup: true}
	var skipped []storage.Record
	for i := from; i < stored && err == nil; i++ {
		at, found := slices.BinarySearchFunc(records, t.Old[i], func(r storage.Record, id int64) int { return cmp.Compare(id, r.ID) })
		if !found && from == 0 {
			return 0, storage.NoTask(t.Old[i])
		} else if !found { // it was removed to make room on a full disk
			continue
		}
		old := &records[at]
		r := storage.Record{ID: first + int64(i), Definition: t.definitionOf(old), Batch: old.Batch, HookOf: old.HookOf, CreatedAt: createdAt}
		if i == 0 {
			r.RequestID = t.RequestID
		}
		if !groups[r.Group] {
			if groups[r.Group], err = true, requireGroup(s, r.Group); err != nil {
				return 0, err
			}
		}
		place := r.On + "\x00" + string(r.Cwd)
		if environments[place] == nil {
			if environments[place], err = t.environmentOf(&r.Definition, caller); err != nil {
				return 0, err
			}
		}
		if err = t.add(s, old, &r, first, environments[place]); r.State == task.Skipped {
			skipped = append(skipped, r)
		}
	}
	if err == nil { // the ids of all are taken before those of the hooks
		err = s.SkipIDs(first + int64(len(t.Old)) - 1)
	}
	for i := 0; i < len(skipped) && err == nil; i++ {
		err = s.AddHook(&skipped[i])
	}
	s.Touch(t.Old[from:stored]...)
	return stored, err
}

func (t *retry) add(s *ledger.Step, old, r *storage.Record, first int64, environment []byte) error {
	before, err := s.SnapshotOf(old)
	if err != nil {
		return err
	}
	if r.Snapshot = t.snapshotOf(old, &r.Definition, before); r.Elsewhere() {
		r.Remote.V = t.Origins[originKey(&r.Definition)]
	}
	if reflect.DeepEqual(r.Definition, old.Definition) {
		r.Template = old.Template
	}
	holder := old.ID
	if like, shares := t.Like[old.ID]; shares {
		holder, r.SharesNeeds = like, first+int64(t.Places[like])
	}
	edges := func() []storage.Edge {
		edges := slices.Clone(t.Edges[holder])
		for i := range edges {
			if place, runsAgain := t.Places[edges[i].Needed]; runsAgain {
				edges[i].Needed = first + int64(place)
			}
		}
		return sortEdges(edges)
	}
	if err := s.Add(r, edges, environment); err != nil {
		return err
	}
	return s.MarkRetried(old, r.ID)
}

// definitionOf is that of the task which takes old's place, but for its snapshot.
func (t *retry) definitionOf(old *storage.Record) task.Definition {
	d := old.Definition
	d.Timeout, d.Memory, d.EnvNames = cmp.Or(t.Timeout, d.Timeout), cmp.Or(t.Memory, d.Memory), slices.Clone(d.EnvNames)
	d.AddEnvNames(t.EnvNames...)
	if (t.ToPool != "" || t.ToMachine != "") && old.HookOf == 0 {
		d.On, d.Machine = cmp.Or(t.ToPool, d.On), t.ToMachine
	}
	return d
}

func (t *retry) environmentOf(d *task.Definition, caller task.Environment) ([]byte, error) {
	if d.On != "" {
		return json.Marshal(sharing.Travelling(caller, t.EnvNames))
	}
	caller.Env = task.SetVariable(slices.Clone(caller.Env), "PWD", string(d.Cwd))
	return json.Marshal(caller)
}

// takesSnapshot reports whether the new task gets the tree as it is now. before is the old one's.
func (t *retry) takesSnapshot(old *storage.Record, d *task.Definition, before *task.Snapshot) bool {
	return t.Snapshot || before == nil && d.On != "" && !old.Elsewhere()
}

// snapshotOf is the old task's tree, or a new one. Either has the old one's inputs.
func (t *retry) snapshotOf(old *storage.Record, d *task.Definition, before *task.Snapshot) *task.Snapshot {
	if t.takesSnapshot(old, d, before) {
		taken := t.Snapshots[snapshotKey(d)]
		if taken != nil && before != nil {
			taken = new(*taken)
			for _, input := range before.Inputs {
				taken.Inputs = append(slices.Clip(taken.Inputs), task.Results{ID: input.ID})
			}
		}
		return taken
	}
	if before == nil || !old.Returned() {
		return before
	}
	same := *before
	same.Earlier = slices.Concat(same.Earlier[max(len(same.Earlier)+1-mostEarlierRuns, 0):], []string{old.Facts.V.Files.Results})
	return &same
}
