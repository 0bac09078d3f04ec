package ledger

import (
	"crypto/rand"
	"sync"

	"taskd/internal/cluster/exchange"
	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/plan"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// uidLetters make 100 random bits. An owner keeps the UID of each open offer in memory.
const uidLetters = 20

// allowance is how many tasks may be offered to workers.
type allowance struct {
	mu      sync.Mutex // guards the fields below; no other lock is taken under it
	epoch   int64
	count   int
	starved bool // a step has made all that it was allowed
}

// AllowOffers lets so many more tasks be offered in an epoch of the hub.
func (l *Ledger) AllowOffers(epoch int64, count int) {
	a := &l.offers
	a.mu.Lock()
	defer a.mu.Unlock()
	if count > 0 && (a.starved || a.epoch == 0) {
		l.wake.Raise()
	}
	a.epoch, a.count, a.starved = epoch, count, false
}

// schedule claims and offers every task that may start. It runs in each step, so a submit
// shares its commit with its claim, and an exit with the next one. It leaves the held groups alone.
func (s *Step) schedule(held []string) error {
	l := s.ledger
	if l.closing.Load() {
		return nil
	}
	if short := l.shortage.Load(); short.Until.After(s.began) {
		s.maxRunning = min(s.maxRunning, short.Running)
		s.wakeWithin(short.Until.Sub(s.began))
	}
	if err := s.releaseDelays(); err != nil {
		return err
	}
	groups, err := s.BusyGroups()
	if err != nil {
		return err
	}
	l.holds.apply(groups, held)
	l.offers.mu.Lock()
	defer l.offers.mu.Unlock()
	limits := plan.Limits{Running: s.maxRunning}
	if l.offers.epoch != 0 {
		limits.Offers = l.offers.count
	}
	if s.needsRecall, err = s.mustRecall(groups, limits); s.needsRecall || err != nil {
		return err
	}
	hasKeeper := l.hasCurrentKeeper()
	if !hasKeeper {
		l.loop.planner = plan.Planner{}
	}
	l.loop.planner.PassTime(s.Now)
	heads, records, err := s.readHeads(groups, l.loop.planner.Reach(groups, limits))
	if err != nil {
		return err
	}
	decided := l.loop.planner.Decide(heads, limits)
	if err := s.offer(decided.Offers, records); err != nil {
		return err
	}
	if s.needsKeeper = len(decided.Starts) > 0 && !hasKeeper; s.needsKeeper {
		return nil
	}
	for _, start := range decided.Starts {
		if start.ExtraSlots < 0 {
			s.wakeWithin(0) // it has left room for more than were read
		}
		if err := s.claim(records[start.ID], start); err != nil {
			return err
		}
	}
	if len(decided.Starts) > 0 {
		crashpoint.Reach("daemon-claiming")
	}
	return s.claimAhead(decided.Ahead, records, plan.HasClaimsAhead(groups))
}

// readHeads also returns the records of the tasks in them.
func (s *Step) readHeads(groups []task.Group, reaches []plan.Reach) (heads []plan.Head, records map[int64]*storage.Record, err error) {
	heads, records = make([]plan.Head, len(groups)), map[int64]*storage.Record{}
	read := func(query func(string, int) ([]storage.Record, error), group string, limit int) (tasks []plan.Task) {
		if limit == 0 || err != nil {
			return nil
		}
		var found []storage.Record
		found, err = query(group, limit)
		for i := range found {
			r := &found[i]
			records[r.ID] = r
			tasks = append(tasks, plan.Task{ID: r.ID, Priority: r.Priority, Plain: r.Attempt == 0 && r.UID == "" && r.MaxFails == 0, ExtraSlots: r.SlotCount() - 1})
		}
		return tasks
	}
	for i, group := range groups {
		head, reach := &heads[i], reaches[i]
		head.Group, head.Ready, head.ToOffer = group, read(s.Ready, group.Name, reach.Ready), read(s.ToOffer, group.Name, reach.ToOffer)
		if reach.HeldSlots && len(head.Ready) > 0 && err == nil {
			head.HeldSlots, err = s.HeldSlots(group.Name)
		}
		if reach.HoldsBack && len(head.Ready) > 0 && err == nil {
			head.HoldsBack, err = s.HoldsBack(group.Name)
		}
	}
	return heads, records, err
}

// offer gives tasks their UID. The offer is sent after the commit, so a task without
// one is known not to run anywhere. It needs the allowance's lock.
func (s *Step) offer(tasks []plan.Task, records map[int64]*storage.Record) error {
	allowed := &s.ledger.offers
	if allowed.epoch == 0 {
		return nil
	}
	allowed.count -= len(tasks)
	allowed.starved = allowed.count == 0
	for _, t := range tasks {
		r := records[t.ID]
		r.UID, r.Remote.V.Epoch, r.Unsettled = exchange.NewUID(r.ID, rand.Text()[:uidLetters]), allowed.epoch, true
		s.Share(r.UID)
		if err := change(r, task.Offered, r.State); err != nil {
			return err
		}
		if err := s.Update(r); err != nil {
			return err
		}
	}
	return nil
}

func (s *Step) claim(r *storage.Record, start plan.Start) error {
	to := s.ledger.loop.current
	// A file has one writer, so the next attempt goes to a keeper that has the output open.
	if id := r.Output.V.OpenAt; id != "" {
		if to = (connection{id, s.ledger.keepers.Connected(id)}); to.Keeper == nil {
			return nil
		}
	}
	r.Attempt++
	r.Keeper, r.Claim, r.Slot = to.id, to.NewClaim(false), start.Slot
	if err := s.Move(r, task.Claimed, task.Running, task.Reason{}); err != nil {
		return err
	}
	return s.tellStart(r, to, keeper.Start{Slot: start.Slot, SlotEnv: start.SlotEnv})
}

// tellStart asks the keeper only after the commit, so that no attempt starts twice.
func (s *Step) tellStart(r *storage.Record, to connection, start keeper.Start) (err error) {
	if s.environments[r.Environment] == nil {
		if s.environments[r.Environment], err = s.Environment(r.Environment); err != nil {
			return err
		}
	}
	l, key := s.ledger, KeyOf(r)
	start.Definition, start.Environment = r.Definition, s.environments[r.Environment]
	start.Quota, start.Prior = l.limits.Load().TaskQuota, r.Output.V
	if start.Snapshot, err = s.SnapshotOf(r); err != nil {
		return err
	}
	if key.Attempt > 1 {
		start.Prior.Marks, err = s.LineIndex(r.ID)
	}
	s.Then(func() {
		crashpoint.Reach("daemon-claimed")
		if start.Environment != nil && l.hasUnknownRun(key.Task, key.Attempt-1, &start.Prior) {
			l.settle(func(s *Step) error { return s.refuseSecondRun(heldBy{to.id, key}) })
			return
		}
		to.Start(key, start)
	})
	return err
}

// refuseSecondRun ends a task whose claim was never sent, since its file shows a run already.
func (s *Step) refuseSecondRun(held heldBy) error {
	r, isHeld, err := s.held(held)
	if !isHeld {
		return err
	}
	r.Attempt, r.Slot = held.Attempt-1, ""
	return s.End(&r, task.Lost, task.Reason{Code: task.OutputFileExists, Detail: s.ledger.options.Home.Output(r.ID)}, s.Now)
}

// held returns a task, and whether this is its present claim.
func (s *Step) held(held heldBy) (r storage.Record, isHeld bool, err error) {
	r, err = s.Get(held.Task)
	if task.NotFound.Is(err) {
		return r, false, nil
	}
	return r, err == nil && r.Keeper == held.keeperID && KeyOf(&r) == held.Key, err
}

// unclaim takes back a claim that is known never to have started.
func (s *Step) unclaim(r *storage.Record) error {
	r.Attempt = KeyOf(r).Attempt - 1
	r.Keeper, r.Slot, r.Due = "", "", storage.Due{}
	if r.State == task.Paused && r.Reason.V.Code != task.PausedWithGroup {
		return s.Move(r, task.Waiting, task.Paused, r.Reason.V)
	}
	return s.Move(r, task.Waiting, task.Queued, task.Reason{})
}

// takeBack queues a task again that its keeper could not start for lack of something.
func (s *Step) takeBack(r *storage.Record, lacking string) error {
	if err := s.unclaim(r); err != nil {
		return err
	}
	groups, err := s.Groups()
	s.ledger.shortage.Store(new(s.ledger.shortage.Load().Again(lacking, plan.Running(groups), s.began)))
	return err
}

// KeyOf names the attempt that a keeper has of the task.
func KeyOf(r *storage.Record) keeper.Key {
	key := keeper.Key{Task: r.ID, Attempt: r.Attempt, Claim: r.Claim}
	if r.Phase == task.ClaimedAhead {
		key.Attempt++
	}
	return key
}
