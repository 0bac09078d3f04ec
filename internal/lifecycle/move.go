package lifecycle

import (
	"cmp"
	"strconv"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Move changes the priority or the group of tasks that have not started.
func (e *Engine) Move(selection task.Selection, to task.Move) ([]int64, error) {
	if to.Priority == nil && to.ToGroup == nil {
		return nil, task.Errorf(task.Invalid, "say where to move the tasks, with --priority or --to-group")
	}
	if to.Priority != nil {
		if _, err := task.ParseInt("priority", strconv.Itoa(*to.Priority), -task.MaxPriority, task.MaxPriority); err != nil {
			return nil, err
		}
	}
	selected, err := e.store.Select(selection, unfinishedOfBatches)
	if err == nil && to.ToGroup != nil {
		err = e.ledger.DoAside(func(s *ledger.Step) error { return requireGroup(s, *to.ToGroup) })
	}
	if err != nil {
		return nil, err
	}
	defer e.Sharing.AwaitOffers(selected.IDs)
	return e.changeEach(selected.IDs, func(s *ledger.Step, r *storage.Record) (bool, error) {
		switch {
		case r.Phase == task.Waiting:
			return true, requeue(s, r, to)
		case r.Phase == task.Offered:
			return true, cmp.Or(requeue(s, r, to), sharing.Reoffer(s, r))
		case selected.Named[r.ID]:
			return false, task.Errorf(task.Conflict, "task %d is %s, and only a task that waits can be moved", r.ID, r.State)
		}
		return false, nil
	})
}

func requeue(s *ledger.Step, r *storage.Record, to task.Move) error {
	if to.Priority != nil {
		r.Priority = *to.Priority
	}
	if to.ToGroup != nil && r.HookOf == 0 {
		r.Group = *to.ToGroup
		if err := checkSlots(s, &task.Spec{Definition: r.Definition}, r.Group); err != nil { // also that the group is still there
			return err
		}
	}
	s.Touch(r.ID)
	return s.Requeue(r)
}
