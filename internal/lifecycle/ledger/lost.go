package ledger

import (
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// KeeperDied settles the claims of a dead keeper. What its journal does not answer is lost,
// with the output that was salvaged, by task.
func (l *Ledger) KeeperDied(id string, remains keeper.Remains, salvaged map[int64]output.Layout) {
	l.settle(func(s *Step) error {
		claims, err := s.takeIn(id, remains.Reports)
		for i := 0; i < len(claims) && err == nil; i++ {
			r := &claims[i]
			report, known := remains.Reports[KeyOf(r)]
			switch {
			case remains.NeverStarted(KeyOf(r)):
				err = s.unclaim(r)
			case !known && remains.Complete:
				err = s.settleUnknown(r, remains.Awaited)
			default:
				report.Output = r.Output.V
				if layout, ok := salvaged[r.ID]; ok {
					report.Output = layout
				}
				err = s.lose(r, report, task.KeeperDied)
			}
		}
		s.Then(func() { keeper.Forget(l.options.Home, id) })
		s.NoteStored()
		if err != nil {
			return err
		}
		return s.closeOutputs(id, nil)
	})
}

// lose ends a claimed task whose result cannot be known.
func (s *Step) lose(r *storage.Record, report keeper.Report, why task.ReasonCode) error {
	if err := promote(r); err != nil {
		return err
	}
	keeperID := r.Keeper
	s.Then(func() { s.ledger.options.Log.Warn("task lost", "task", r.ID, "keeper", keeperID, "why", why) })
	report.Exit = &keeper.Exit{State: task.Lost, At: s.Now}
	return s.record(r, report, task.Reason{Code: why})
}
