package lifecycle

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"taskd/internal/lifecycle/clock"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// While a group is full and its tasks are brief, the next few are claimed ahead, and
// the keeper starts each as another ends. That takes the commit off their path. They
// stay queued, and are recalled before anything that could change their order.
const (
	// A claim ahead lapses this soon, because a power loss leaves its fate unknown.
	aheadLifetime = 100 * time.Millisecond
	// As many are claimed as should start within this time.
	aheadSpan = aheadLifetime / 2
	mostAhead = 64
)

// lookahead belongs to the loop. Its fields are hints, which a rollback may leave wrong.
type lookahead struct {
	paces map[string]pace // of the groups whose tasks are brief, under the current keeper
	// A change of a higher priority has to recall the claims. It is MaxInt while there are none.
	lowestPriority int
}

// pace is how quickly a group's tasks end.
type pace struct {
	lastEnd int64
	gap     time.Duration // between two ends, as a moving mean
}

func (l *lookahead) noteEnd(group string, report keeper.Report) {
	took := time.Duration(max(report.Exit.At-report.StartedAt, 1))
	if group == "" || took > aheadSpan {
		delete(l.paces, group)
		return
	}
	// A longer gap than this is a time in which the group had nothing to do.
	last, longest := l.paces[group], min(8*took, aheadSpan)
	gap := min(time.Duration(max(report.Exit.At-last.lastEnd, 1)), longest)
	l.paces[group] = pace{max(report.Exit.At, last.lastEnd), (15*cmp.Or(last.gap, gap) + gap + 15) / 16}
}

// depth is how many of a group's tasks should be claimed ahead.
func (l *lookahead) depth(group task.Group) int {
	gap := l.paces[group.Name].gap
	if gap == 0 || group.Paused || group.Running != group.Parallel {
		return 0
	}
	return min(mostAhead, int(aheadSpan/gap), group.Queued)
}

// mustRecall reports whether a claim ahead has lapsed, or is in the way of the queue.
func (s *step) mustRecall(groups []task.Group) (bool, error) {
	held := false
	for _, group := range groups {
		if group.Ahead > 0 && (group.Running < group.Parallel || running(groups) >= s.engine.maxRunning().Limit) {
			return true, nil
		}
		held = held || group.Ahead > 0
	}
	if !held {
		return false, nil
	}
	until, err := s.AheadUntil()
	left := until - clock.Uptime()
	return left <= 0 || left > aheadLifetime, err // the second is of an earlier boot
}

// claimAhead tops up the claims of each group, and has the loop woken when one lapses.
func (s *step) claimAhead(groups []task.Group) error {
	e, held := s.engine, false
	// A group in which nothing has ended for so long no longer runs brief tasks.
	maps.DeleteFunc(e.loop.ahead.paces, func(_ string, p pace) bool { return time.Duration(s.now-p.lastEnd).Abs() > aheadLifetime })
	mayClaim := e.hasCurrentKeeper() && running(groups) < e.maxRunning().Limit
	for _, group := range groups {
		claimed := 0
		if wanted := e.loop.ahead.depth(group) - group.Ahead; mayClaim && wanted > group.Ahead/4 {
			var err error
			if claimed, err = s.claimNext(group, wanted); err != nil {
				return err
			}
		}
		held = held || group.Ahead+claimed > 0
	}
	if !held {
		s.then(func() { e.loop.ahead.lowestPriority = math.MaxInt })
		return nil
	}
	until, err := s.AheadUntil()
	s.wakeIn = min(cmp.Or(s.wakeIn, aheadLifetime), max(until-clock.Uptime(), 1))
	return err
}

func (s *step) claimNext(group task.Group, wanted int) (claimed int, err error) {
	// A task that becomes ready later may belong before those that are ready now.
	if holdsBack, err := s.HoldsBack(group.Name); holdsBack || err != nil {
		return 0, err
	}
	if current, err := s.holdsCurrentSlots(group); !current || err != nil {
		return 0, err
	}
	next, err := s.Ready(group.Name, wanted)
	loop, until := &s.engine.loop, clock.Uptime()+aheadLifetime
	for ; claimed < len(next) && err == nil && s.mayClaimAhead(&next[claimed]); claimed++ {
		r := &next[claimed]
		r.Keeper, r.Claim, r.Due.Uptime = loop.current.id, loop.current.client.NewClaim(true), int64(until)
		loop.ahead.lowestPriority = min(loop.ahead.lowestPriority, r.Priority)
		err = cmp.Or(s.ClaimAhead(r), s.tellStart(r, loop.current, keeper.Start{SlotEnv: group.SlotEnv, AheadUntil: until}))
	}
	return claimed, err
}

// holdsCurrentSlots reports whether every running task has a slot that may be passed on
// to its successor. One that started before a change of the list may not.
func (s *step) holdsCurrentSlots(group task.Group) (bool, error) {
	held, err := s.HeldSlots(group.Name)
	listed := map[string]bool{"": group.Slots == ""}
	for _, slot := range group.Slots.List() {
		listed[slot] = true
	}
	return !slices.ContainsFunc(held, func(slot string) bool { return !listed[slot] }), err
}

// mayClaimAhead leaves later attempts and other machines' tasks to an ordinary claim.
func (s *step) mayClaimAhead(r *storage.Record) bool {
	return r.Attempt == 0 && r.UID == "" && !s.hasUnknownRun(r)
}

// recall leaves no task claimed ahead. One whose keeper does not answer may have
// started, so it counts as running until that keeper says otherwise.
func (s *step) recall() error {
	e := s.engine
	claims, err := s.ClaimsAhead()
	if err != nil || len(claims) == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(e.ctx, keeperTimeout)
	defer cancel()
	asked := map[string]bool{}
	for _, r := range claims {
		if client := e.client(r.Keeper); client != nil && !asked[r.Keeper] {
			asked[r.Keeper] = true
			_ = client.Recall(ctx)
		}
	}
	if err := s.applyReports(e.takeReports()); err != nil {
		return err
	}
	claims, err = s.ClaimsAhead()
	for i := 0; i < len(claims) && err == nil; i++ {
		promote(&claims[i])
		err = s.save(&claims[i])
	}
	return err
}

// promote makes a claim ahead an ordinary one.
func promote(r *storage.Record) {
	r.State, r.Attempt, r.Due = task.Running, r.Attempt+1, storage.Due{}
}

// recallClaims is flush, after which no task is claimed ahead by the earlier rules.
func (e *Engine) recallClaims() { _ = e.do(func(*step) error { return nil }) }
