package lifecycle

import (
	"context"
	"math"
	"slices"
	"strconv"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// Groups returns the groups by name.
func (e *Engine) Groups() ([]task.Group, error) {
	groups, err := e.store.Groups()
	return slices.DeleteFunc(groups, func(g task.Group) bool { return g.Name == "" }), err
}

// SetGroup makes a group or changes its limit. Tasks that run past a lower limit go on.
func (e *Engine) SetGroup(name string, parallel int) (task.Group, error) {
	if err := task.CheckGroupName(name); err != nil {
		return task.Group{}, err
	}
	if _, err := task.ParseInt("parallel", strconv.Itoa(parallel), 1, task.MaxParallel); err != nil {
		return task.Group{}, err
	}
	err := e.do(func(s *step) error {
		group, err := s.Group(name)
		if err != nil && !task.NotFound.Is(err) {
			return err
		}
		return s.SaveGroup(task.Group{Name: name, Parallel: parallel, Paused: group.Paused})
	})
	if err != nil {
		return task.Group{}, err
	}
	return e.store.Group(name)
}

// RemoveGroup removes a group that has no unfinished task.
func (e *Engine) RemoveGroup(name string) (group task.Group, err error) {
	err = e.do(func(s *step) (err error) {
		if group, err = s.Group(name); err != nil {
			return err
		}
		_, unfinished, err := s.IDs(storage.Filter{Group: name, States: task.Unfinished}, 1)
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
	from, reason := task.Paused, ""
	if paused {
		from, reason = task.Running, pausedWithGroup
	}
	var pending pauses
	err := e.do(func(s *step) error {
		if err := s.requireGroup(name); err != nil {
			return err
		}
		group, err := s.Group(name)
		if err != nil {
			return err
		}
		ids, _, err := s.IDs(storage.Filter{Group: name, States: []task.State{from}}, math.MaxInt32)
		if err != nil {
			return err
		}
		records, err := s.Records(ids)
		for i := 0; i < len(records) && err == nil; i++ {
			if paused || records[i].Reason == pausedWithGroup {
				err = s.setPaused(&records[i], paused, reason, &pending)
			}
		}
		if group.Paused = paused; err != nil {
			return err
		}
		return s.SaveGroup(group)
	})
	if pending.await(ctx); err != nil {
		return task.Group{}, err
	}
	return e.store.Group(name)
}
