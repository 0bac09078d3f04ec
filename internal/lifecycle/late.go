package lifecycle

import (
	"context"
	"os"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// An output stays open while processes that outlived an attempt can write to it. Its
// record then names the keeper, which alone knows the layout and counts it for the quota.

func setOutput(r *storage.Record, layout output.Layout) {
	r.Output.V, r.Facts.V.OutputOpen = layout, layout.OpenAt != ""
}

// applyLate records the final layout of an output that stayed open.
func (s *step) applyLate(keeperID string, report keeper.Report) error {
	s.touched = append(s.touched, report.Task)
	r, err := s.Get(report.Task)
	switch {
	case task.NotFound.Is(err):
		// With its file still there, it was not removed but forgotten by a restore.
		if _, err := os.Lstat(s.engine.options.Home.Output(report.Task)); os.IsNotExist(err) && !report.Closed() {
			s.then(func() { go s.engine.discardOutput(keeperID, report.Task) })
		}
		return nil
	case err != nil || !report.Closed() || r.Output.V.OpenAt != keeperID || len(r.Attempts.V) > report.Attempt:
		return err
	}
	overlayLate(&r, report)
	s.then(s.engine.sweeper.due.raise)
	return s.save(&r)
}

func overlayLate(r *storage.Record, report keeper.Report) {
	setOutput(r, report.Output)
	if fault := report.Facts.OutputFault; fault != "" {
		r.Facts.V.OutputFault = fault
	}
}

// closeOutputs measures the outputs that are recorded as open at a keeper which holds
// nothing of their tasks: it has died, or the database is from before their close.
func (s *step) closeOutputs(keeperID string, held map[keeper.Key]keeper.Report) error {
	holds := map[int64]bool{}
	for key := range held {
		holds[key.Task] = true
	}
	records, err := s.OpenOutputs(keeperID)
	for i := 0; i < len(records) && err == nil; i++ {
		if r := &records[i]; !holds[r.ID] {
			setOutput(r, s.engine.measure(r))
			s.then(s.engine.sweeper.due.raise)
			err = s.save(r)
		}
	}
	return err
}

// keeperFor returns the keeper for a task's next attempt. A file has one writer, so
// that is the one which has its output open. Its client is nil while it does not answer.
func (e *Engine) keeperFor(r *storage.Record, current connection) connection {
	if id := r.Output.V.OpenAt; id != "" {
		return connection{id, e.client(id)}
	}
	return current
}

// discardOutput has a keeper let go of an open output, which would else take room
// unseen and come back at its next cut.
func (e *Engine) discardOutput(keeperID string, id int64) {
	if client := e.client(keeperID); client != nil {
		ctx, cancel := context.WithTimeout(e.ctx, timeoutOf(client))
		defer cancel()
		client.Discard(ctx, id)
	}
}

// overlayOutputs brings the layouts of tasks that do not run in line with their
// keepers or, where a file is too short, with that.
func (e *Engine) overlayOutputs(ctx context.Context, records []storage.Record) {
	open := map[string][]*storage.Record{}
	for i := range records {
		if r := &records[i]; r.Output.V.OpenAt != "" && !r.Claimed() {
			open[r.Output.V.OpenAt] = append(open[r.Output.V.OpenAt], r)
		} else {
			e.noteLoss(r)
		}
	}
	for id, held := range open {
		reports, err := snapshotOf(ctx, e.client(id), held, func(r *storage.Record) keeper.Key { return keeper.LateKey(r.ID) })
		for _, r := range held {
			if report, known := reports[keeper.LateKey(r.ID)]; known {
				overlayLate(r, report)
			} else if fresh, getErr := e.store.Get(r.ID); err == nil && getErr == nil {
				*r = fresh // it has been closed since it was read
			}
		}
	}
}

// noteLoss counts what a task's file lacks, as after a power cut.
func (e *Engine) noteLoss(r *storage.Record) {
	if r.Output.V.Stored == 0 || r.Keeper != "" || r.Output.V.OpenAt != "" || r.OutputRemoved || r.Elsewhere() {
		return
	}
	if info, err := os.Stat(e.options.Home.Output(r.ID)); err == nil {
		r.Facts.V.LostBytes = r.Output.V.Beyond(info.Size())
	} else if os.IsNotExist(err) {
		r.Facts.V.LostBytes = r.Output.V.Beyond(0)
	}
}
