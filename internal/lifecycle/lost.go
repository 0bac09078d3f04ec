package lifecycle

import (
	"cmp"
	"os"
	"sync"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// settleDeadKeeper settles the claims of a dead keeper. What its journal does not answer is lost.
func (e *Engine) settleDeadKeeper(id string, remains keeper.Remains) {
	salvaged := e.salvage(id, remains)
	e.settle(func(s *step) error {
		claims, err := s.takeIn(id, remains.Reports)
		for i := 0; i < len(claims) && err == nil; i++ {
			r := &claims[i]
			report, known := remains.Reports[keyOf(r)]
			switch {
			case remains.NeverStarted(keyOf(r)):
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
		s.then(func() { keeper.Forget(e.options.Home, id) })
		s.then(e.sweeper.due.raise)
		if err != nil {
			return err
		}
		return s.closeOutputs(id, nil)
	})
}

// lose ends a claimed task whose result cannot be known.
func (s *step) lose(r *storage.Record, report keeper.Report, why task.ReasonCode) error {
	if r.ClaimedAhead() {
		promote(r)
	}
	keeperID := r.Keeper
	s.then(func() { s.engine.options.Log.Warn("task lost", "task", r.ID, "keeper", keeperID, "why", why) })
	report.Exit = &keeper.Exit{State: task.Lost, At: s.now}
	return s.record(r, report, task.Reason{Code: why})
}

// salvage ends what is left of the attempts without an exit, and measures their
// output. Both can be slow, so it runs outside the loop.
func (e *Engine) salvage(id string, remains keeper.Remains) map[int64]output.Layout {
	if remains.Complete {
		return nil
	}
	e.barrier()
	claims, _ := e.store.Claims(id)
	layouts := map[int64]output.Layout{}
	var kills sync.WaitGroup
	defer kills.Wait()
	for i := range claims {
		r := &claims[i]
		if report := remains.Reports[keyOf(r)]; report.Exit == nil && !remains.NeverStarted(keyOf(r)) {
			tree := cmp.Or(report.Tree, treeOf(r), keeper.UnreportedTree(id, keyOf(r), e.options.Cgroup))
			kills.Go(func() {
				tree.Kill()
				tree.Release()
			})
			e.markRun(r.ID)
			layouts[r.ID] = e.measure(r)
		}
	}
	return layouts
}

// markRun makes the output file that a keeper died too soon to make. Once the journal
// is gone, nothing else shows a restored database that the task may have run.
func (e *Engine) markRun(id int64) {
	if file, err := os.OpenFile(e.options.Home.Output(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
}

func (e *Engine) measure(r *storage.Record) output.Layout {
	layout, err := output.Measure(e.options.Home.Output(r.ID), r.Output.V)
	if err != nil {
		layout = r.Output.V
		layout.OpenAt = ""
	}
	return layout
}
