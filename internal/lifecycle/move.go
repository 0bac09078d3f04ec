package lifecycle

import (
	"context"
	"strconv"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Move changes the priority or the group of tasks that have not started.
func (e *Engine) Move(ctx context.Context, selection task.Selection, to task.Move) ([]task.Task, error) {
	if to.Priority == nil && to.ToGroup == nil {
		return nil, task.Errorf(task.Invalid, "say where to move the tasks, with --priority or --to-group")
	}
	if to.Priority != nil {
		if _, err := task.ParseInt("priority", strconv.Itoa(*to.Priority), -task.MaxPriority, task.MaxPriority); err != nil {
			return nil, err
		}
	}
	var ids []int64
	err := e.ledger.Do(func(s *ledger.Step) error {
		selected, err := s.Select(selection, unfinishedOfBatches)
		if err == nil && to.ToGroup != nil {
			err = requireGroup(s, *to.ToGroup)
		}
		if err != nil {
			return err
		}
		ids = nil
		return s.Each(selected.IDs, func(r *storage.Record) error {
			switch {
			case r.Phase == task.Waiting:
				ids = append(ids, r.ID)
				return requeue(s, r, to)
			case selected.Named[r.ID] && r.Phase == task.Offered:
				return task.Errorf(task.Conflict, "task %d is already offered to the pool %s, whose tasks keep their order; pause it, move it and resume it", r.ID, r.On)
			case selected.Named[r.ID]:
				return task.Errorf(task.Conflict, "task %d is %s, and only a task that waits can be moved", r.ID, r.State)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return e.Status.Of(ctx, ids)
}

func requeue(s *ledger.Step, r *storage.Record, to task.Move) error {
	if to.Priority != nil {
		r.Priority = *to.Priority
	}
	if to.ToGroup != nil && r.HookOf == 0 {
		r.Group = *to.ToGroup
	}
	s.Touch(r.ID)
	return s.Requeue(r)
}
