package lifecycle

import (
	"context"
	"sync"
	"time"

	"taskd/internal/lifecycle/keepers"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// killLeftBehind ends the processes that outlived these tasks, which keep their results.
func (e *Engine) killLeftBehind(ids []int64, grace time.Duration) error {
	ids, err := e.store.WithLeftBehind(ids)
	if err != nil {
		return err
	}
	var kills sync.WaitGroup
	defer kills.Wait()
	return e.store.Each(ids, func(r *storage.Record) error {
		if id, trees := r.ID, keepers.LeftTrees(r); trees != nil {
			kills.Go(func() { e.killTrees(id, trees, grace) })
		}
		return nil
	})
}

func (e *Engine) killTrees(id int64, trees []*proc.Tree, grace time.Duration) {
	killed := task.LeftBehindOf(keepers.SurvivorsOf(trees))
	force, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	var ends sync.WaitGroup
	for _, tree := range trees {
		ends.Go(func() {
			tree.End(force.Done())
			tree.Release()
		})
	}
	ends.Wait()
	if len(keepers.SurvivorsOf(trees)) > 0 {
		return // another user's, or stuck in the kernel
	}
	if killed != nil {
		killed.Killed = true
	}
	// On a full disk the kill has worked all the same, and Inspect sees that.
	_ = e.ledger.Do(func(s *ledger.Step) error {
		r, err := s.Get(id)
		if err != nil {
			return err
		}
		r.Facts.V.LeftBehind = killed
		return s.Save(&r)
	})
}
