package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// schedule claims every task that may start. It runs in each step, so a submit
// shares its commit with its claim, and an exit with the next one.
func (s *step) schedule() error {
	if s.engine.closing.Load() {
		return nil
	}
	nextRetry, err := s.ReleaseDelays(s.now)
	if err != nil {
		return err
	}
	s.wakeBy(nextRetry)
	ready, err := s.runnable()
	if err != nil || len(ready) == 0 {
		return err
	}
	to, err := s.engine.currentKeeper()
	if err != nil {
		s.trouble = fmt.Errorf("cannot start a keeper: %w", err)
		return nil
	}
	environments := map[int64][]byte{}
	for i := range ready {
		r := &ready[i]
		if environments[r.Environment] == nil {
			if environments[r.Environment], err = s.Environment(r.Environment); err != nil {
				return err
			}
		}
		if err := s.claim(r, to, environments[r.Environment]); err != nil {
			return err
		}
	}
	crashpoint.Reach("daemon-claiming")
	return nil
}

// runnable returns the tasks for which there is room, in the order of their start.
func (s *step) runnable() ([]storage.Record, error) {
	groups, err := s.Groups()
	if err != nil {
		return nil, err
	}
	free := max(0, s.engine.limits.Load().MaxRunning-running(groups))
	var ready []storage.Record
	for _, group := range groups {
		if room := min(free, group.Parallel-group.Running); room > 0 && group.Queued > 0 && !group.Paused {
			more, err := s.Ready(group.Name, room)
			if err != nil {
				return nil, err
			}
			ready = append(ready, more...)
		}
	}
	slices.SortFunc(ready, func(a, b storage.Record) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.ID, b.ID))
	})
	return ready[:min(free, len(ready))], nil
}

func running(groups []task.Group) (n int) {
	for _, group := range groups {
		n += group.Running
	}
	return n
}

// claim asks the keeper only after the commit, so that no attempt starts twice.
func (s *step) claim(r *storage.Record, to connection, environment []byte) (err error) {
	start := keeper.Start{
		Argv: task.Convert[task.Text](r.Argv), Cwd: task.Text(r.Cwd), Environment: environment, Input: r.Input,
		Timeout: time.Duration(r.Timeout), Quota: s.engine.limits.Load().TaskQuota, Prior: r.Output.V,
	}
	if r.Attempt > 0 {
		if start.Prior.Marks, err = s.LineIndex(r.ID); err != nil {
			return err
		}
	}
	r.Attempt++
	r.Keeper = to.id
	s.then(func() {
		crashpoint.Reach("daemon-claimed")
		to.client.Start(keyOf(r), start)
	})
	return s.move(r, task.Running, "")
}

// unclaim takes back a claim that its keeper is known never to have received.
func (s *step) unclaim(r *storage.Record) error {
	r.Attempt--
	r.Keeper = ""
	if r.State == task.Paused && r.Reason != pausedWithGroup {
		return s.save(r)
	}
	return s.move(r, task.Queued, "")
}

func keyOf(r *storage.Record) keeper.Key { return keeper.Key{Task: r.ID, Attempt: r.Attempt} }
