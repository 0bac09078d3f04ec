package keepers

import (
	"cmp"
	"os"
	"sync"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage/output"
)

// salvage ends what is left of the attempts without an exit, and measures their
// output. Both can be slow, so it runs outside the loop.
func (k *Set) salvage(id string, remains keeper.Remains) map[int64]output.Layout {
	if remains.Complete {
		return nil
	}
	k.ledger.Barrier()
	claims, _ := k.store.Claims(id)
	layouts := map[int64]output.Layout{}
	var kills sync.WaitGroup
	defer kills.Wait()
	for i := range claims {
		r := &claims[i]
		if report := remains.Reports[ledger.KeyOf(r)]; report.Exit == nil && !remains.NeverStarted(ledger.KeyOf(r)) {
			tree := cmp.Or(report.Tree, ledger.TreeOf(r), keeper.UnreportedTree(id, ledger.KeyOf(r), k.options.Cgroup))
			kills.Go(func() {
				tree.Kill()
				tree.Release()
			})
			k.markRun(r.ID)
			if layout, err := output.Measure(k.options.Home.Output(r.ID), r.Output.V); err == nil {
				layouts[r.ID] = layout
			}
		}
	}
	return layouts
}

// markRun makes the output file that a keeper died too soon to make. Once the journal
// is gone, nothing else shows a restored database that the task may have run.
func (k *Set) markRun(id int64) {
	if file, err := os.OpenFile(k.options.Home.Output(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
}
