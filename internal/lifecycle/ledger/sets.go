package ledger

import (
	"slices"
	"sync"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// holds are the groups in which nothing starts for now.
type holds struct {
	mu      sync.Mutex // guards byGroup; no other lock is taken under it
	byGroup map[string]int
}

func (h *holds) add(groups []string, n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byGroup == nil {
		h.byGroup = map[string]int{}
	}
	for _, name := range groups {
		if h.byGroup[name] += n; h.byGroup[name] == 0 {
			delete(h.byGroup, name)
		}
	}
}

// apply has the planner take them for paused, and these others too.
func (h *holds) apply(groups []task.Group, others []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := range groups {
		groups[i].Paused = groups[i].Paused || h.byGroup[groups[i].Name] > 0 || slices.Contains(others, groups[i].Name)
	}
}

// InSlices changes a set of tasks, the newest slice first, with a commit for each so that other
// callers get their turn. Meanwhile nothing starts in their groups, so none slips through.
func (l *Ledger) InSlices(ids []int64, apply func(s *Step, slice []int64) error) error {
	if len(ids) > storage.SliceSize {
		groups, err := l.options.Store.GroupsOf(ids)
		if err != nil {
			return err
		}
		l.holds.add(groups, 1)
		defer l.wake.Raise()
		defer l.holds.add(groups, -1)
	}
	for end := len(ids); end > 0; end -= storage.SliceSize {
		slice := ids[max(end-storage.SliceSize, 0):end]
		if err := l.Do(func(s *Step) error { return apply(s, slice) }); err != nil {
			return err
		}
	}
	return nil
}

// EndUnstarted ends those of the tasks that wait here, and calls offered for those that the hub
// or a worker has. It goes from the newest on, so that a dependant ends in this state too.
func (s *Step) EndUnstarted(ids []int64, state task.State, reason task.Reason, offered func(*storage.Record) error) (err error) {
	if s.ledger.limits.Load().OnEnd == "" && len(ids) > 1 { // a hook needs each record
		if err := change(&storage.Record{Phase: task.Waiting, State: task.Queued}, task.Ended, state); err != nil {
			return err
		}
		environments, err := s.EndWaiting(ids, state, reason, s.Now)
		if err != nil {
			return err
		}
		for _, id := range environments {
			s.ledger.loop.eraser.released[id] = true
		}
		s.Touch(ids...)
		s.changed.Ended = true
	}
	if ids, err = s.Unclaimed(ids); err != nil {
		return err
	}
	for _, id := range slices.Backward(ids) {
		r, err := s.Get(id) // only now, since an end can change its dependants
		if err == nil && r.Phase == task.Waiting {
			err = s.End(&r, state, reason, s.Now)
		} else if err == nil && r.Offered() {
			err = offered(&r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// GiveSpaceBack shrinks the database's file by the pages that removed tasks have left free.
func (l *Ledger) GiveSpaceBack() {
	for more := true; more; {
		more = false
		_ = l.DoAside(func(s *Step) error { // on a full disk, the pages are still used again
			s.Then(func() {
				more, _ = l.options.Store.Shrink()
				if !more && l.options.Store.EmptyWAL() != nil {
					l.loop.eraser.walDirty = true
				}
			})
			return s.PruneEvents()
		})
	}
}
