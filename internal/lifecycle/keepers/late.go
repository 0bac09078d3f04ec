package keepers

import (
	"context"
	"os"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
)

// Discard has a keeper let go of an open output, which would else take room
// unseen and come back at its next cut.
func (k *Set) Discard(keeperID string, id int64) {
	if client := k.client(keeperID); client != nil {
		ctx, cancel := context.WithTimeout(k.ctx, timeoutOf(client))
		defer cancel()
		client.Discard(ctx, id)
	}
}

// OverlayOutputs brings the layouts of tasks that do not run in line with their
// keepers or, where a file is too short, with that.
func (k *Set) OverlayOutputs(ctx context.Context, records []storage.Record) {
	open := map[string][]*storage.Record{}
	for i := range records {
		if r := &records[i]; r.Output.V.OpenAt != "" && !r.Claimed() {
			open[r.Output.V.OpenAt] = append(open[r.Output.V.OpenAt], r)
		} else {
			k.noteLoss(r)
		}
	}
	for id, held := range open {
		reports, err := snapshotOf(ctx, k.client(id), held, func(r *storage.Record) keeper.Key { return keeper.LateKey(r.ID) })
		for _, r := range held {
			if report, known := reports[keeper.LateKey(r.ID)]; known {
				ledger.OverlayLate(r, report)
			} else if fresh, getErr := k.store.Get(r.ID); err == nil && getErr == nil {
				*r = fresh // it has been closed since it was read
			}
		}
	}
}

// noteLoss counts what a task's file lacks, as after a power cut.
func (k *Set) noteLoss(r *storage.Record) {
	if r.Output.V.Stored == 0 || r.Keeper != "" || r.Output.V.OpenAt != "" || r.OutputRemoved || r.Elsewhere() {
		return
	}
	if info, err := os.Stat(k.options.Home.Output(r.ID)); err == nil {
		r.Facts.V.LostBytes = r.Output.V.Beyond(info.Size())
	} else if os.IsNotExist(err) {
		r.Facts.V.LostBytes = r.Output.V.Beyond(0)
	}
}
