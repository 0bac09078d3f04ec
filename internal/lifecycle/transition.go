package lifecycle

import (
	"taskd/internal/storage"
	"taskd/internal/task"
)

// save stores a task and has its watchers woken.
func (s *step) save(r *storage.Record) error {
	s.touched = append(s.touched, r.ID)
	if r.UID != "" {
		s.shared = append(s.shared, r.UID)
	}
	return s.Update(r)
}

// move is the only place where a stored task changes its state.
func (s *step) move(r *storage.Record, next task.State, reason task.Reason) error {
	if r.State != next && !r.State.CanBecome(next) {
		return task.Errorf(task.Internal, "task %d cannot go from %s to %s", r.ID, r.State, next)
	}
	r.State, r.Reason.V = next, reason
	return s.save(r)
}

// releaseEnvironment marks the task's environment for erasure. The mark may
// outlive a rollback, since an environment in use is never erased.
func (s *step) releaseEnvironment(r *storage.Record) {
	if r.Environment != 0 {
		s.engine.loop.eraser.released[r.Environment] = true
		r.Environment = 0
	}
}

// end gives a task its final state, and passes that on to all that wait for it.
func (s *step) end(r *storage.Record, state task.State, reason task.Reason, at int64) error {
	s.then(s.engine.sweeper.taskEnded)
	if err := s.close(r, state, reason, at); err != nil {
		return err
	}
	for ended := []*storage.Record{r}; len(ended) > 0; ended = ended[1:] {
		skipped, err := s.tellDependants(ended[0])
		if err != nil {
			return err
		}
		ended = append(ended, skipped...)
	}
	return nil
}

func (s *step) close(r *storage.Record, state task.State, reason task.Reason, at int64) error {
	s.releaseEnvironment(r)
	r.Keeper, r.Process, r.Due, r.EndedAt = "", "", storage.Due{}, at
	if err := s.move(r, state, reason); err != nil {
		return err
	}
	return s.addHook(r)
}

func (s *step) tellDependants(needed *storage.Record) (skipped []*storage.Record, err error) {
	edges, err := s.Dependants(needed.ID)
	for i := 0; i < len(edges) && err == nil; i++ {
		var r storage.Record
		r, err = s.Get(edges[i].Dependant)
		switch {
		case err != nil || r.State.Final():
		case satisfies(needed, edges[i]):
			r.Blockers--
			err = s.save(&r)
		default:
			err = s.close(&r, task.Skipped, skipReason(needed), s.now)
			skipped = append(skipped, &r)
		}
	}
	return skipped, err
}

// satisfies reports whether a task that has ended lets the edge's dependant start.
func satisfies(needed *storage.Record, edge storage.Edge) bool {
	return edge.AnyEnd || needed.State == task.Succeeded || needed.State == task.Imported
}

func skipReason(needed *storage.Record) task.Reason {
	return task.Reason{Code: task.DependencyFailed, Task: needed.ID, State: needed.State}
}
