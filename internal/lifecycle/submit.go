package lifecycle

import (
	"cmp"
	"encoding/json"
	"runtime"
	"slices"

	"taskd/internal/crashpoint"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Submit stores the spec's tasks, all or none, and returns the id of the first.
// The others follow it without a gap.
func (e *Engine) Submit(spec task.Spec) (first int64, err error) {
	if err := spec.Validate(); err != nil {
		return 0, err
	}
	var remote task.Remote
	if spec.On != "" {
		if remote, err = e.origin(&spec.Definition, spec.Env); err != nil {
			return 0, err
		}
		spec.Environment = travelling(spec.Environment, spec.EnvNames)
	}
	environment, err := json.Marshal(spec.Environment)
	if err != nil {
		return 0, err
	}
	err = e.commitChange(&change{priority: spec.Priority, apply: func(s *step) (err error) {
		first, err = s.repeated(&spec)
		if first == 0 && err == nil {
			first, err = s.accept(&spec, environment, remote)
		}
		return err
	}})
	crashpoint.Reach("daemon-accepted")
	return first, err
}

// repeated returns the task that an earlier submit of the same spec made, or 0.
func (s *step) repeated(spec *task.Spec) (int64, error) {
	if spec.RequestID != "" {
		r, found, err := s.FromRequest(spec.RequestID)
		if found || err != nil {
			return r.ID, err
		}
	}
	if spec.Key == "" {
		return 0, nil
	}
	r, found, err := s.WithKey(spec.Key)
	for d := range spec.Definitions() {
		// The same text is the same command in whichever shell.
		same := slices.Equal(r.Argv, d.Argv) || r.Shell != "" && d.Shell != "" && r.CommandLine() == d.CommandLine()
		if found && (!same || r.Cwd != d.Cwd || r.On != d.On) {
			return 0, task.Errorf(task.Conflict, "the key %q belongs to task %d, which has another command or folder; use another key, or free it with `taskctl rm %d`", spec.Key, r.ID, r.ID)
		}
	}
	return r.ID, err
}

func (s *step) accept(spec *task.Spec, environment []byte, remote task.Remote) (first int64, err error) {
	r := storage.Record{Key: spec.Key, RequestID: spec.RequestID}
	r.Remote.V = remote
	if r.Due, err = s.dueOf(spec); err != nil {
		return 0, err
	}
	edges, err := s.edgesOf(spec)
	if err != nil {
		return 0, err
	}
	group := spec.Group
	if spec.IsBatch() {
		group = cmp.Or(group, task.BatchGroup)
	}
	if err := s.requireGroup(group); err != nil {
		return 0, err
	}
	if err := s.prepare(&r, edges, environment); err != nil {
		return 0, err
	}
	if first, err = s.newIDs(spec.Count()); err != nil {
		return 0, err
	}
	if spec.IsBatch() {
		r.Batch = first
	}
	r.ID = first
	for r.Definition = range spec.Definitions() {
		r.Group = group
		if err := checkOfferSize(&r.Definition, environment); err != nil {
			return 0, err
		}
		if err := s.add(&r, edges); err != nil {
			return 0, err
		}
		r.ID, r.RequestID = r.ID+1, ""
	}
	s.touched = append(s.touched, first)
	// Hooks come last, so that they leave no gap in the ids.
	for r.ID, r.Name = first, spec.Name; r.State == task.Skipped && r.ID < first+int64(spec.Count()) && err == nil; r.ID++ {
		err = s.addHook(&r)
	}
	return first, err
}

// prepare gives a new task its state. If a task that it needs has already ended
// badly, it is skipped from the start.
func (s *step) prepare(r *storage.Record, edges []storage.Edge, environment []byte) error {
	r.State, r.CreatedAt, r.Needs = task.Queued, s.now, len(edges)
	err := s.Each(neededBy(edges), func(needed *storage.Record) error {
		i, _ := slices.BinarySearchFunc(edges, needed.ID, func(e storage.Edge, id int64) int { return cmp.Compare(e.Needed, id) })
		if !needed.State.Final() {
			r.Blockers++
		} else if !satisfies(needed, edges[i]) {
			r.State, r.Reason.V, r.EndedAt, r.Due = task.Skipped, skipReason(needed), s.now, storage.Due{}
		}
		return nil
	})
	if err == nil && r.State == task.Queued {
		r.Environment, err = s.StoreEnvironment(environment)
	}
	return err
}

// add stores a prepared task.
func (s *step) add(r *storage.Record, edges []storage.Edge) error {
	if err := s.checkMemory(&r.Definition); err != nil {
		return err
	}
	err := s.Insert(r)
	for i := 0; i < len(edges) && err == nil; i++ {
		err = s.AddEdge(storage.Edge{Needed: edges[i].Needed, Dependant: r.ID, AnyEnd: edges[i].AnyEnd})
	}
	return err
}

// requireGroup makes the group of batches on its first use.
func (s *step) requireGroup(name string) error {
	if name == "" {
		return nil
	}
	_, err := s.Group(name)
	if name == task.BatchGroup && task.NotFound.Is(err) {
		return s.SaveGroup(task.Group{Name: name, Parallel: runtime.NumCPU(), Automatic: true})
	}
	return err
}
