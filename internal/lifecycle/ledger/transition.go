package ledger

import (
	"taskd/internal/storage"
	"taskd/internal/task"
)

// change is the only place where a task's phase or state changes.
func change(r *storage.Record, phase task.Phase, state task.State) error {
	from, to := task.Standing{Phase: r.Phase, State: r.State}, task.Standing{Phase: phase, State: state}
	if !from.CanBecome(to) {
		return task.Errorf(task.Internal, "task %d cannot go from %v to %v", r.ID, from, to)
	}
	r.Phase, r.State = phase, state
	return nil
}

// Save stores a task and has its watchers woken.
func (s *Step) Save(r *storage.Record) error {
	s.Touch(r.ID)
	if r.UID != "" {
		s.Share(r.UID)
	}
	return s.Update(r)
}

// Move changes a task's phase or state, and stores it. End is for a final one.
func (s *Step) Move(r *storage.Record, phase task.Phase, state task.State, reason task.Reason) error {
	if err := change(r, phase, state); err != nil {
		return err
	}
	r.Reason.V = reason
	return s.Save(r)
}

// ReleaseEnvironment marks the task's environment for erasure. The mark may
// outlive a rollback, since an environment in use is never erased.
func (s *Step) ReleaseEnvironment(r *storage.Record) {
	if r.Environment != 0 {
		s.ledger.loop.eraser.released[r.Environment] = true
		r.Environment = 0
	}
}

// End gives a task its final state, and passes that on to all that wait for it.
func (s *Step) End(r *storage.Record, state task.State, reason task.Reason, at int64) error {
	s.changed.Ended = true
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

func (s *Step) close(r *storage.Record, state task.State, reason task.Reason, at int64) error {
	s.ReleaseEnvironment(r)
	r.Keeper, r.Process, r.Due, r.EndedAt = "", "", storage.Due{}, at
	if err := s.Move(r, task.Ended, state, reason); err != nil {
		return err
	}
	if err := s.noteFailure(r); err != nil {
		return err
	}
	return s.AddHook(r)
}

func (s *Step) tellDependants(needed *storage.Record) (skipped []*storage.Record, err error) {
	edges, err := s.Dependants(needed.ID)
	for i := 0; i < len(edges) && err == nil; i++ {
		if edges[i].Shared() != 0 {
			err = s.tellSharing(needed, edges[i])
			continue
		}
		var r storage.Record
		r, err = s.Get(edges[i].Dependant)
		switch {
		case err != nil || r.State.Final():
		case satisfies(needed, edges[i]):
			r.Blockers--
			err = s.Save(&r)
		default:
			err = s.close(&r, task.Skipped, skipReason(needed), s.Now)
			skipped = append(skipped, &r)
		}
	}
	return skipped, err
}

// tellSharing looks at the tasks that share the edge only once: when they may start, or are skipped.
func (s *Step) tellSharing(needed *storage.Record, edge storage.Edge) error {
	needs, _, err := s.SharedNeeds(edge.Shared())
	if err != nil || needs.Skipped.V.Code != "" {
		return err
	}
	if needs.Blockers--; !satisfies(needed, edge) {
		needs.Skipped.V = skipReason(needed)
	}
	switch err := s.SaveSharedNeeds(needs); {
	case err != nil:
		return err
	case needs.Skipped.V.Code != "":
		ids, err := s.Blocked(needs.ID)
		if err != nil {
			return err
		}
		return s.EndUnstarted(ids, task.Skipped, needs.Skipped.V, nil) // none that is blocked is offered
	case needs.Blockers == 0:
		return s.Unblock(needs.ID)
	}
	return nil
}

// satisfies reports whether a task that has ended lets the edge's dependant start.
func satisfies(needed *storage.Record, edge storage.Edge) bool {
	return edge.AnyEnd || needed.State == task.Succeeded || needed.State == task.Imported
}

func skipReason(needed *storage.Record) task.Reason {
	return task.Reason{Code: task.DependencyFailed, Task: needed.ID, State: needed.State}
}
