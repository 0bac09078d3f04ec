package lifecycle

import (
	"cmp"
	"context"
	"slices"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Groups returns the groups by name.
func (e *Engine) Groups() ([]task.Group, error) {
	groups, err := e.store.Groups()
	for i := 0; i < len(groups) && err == nil; i++ {
		var elsewhere int
		elsewhere, err = e.store.AtWorkers(groups[i].Name)
		groups[i].Running += elsewhere
	}
	return slices.DeleteFunc(groups, func(g task.Group) bool { return g.Name == "" || g.Name == task.HookGroup }), err
}

// SetGroup makes a group or changes it. Tasks that run past a lower limit, or in a
// slot that is taken away, go on.
func (e *Engine) SetGroup(name string, change task.GroupChange) (task.Group, error) {
	if err := task.CheckGroupName(name); err != nil {
		return task.Group{}, err
	}
	var lowered bool
	err := e.ledger.Do(func(s *ledger.Step) error {
		before, err := s.Group(name)
		if err != nil && !task.NotFound.Is(err) {
			return err
		}
		before.Name = name
		group, err := change.Apply(before)
		if err != nil {
			return err
		}
		lowered = !group.Automatic && (before.Automatic || group.Parallel < before.Parallel)
		return s.SaveGroup(group)
	})
	if err == nil && lowered {
		err = e.reoffer(name)
	}
	if err != nil {
		return task.Group{}, err
	}
	return e.store.Group(name)
}

// reoffer takes a group's offers back from the hub, so that only those go out again that its limit allows.
func (e *Engine) reoffer(group string) error {
	ids, err := e.store.AtTheHub(group)
	if err != nil {
		return err
	}
	defer e.Sharing.AwaitOffers(ids)
	_, err = e.changeEach(ids, func(s *ledger.Step, r *storage.Record) (bool, error) {
		if r.Phase != task.Offered {
			return false, nil
		}
		return true, sharing.Reoffer(s, r)
	})
	return err
}

// RemoveGroup removes a group that has no unfinished task.
func (e *Engine) RemoveGroup(name string) (group task.Group, err error) {
	e.store.Whole.Pass() // the tasks that are yet to be stored may be in it
	err = e.ledger.Do(func(s *ledger.Step) (err error) {
		if group, err = s.Group(name); err != nil {
			return err
		}
		_, unfinished, err := s.IDs(storage.InGroup(name, task.Unfinished...), 1)
		if err != nil {
			return err
		}
		if unfinished > 0 {
			return task.Errorf(task.Conflict, "group %q still has unfinished tasks (%d); wait for them or kill them first", name, unfinished)
		}
		return s.DeleteGroup(name)
	})
	return group, err
}

// SetGroupPaused stops or continues a group's running tasks, and its queue with
// them. A task that was paused on its own stays so.
func (e *Engine) SetGroupPaused(ctx context.Context, name string, paused bool) (task.Group, error) {
	from, reason := task.Paused, task.Reason{}
	if paused {
		from, reason.Code = task.Running, task.PausedWithGroup
	}
	var pending pauses
	err := e.ledger.Do(func(s *ledger.Step) error {
		if err := requireGroup(s, name); err != nil {
			return err
		}
		group, err := s.Group(name)
		if err != nil {
			return err
		}
		ids, err := s.Matching(storage.InGroup(name, from))
		if err != nil {
			return err
		}
		group.Paused = paused
		s.Share(sharing.AllShared)
		if err := s.SaveGroup(group); err != nil {
			return err
		}
		return s.Each(ids, func(r *storage.Record) error {
			if !paused && r.Reason.V.Code != task.PausedWithGroup {
				return nil
			}
			return s.SetPaused(r, paused, reason, pending.add)
		})
	})
	if err := cmp.Or(err, pending.await(ctx)); err != nil {
		return task.Group{}, err
	}
	return e.store.Group(name)
}
