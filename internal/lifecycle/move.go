package lifecycle

import (
	"context"
	"strconv"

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
	err := e.do(func(s *step) error {
		selected, err := s.Select(selection, unfinishedOfBatches)
		if err == nil && to.ToGroup != nil {
			err = s.requireGroup(*to.ToGroup)
		}
		if err != nil {
			return err
		}
		ids = nil
		return s.Each(selected.IDs, func(r *storage.Record) error {
			switch {
			case isWaiting(r):
				ids = append(ids, r.ID)
				return s.requeue(r, to)
			case selected.Named[r.ID] && r.Offered() && !atWorker(r):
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
	return e.Tasks(ctx, ids)
}

func (s *step) requeue(r *storage.Record, to task.Move) error {
	if to.Priority != nil {
		r.Priority = *to.Priority
	}
	if to.ToGroup != nil && r.HookOf == 0 {
		r.Group = *to.ToGroup
	}
	s.touched = append(s.touched, r.ID)
	return s.Requeue(r)
}
