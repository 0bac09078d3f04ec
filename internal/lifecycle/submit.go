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
	release, err := e.Trees.Pin(&spec)
	if err != nil {
		return 0, err
	}
	defer release()
	var remote task.Remote
	if spec.On != "" {
		// A sweep's variables are the same for all its tasks.
		placed := spec.Definition
		placed.Params = spec.DefinitionAt(0).Params
		if remote, err = e.Sharing.Origin(&placed, spec.Env); err != nil {
			return 0, err
		}
		spec.Environment = sharing.Travelling(spec.Environment, spec.EnvNames)
	}
	environment, err := json.Marshal(spec.Environment)
	if err != nil {
		return 0, err
	}
	if spec.IsBatch() {
		spec.Group = cmp.Or(spec.Group, task.BatchGroup)
	}
	if spec.On != "" {
		for d := range spec.Definitions() {
			if err := sharing.CheckOfferSize(&d, environment); err != nil {
				return 0, err
			}
		}
	}
	if len(spec.After)+len(spec.AfterAny) > 0 {
		e.store.Whole.Pass()
	}
	mayStart := spec.On == "" && spec.Delay == 0 && spec.At.IsZero()
	var packedSpec []byte
	if spec.Count() > storage.SliceSize {
		if packedSpec, err = packSpec(spec); err != nil {
			return 0, err
		}
		defer e.store.Whole.Shut()()
	}
	err = e.ledger.Commit(ledger.Change{Priority: spec.Priority, NewTasks: spec.Count(), MayStart: mayStart, Apply: func(s *ledger.Step) (err error) {
		first, err = repeated(s, &spec)
		if first == 0 && err == nil {
			first, err = accept(s, recipe{Spec: &spec, Remote: remote, CreatedAt: s.Now}, environment, packedSpec)
		}
		return err
	}})
	crashpoint.Reach("daemon-accepted")
	if err != nil || packedSpec == nil {
		return first, err
	}
	return first, e.finishGrowing(first, spec.Count())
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

func accept(s *ledger.Step, m recipe, environment, packedSpec []byte) (first int64, err error) {
	spec := m.Spec
	if m.Due, err = s.DueOf(spec); err != nil {
		return 0, err
	}
	if m.Edges, err = edgesOf(s, spec); err != nil {
		return 0, err
	}
	if err := requireGroup(s, spec.Group); err != nil {
		return 0, err
	}
	if err := checkSlots(s, spec, spec.Group); err != nil {
		return 0, err
	}
	if first, err = s.NewIDs(spec.Count()); err != nil {
		return 0, err
	}
	if spec.IsBatch() {
		if err := s.AddBatch(first, spec.DefinitionAt(0)); err != nil {
			return 0, err
		}
	}
	return first, m.begin(s, first, packedSpec, environment)
}

// checkSlots looks at the first task, since all of a batch take as many and set the same variables.
func checkSlots(s *ledger.Step, spec *task.Spec, name string) (err error) {
	var group task.Group
	if name != "" {
		if group, err = s.Group(name); err != nil {
			return err
		}
	}
	return group.CheckSlots(new(spec.DefinitionAt(0)))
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
