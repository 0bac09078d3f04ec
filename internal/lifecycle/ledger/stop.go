package ledger

import (
	"slices"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// noteFailure stops a batch that has reached its max_fails.
func (s *Step) noteFailure(r *storage.Record) error {
	if r.MaxFails == 0 || r.Batch == 0 || !slices.Contains([]task.State{task.Failed, task.TimedOut, task.Lost}, r.State) {
		return nil
	}
	failures, err := s.CountFailures(r.Batch, r.MaxFails)
	if err != nil || failures < r.MaxFails {
		return err
	}
	s.ledger.loop.stopped[r.Batch] = 0
	return s.SetStopping(r.Batch, true)
}

// stopBatches skips a slice of the queued tasks of each stopped batch. It returns the
// groups in which more are left, and must not start.
func (s *Step) stopBatches() (groups []string, err error) {
	stopped := s.ledger.loop.stopped
	if len(stopped) == 0 {
		return nil, nil
	}
	batches, err := s.Stopping()
	if len(batches) == 0 && err == nil {
		s.Then(func() { clear(stopped) })
	}
	for i := 0; i < len(batches) && err == nil; i++ {
		var more []string
		more, err = s.stopBatch(batches[i])
		groups = append(groups, more...)
	}
	return groups, err
}

func (s *Step) stopBatch(batch int64) (groups []string, err error) {
	stopped := s.ledger.loop.stopped
	ids, err := s.QueuedInBatch(batch, stopped[batch], storage.SliceSize)
	if err != nil {
		return nil, err
	}
	if len(ids) > 0 {
		if groups, err = s.skip(ids); err != nil {
			return nil, err
		}
		s.Then(func() { stopped[batch] = ids[len(ids)-1] })
	}
	growing, err := s.GrowingBatches()
	switch {
	case err != nil:
		return nil, err
	case len(ids) == storage.SliceSize:
		s.wakeWithin(0)
		return groups, nil
	case len(growing) > 0: // more of it may be on the way, also from a retry
		return nil, nil
	}
	return nil, s.SetStopping(batch, false)
}

// skip returns the groups of the tasks, which are of one batch.
func (s *Step) skip(ids []int64) (groups []string, err error) {
	first, err := s.Get(ids[0])
	if err != nil {
		return nil, err
	}
	if groups, err = s.GroupsOf(ids); err != nil {
		return nil, err
	}
	reason := task.Reason{Code: task.TooManyFailures, Limit: first.MaxFails}
	return groups, s.EndUnstarted(ids, task.Skipped, reason, func(r *storage.Record) error {
		if r.Phase != task.Offered {
			return nil
		}
		r.Remote.V.Skipped = &reason
		return s.Save(r)
	})
}
