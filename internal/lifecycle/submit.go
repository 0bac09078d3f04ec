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

// maxEdges bounds the tasks of a batch times their dependencies.
const maxEdges = 2_000_000

// Submit stores the spec's tasks, all or none, and returns the id of the first.
// The others follow it without a gap.
func (e *Engine) Submit(spec task.Spec) (first int64, err error) {
	if err := spec.Validate(); err != nil {
		return 0, err
	}
	argvs := spec.Argvs()
	if len(argvs)*len(spec.After) > maxEdges {
		return 0, task.Errorf(task.TooLarge, "%d tasks that each wait for %d others pass the limit of %d dependencies; let one task wait for them, and the batch for that one", len(argvs), len(spec.After), maxEdges)
	}
	environment, err := json.Marshal(spec.Environment)
	if err != nil {
		return 0, err
	}
	err = e.do(func(s *step) (err error) {
		if first, err = s.repeated(&spec); first == 0 && err == nil {
			first, err = s.accept(&spec, argvs, environment)
		}
		return err
	})
	crashpoint.Reach("daemon-accepted")
	return first, err
}

// repeated returns the task that an earlier submit of the same spec made, or 0.
func (s *step) repeated(spec *task.Spec) (int64, error) {
	if spec.RequestID != "" {
		if r, found, err := s.FromRequest(spec.RequestID); found || err != nil {
			return r.ID, err
		}
	}
	if spec.Key == "" {
		return 0, nil
	}
	r, found, err := s.WithKey(spec.Key)
	if found && (!slices.Equal(r.Argv, spec.Argvs()[0]) || r.Cwd != string(spec.Cwd)) {
		return 0, task.Errorf(task.Conflict, "the key %q belongs to task %d, which has another command or folder; use another key, or free it with `taskctl rm %d`", spec.Key, r.ID, r.ID)
	}
	return r.ID, err
}

func (s *step) accept(spec *task.Spec, argvs [][]string, environment []byte) (first int64, err error) {
	r := storage.Record{
		Cwd: string(spec.Cwd), Name: spec.Name, Key: spec.Key, RequestID: spec.RequestID, Group: spec.Group, Priority: spec.Priority,
		Timeout: spec.Timeout, Retries: spec.Retries, Input: spec.Input, Budget: spec.Budget, CreatedAt: s.now, State: task.Queued,
	}
	blockers, err := s.resolveDependencies(&r, spec.After)
	if err != nil {
		return 0, err
	}
	if len(spec.Commands) > 0 {
		r.Group = cmp.Or(r.Group, task.BatchGroup)
	}
	if err := s.requireGroup(r.Group); err != nil {
		return 0, err
	}
	if r.State == task.Queued {
		if r.Environment, err = s.StoreEnvironment(environment); err != nil {
			return 0, err
		}
	}
	for _, r.Argv = range argvs {
		if err := s.Insert(&r); err != nil {
			return 0, err
		}
		first, r.RequestID = cmp.Or(first, r.ID), ""
		for _, needed := range blockers {
			if err := s.AddDependency(needed, r.ID); err != nil {
				return 0, err
			}
		}
	}
	s.touched = append(s.touched, first)
	return first, nil
}

// resolveDependencies returns those that have yet to end. If one has already ended
// badly, r is skipped from the start.
func (s *step) resolveDependencies(r *storage.Record, refs []task.Ref) (blockers []int64, err error) {
	dependencies, err := findAll(s.Tx, refs)
	if err != nil {
		return nil, task.Errorf(task.AsError(err).Code, "after: %v", err)
	}
	for i := range dependencies {
		needed := &dependencies[i]
		r.After.V = append(r.After.V, needed.ID)
		if !needed.State.Final() {
			blockers = append(blockers, needed.ID)
		} else if !satisfies(needed) {
			r.State, r.Reason, r.EndedAt = task.Skipped, skipReason(needed), s.now
		}
	}
	if r.State == task.Skipped {
		return nil, nil
	}
	r.Blockers = len(blockers)
	return blockers, nil
}

// requireGroup makes the group of batches on its first use.
func (s *step) requireGroup(name string) error {
	if name == "" {
		return nil
	}
	_, err := s.Group(name)
	if name == task.BatchGroup && task.NotFound.Is(err) {
		return s.SaveGroup(task.Group{Name: name, Parallel: runtime.NumCPU()})
	}
	return err
}

// Retry submits a finished task's command again, as a new task in this environment.
func (e *Engine) Retry(ref task.Ref, environment task.Environment, requestID string) (int64, error) {
	// A name may by now mean the task that the first try of this request made.
	if r, found, err := e.store.FromRequest(requestID); found || err != nil {
		return r.ID, err
	}
	r, err := e.store.Find(ref)
	switch {
	case err != nil:
		return 0, err
	case !r.State.Final():
		return 0, task.Errorf(task.Conflict, "task %d is still %s; wait for it or kill it first", r.ID, r.State)
	case r.State == task.Imported:
		return 0, task.Errorf(task.Conflict, "task %d is imported output, so there is nothing to run again", r.ID)
	}
	environment.Env = task.SetVariable(environment.Env, "PWD", r.Cwd)
	return e.Submit(task.Spec{
		Argv: task.Convert[task.Text](r.Argv), Cwd: task.Text(r.Cwd), Environment: environment, Budget: r.Budget, Name: r.Name,
		Group: r.Group, Timeout: r.Timeout, Priority: r.Priority, Retries: r.Retries, Input: r.Input, RequestID: requestID,
	})
}
