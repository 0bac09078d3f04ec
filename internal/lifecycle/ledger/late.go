package ledger

import (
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
func (s *Step) applyLate(keeperID string, report keeper.Report) error {
	s.Touch(report.Task)
	r, err := s.Get(report.Task)
	switch {
	case task.NotFound.Is(err):
		if !report.Closed() {
			l := s.ledger
			s.Then(func() { go l.discardIfRemoved(keeperID, report.Task) })
		}
		return nil
	case err != nil || !report.Closed() || r.Output.V.OpenAt != keeperID || len(r.Attempts.V) > report.Attempt:
		return err
	}
	OverlayLate(&r, report)
	s.NoteStored()
	return s.Save(&r)
}

// discardIfRemoved spares a task whose file is still there: a restore has forgotten it.
func (l *Ledger) discardIfRemoved(keeperID string, id int64) {
	if _, err := os.Lstat(l.options.Home.Output(id)); os.IsNotExist(err) {
		l.keepers.Discard(keeperID, id)
	}
}

// OverlayLate copies what a keeper knows of an output that is open after its attempt's end.
func OverlayLate(r *storage.Record, report keeper.Report) {
	setOutput(r, report.Output)
	if fault := report.Facts.OutputFault; fault != "" {
		r.Facts.V.OutputFault = fault
	}
}

// closeOutputs measures the outputs that are recorded as open at a keeper which holds
// nothing of their tasks: it has died, or the database is from before their close.
func (s *Step) closeOutputs(keeperID string, held map[keeper.Key]keeper.Report) error {
	holds := map[int64]bool{}
	for key := range held {
		holds[key.Task] = true
	}
	records, err := s.OpenOutputs(keeperID)
	for i := 0; i < len(records) && err == nil; i++ {
		if r := &records[i]; !holds[r.ID] {
			setOutput(r, s.measure(r))
			s.NoteStored()
			err = s.Save(r)
		}
	}
	return err
}
