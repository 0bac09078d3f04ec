package lifecycle

import (
	"cmp"
	"encoding/json"
	"runtime"
	"slices"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/sharing"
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
		if remote, err = e.Sharing.Origin(&spec.Definition, spec.Env); err != nil {
			return 0, err
		}
		spec.Environment = sharing.Travelling(spec.Environment, spec.EnvNames)
	}
	environment, err := json.Marshal(spec.Environment)
	if err != nil {
		return 0, err
	}
	err = e.ledger.Commit(ledger.Change{Priority: spec.Priority, NewTasks: spec.Count(), Apply: func(s *ledger.Step) (err error) {
		first, err = repeated(s, &spec)
		if first == 0 && err == nil {
			first, err = accept(s, &spec, environment, remote)
		}
		return err
	}})
	crashpoint.Reach("daemon-accepted")
	return first, err
}

// repeated returns the task that an earlier submit of the same spec made, or 0.
func repeated(s *ledger.Step, spec *task.Spec) (int64, error) {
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

func accept(s *ledger.Step, spec *task.Spec, environment []byte, remote task.Remote) (first int64, err error) {
	r := storage.Record{Key: spec.Key, RequestID: spec.RequestID}
	r.Remote.V = remote
	if r.Due, err = s.DueOf(spec); err != nil {
		return 0, err
	}
	edges, err := edgesOf(s, spec)
	if err != nil {
		return 0, err
	}
	group := spec.Group
	if spec.IsBatch() {
		group = cmp.Or(group, task.BatchGroup)
	}
	if err := requireGroup(s, group); err != nil {
		return 0, err
	}
	if err := s.Prepare(&r, edges, environment); err != nil {
		return 0, err
	}
	if first, err = s.NewIDs(spec.Count()); err != nil {
		return 0, err
	}
	if spec.IsBatch() {
		r.Batch = first
	}
	r.ID = first
	for r.Definition = range spec.Definitions() {
		r.Group = group
		if err := sharing.CheckOfferSize(&r.Definition, environment); err != nil {
			return 0, err
		}
		if err := s.Add(&r, edges); err != nil {
			return 0, err
		}
		r.ID, r.RequestID = r.ID+1, ""
	}
	s.Touch(first)
	// Hooks come last, so that they leave no gap in the ids.
	for r.ID, r.Name = first, spec.Name; r.State == task.Skipped && r.ID < first+int64(spec.Count()) && err == nil; r.ID++ {
		err = s.AddHook(&r)
	}
	return first, err
}

// requireGroup makes the group of batches on its first use.
func requireGroup(s *ledger.Step, name string) error {
	if name == "" {
		return nil
	}
	_, err := s.Group(name)
	if name == task.BatchGroup && task.NotFound.Is(err) {
		return s.SaveGroup(task.Group{Name: name, Parallel: runtime.NumCPU(), Automatic: true})
	}
	return err
}
