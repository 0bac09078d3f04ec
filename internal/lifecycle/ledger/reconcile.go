package ledger

import (
	"cmp"
	"context"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Greet brings the database and a keeper that has just said hello in line.
func (l *Ledger) Greet(id string, k Keeper, hello keeper.Hello) {
	l.settle(func(s *Step) error { return s.reconcile(connection{id, k}, hello) })
}

func (s *Step) reconcile(to connection, hello keeper.Hello) error {
	held := map[keeper.Key]keeper.Report{}
	for _, report := range hello.Reports {
		held[report.Key] = report
	}
	claims, err := s.takeIn(to.id, held)
	if err != nil {
		return err
	}
	for i := range claims {
		if err := s.reconcileClaim(&claims[i], held, hello.Awaited); err != nil {
			return err
		}
	}
	if err := s.closeOutputs(to.id, held); err != nil {
		return err
	}
	s.Then(to.Settled)
	if !s.ledger.hasCurrentKeeper() && hello.Generation == s.ledger.options.Generation {
		s.setCurrent(to)
	} else {
		s.Then(to.Retire)
	}
	return nil
}

// takeIn applies all that a keeper holds, and returns the claims that it has after that.
func (s *Step) takeIn(keeperID string, held map[keeper.Key]keeper.Report) ([]storage.Record, error) {
	claims, err := s.Claims(keeperID)
	if err != nil {
		return nil, err
	}
	reports := make(map[heldBy]keeper.Report, len(held))
	for key, report := range held {
		reports[heldBy{keeperID, key}] = report
	}
	if err := cmp.Or(s.disown(held, claims), s.applyReports(reports)); err != nil {
		return nil, err
	}
	return s.Claims(keeperID)
}

func (s *Step) reconcileClaim(r *storage.Record, held map[keeper.Key]keeper.Report, awaited keeper.Awaited) error {
	s.Touch(r.ID)
	report, known := held[KeyOf(r)]
	if !known {
		return s.settleUnknown(r, awaited)
	}
	if report.Paused != (r.State == task.Paused) {
		s.tellPause(r, func(done func(context.Context) error) { go func() { _ = done(context.Background()) }() })
	}
	return nil
}

// settleUnknown deals with a claim that its keeper does not hold. Unless it never
// arrived, its result went to a database that an older copy has since replaced.
func (s *Step) settleUnknown(r *storage.Record, awaited keeper.Awaited) error {
	if awaited.NeverArrived(KeyOf(r)) {
		return s.unclaim(r)
	}
	return s.lose(r, keeper.Report{Output: s.measure(r)}, task.RanBeforeRestore)
}

// disown deals with the attempts of a keeper that a restored database does not know of.
// They run on. Their ids are not given out again, and their tasks not started again.
func (s *Step) disown(held map[keeper.Key]keeper.Report, claims []storage.Record) error {
	claimed := map[int64]bool{}
	for i := range claims {
		claimed[claims[i].ID] = true
	}
	for key, report := range held {
		if claimed[key.Task] || report.Declined() || report.Returned {
			continue
		}
		r, err := s.Get(key.Task)
		switch {
		case task.NotFound.Is(err):
			err = s.SkipIDs(key.Task)
		case err == nil && !r.State.Final() && !r.Claimed() && r.Attempt < key.Attempt:
			r.Attempt, r.Output.V = key.Attempt, s.measure(&r)
			err = s.End(&r, task.Lost, task.Reason{Code: task.RanBeforeRestore}, s.Now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
