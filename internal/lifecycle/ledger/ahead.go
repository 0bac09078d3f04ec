package ledger

import (
	"context"
	"math"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/plan"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// The claims ahead that package plan decides on are made, started and recalled here.

// KeeperTimeout bounds a wait for a keeper that is stuck, so that it holds up
// no start, shutdown or status.
const KeeperTimeout = 2 * time.Second

// claimAhead also has the loop woken when a claim lapses. hadSome says that there are earlier ones.
func (s *Step) claimAhead(starts []plan.Start, records map[int64]*storage.Record, hadSome bool) error {
	loop, until := &s.ledger.loop, s.uptime+plan.AheadLifetime
	if len(starts) == 0 && !hadSome {
		s.Then(func() { loop.lowestAhead = math.MaxInt })
		return nil
	}
	for _, start := range starts {
		r := records[start.ID]
		r.Keeper, r.Claim, r.Due.Uptime = loop.current.id, loop.current.NewClaim(true), int64(until)
		loop.lowestAhead = min(loop.lowestAhead, r.Priority)
		if err := change(r, task.ClaimedAhead, task.Queued); err != nil {
			return err
		}
		if err := s.Update(r); err != nil {
			return err
		}
		if err := s.tellStart(r, loop.current, keeper.Start{SlotEnv: start.SlotEnv, AheadUntil: until}); err != nil {
			return err
		}
	}
	first, err := s.AheadUntil()
	s.wakeWithin(min(first-s.uptime, plan.AheadLifetime))
	return err
}

func (s *Step) mustRecall(groups []task.Group, limits plan.Limits) (bool, error) {
	if !plan.HasClaimsAhead(groups) {
		return false, nil
	}
	first, err := s.AheadUntil()
	return err == nil && plan.MustRecall(groups, limits, first-s.uptime), err
}

// recall has the keepers report each claim ahead as started or returned.
func (l *Ledger) recall(known *facts) {
	known.recalled = true
	ids, _ := l.options.Store.KeepersAhead() // without them, the claims are taken for started
	if len(ids) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), KeeperTimeout)
	defer cancel()
	for _, id := range ids {
		if k := l.keepers.Connected(id); k != nil {
			_ = k.Recall(ctx)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.takeNews()
}

// recallNow is Flush, after which no task is claimed ahead by the earlier rules.
func (l *Ledger) recallNow() { _ = l.Do(func(*Step) error { return nil }) }

// finishRecall leaves no task claimed ahead. One whose keeper has not answered may have
// started, so it counts as running until that keeper says otherwise.
func (s *Step) finishRecall() error {
	if !s.known.recalled {
		return nil
	}
	claims, err := s.ClaimsAhead()
	for i := 0; i < len(claims) && err == nil; i++ {
		if err = promote(&claims[i]); err == nil {
			err = s.Save(&claims[i])
		}
	}
	return err
}

// startAhead records that a claim ahead has started. If it has ended too, one write does for both.
func (s *Step) startAhead(r *storage.Record, report keeper.Report) error {
	if r.Phase != task.ClaimedAhead {
		return s.Save(r)
	}
	if err := promote(r); err != nil {
		return err
	}
	if report.Exit == nil || report.Declined() || r.Retries > 0 {
		return s.Save(r)
	}
	return s.AddEvent(r.ID, task.Running)
}

// promote makes a claim ahead an ordinary one, and leaves any other as it is.
func promote(r *storage.Record) error {
	if r.Phase != task.ClaimedAhead {
		return nil
	}
	r.Attempt, r.Due = r.Attempt+1, storage.Due{}
	return change(r, task.Claimed, task.Running)
}
