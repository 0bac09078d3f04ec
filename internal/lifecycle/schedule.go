package lifecycle

import (
	"fmt"
	"os"
	"slices"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// placed is a task for which there is room, with its slot if its group has slots.
type placed struct {
	storage.Record
	slotEnv string
}

// schedule claims every task that may start. It runs in each step, so a submit
// shares its commit with its claim, and an exit with the next one.
func (s *step) schedule() error {
	if s.engine.closing.Load() {
		return nil
	}
	s.wakeAfterShortage()
	if err := s.releaseDelays(); err != nil {
		return err
	}
	groups, err := s.groupsToSchedule()
	for again := true; again && err == nil; {
		if err = s.offerReady(groups); err != nil {
			break
		}
		var ready []placed
		ready, err = s.runnable(groups)
		if err != nil || len(ready) == 0 {
			break
		}
		if again, err = s.claimAll(ready); err != nil {
			break
		}
		crashpoint.Reach("daemon-claiming")
		if again || len(s.engine.loop.ahead.paces) > 0 {
			groups, err = s.BusyGroups()
		}
	}
	if err != nil {
		return err
	}
	return s.claimAhead(groups)
}

func (s *step) groupsToSchedule() ([]task.Group, error) {
	groups, err := s.BusyGroups()
	if err != nil {
		return nil, err
	}
	must, err := s.mustRecall(groups)
	if err != nil || !must {
		return groups, err
	}
	if err := s.recall(); err != nil {
		return nil, err
	}
	// What the keeper has reported meanwhile may have set a delay.
	if err := s.releaseDelays(); err != nil {
		return nil, err
	}
	return s.BusyGroups()
}

// claimAll reports whether a task ended instead, which leaves its room to another.
func (s *step) claimAll(ready []placed) (roomLeft bool, err error) {
	to, err := s.engine.currentKeeper()
	if err != nil {
		s.trouble = fmt.Errorf("cannot start a keeper: %w", err)
		return false, nil
	}
	for i := 0; i < len(ready) && err == nil; i++ {
		r := &ready[i].Record
		if r.Environment != 0 && s.hasUnknownRun(r) {
			r.Slot, roomLeft = "", true
			err = s.end(r, task.Lost, task.Reason{Code: task.OutputFileExists, Detail: s.engine.options.Home.Output(r.ID)}, s.now)
		} else if at := s.engine.keeperFor(r, to); at.client != nil {
			err = s.claim(&ready[i], at)
		}
	}
	return roomLeft, err
}

// hasUnknownRun reports whether a task's file shows a run that the database does not
// know of, as after a restore.
func (s *step) hasUnknownRun(r *storage.Record) bool {
	info, err := os.Lstat(s.engine.options.Home.Output(r.ID))
	return err == nil && (r.Attempt == 0 || info.Size() > r.Output.V.Stored && len(r.Output.V.Gaps) == 0 && r.Output.V.OpenAt == "")
}

// runnable returns the tasks for which there is room, in the order of their start.
func (s *step) runnable(groups []task.Group) ([]placed, error) {
	free := max(0, s.engine.maxRunning().Limit-running(groups))
	var ready []placed
	for _, group := range groups {
		room := min(free, group.Room())
		if room <= 0 || group.Queued == 0 || group.Paused {
			continue
		}
		more, err := s.place(group, room)
		if err != nil {
			return nil, err
		}
		ready = append(ready, more...)
	}
	slices.SortFunc(ready, func(a, b placed) int { return storage.ByStart(a.Record, b.Record) })
	return ready[:min(free, len(ready))], nil
}

// place gives the first of a group's ready tasks the slots that no claimed task holds.
// There is one for each, since the group's limit is the number of its slots.
func (s *step) place(group task.Group, room int) ([]placed, error) {
	records, err := s.Ready(group.Name, room)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	ready := make([]placed, len(records))
	for i := range records {
		ready[i] = placed{records[i], group.SlotEnv}
	}
	if group.Slots == "" {
		return ready, nil
	}
	held, err := s.HeldSlots(group.Name)
	slices.Sort(held)
	slots := slices.DeleteFunc(group.Slots.List(), func(slot string) bool {
		_, isHeld := slices.BinarySearch(held, slot)
		return isHeld
	})
	for i := range ready {
		ready[i].Slot = slots[i]
	}
	return ready, err
}

func running(groups []task.Group) (n int) {
	for _, group := range groups {
		n += group.Running
	}
	return n
}

func (s *step) claim(p *placed, to connection) error {
	r := &p.Record
	r.Attempt++
	r.Keeper, r.Claim = to.id, to.client.NewClaim(false)
	if err := s.move(r, task.Running, task.Reason{}); err != nil {
		return err
	}
	return s.tellStart(r, to, keeper.Start{Slot: r.Slot, SlotEnv: p.slotEnv})
}

// tellStart asks the keeper only after the commit, so that no attempt starts twice.
func (s *step) tellStart(r *storage.Record, to connection, start keeper.Start) (err error) {
	if s.environments[r.Environment] == nil {
		if s.environments[r.Environment], err = s.Environment(r.Environment); err != nil {
			return err
		}
	}
	key := keyOf(r)
	start.Definition, start.Environment = r.Definition, s.environments[r.Environment]
	start.Quota, start.Prior = s.engine.limits.Load().TaskQuota, r.Output.V
	if key.Attempt > 1 {
		start.Prior.Marks, err = s.LineIndex(r.ID)
	}
	s.then(func() {
		crashpoint.Reach("daemon-claimed")
		to.client.Start(key, start)
	})
	return err
}

// unclaim takes back a claim that is known never to have started.
func (s *step) unclaim(r *storage.Record) error {
	r.Attempt = keyOf(r).Attempt - 1
	r.Keeper, r.Slot, r.Due = "", "", storage.Due{}
	if r.State == task.Paused && r.Reason.V.Code != task.PausedWithGroup {
		return s.save(r)
	}
	return s.move(r, task.Queued, task.Reason{})
}

func keyOf(r *storage.Record) keeper.Key {
	key := keeper.Key{Task: r.ID, Attempt: r.Attempt, Claim: r.Claim}
	if r.ClaimedAhead() {
		key.Attempt++
	}
	return key
}
