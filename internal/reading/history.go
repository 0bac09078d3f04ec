package reading

import (
	"context"
	"time"

	"taskd/internal/format"
	"taskd/internal/history"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// historyFor returns what a view says of earlier runs, or nil.
func (rec *Recorder) historyFor(ctx context.Context, r *storage.Record, options format.Options, baseline Baseline) *format.History {
	if options.View != "brief" || options.Lines.First != 0 || baseline.None {
		return nil
	}
	if r.State == task.Running || r.State == task.Paused {
		return history.Progress(rec.progress(ctx, r))
	}
	if p, concerned := planOf(r); concerned && r.State.Final() {
		return rec.compare(ctx, p)
	}
	return nil
}

func (rec *Recorder) compare(ctx context.Context, p plan) *format.History {
	o := rec.outcome(ctx, p)
	if o.Outcome == nil {
		return nil
	}
	earlier, failed := rec.rd.Store.Earlier(o)
	comparison := history.Compare(o.Outcome, earlier)
	if failed() != nil {
		return nil
	}
	return comparison.History()
}

// AddProgress completes the activity of a task that has one.
func (rec *Recorder) AddProgress(ctx context.Context, t task.Task) {
	if t.Activity == nil {
		return
	}
	if r, err := rec.rd.Store.Get(t.ID); err == nil {
		usual, soFar := rec.progress(ctx, &r)
		t.Activity.UsualSeconds, t.Activity.FailuresSoFar = usual.Seconds(), len(soFar)
	}
}

func (rec *Recorder) progress(ctx context.Context, r *storage.Record) (usual time.Duration, soFar []history.Failure) {
	p, concerned := planOf(r)
	var at site
	var selection history.Selection
	if concerned {
		at = p.locate()
		selection = history.Select(p.line, at.folder)
		rec.catchUp(ctx, r.ID, at.scope)
	}
	if concerned && !r.Elsewhere() {
		if read, run, _ := rec.rd.readRun(ctx, p); read != nil {
			soFar = history.New(run, read).Failures
		}
	}
	took, _ := rec.rd.Store.Durations(r, at.scope, selection)
	return history.Usual(took), soFar
}

// Imported makes the outcome of a task that was just imported.
func (rec *Recorder) Imported(ctx context.Context, id int64, w Witnessed) {
	if p, concerned := rec.planImport(id, w); concerned {
		rec.outcome(ctx, p)
	}
}

// Compare gives a task that was imported without output the outcome of text, and returns the lines that compare it.
func (rec *Recorder) Compare(ctx context.Context, id int64, w Witnessed, text []byte) []string {
	p, concerned := rec.planImport(id, w)
	if !concerned {
		return nil
	}
	p.text = append([]byte{}, text...)
	if h := rec.compare(ctx, p); h != nil {
		return h.Lines
	}
	return nil
}

func (rec *Recorder) planImport(id int64, w Witnessed) (p plan, concerned bool) {
	r, err := rec.rd.Store.Get(id)
	if err != nil {
		return p, false
	}
	p, concerned = planOf(&r)
	p.Witnessed = w
	return p, concerned
}

// failedUnseen reports whether a task that exited 0 reports failures. It reads the
// output of one that has no outcome: a guest, or a task from before there were any.
func (rd *Reader) failedUnseen(ctx context.Context, r *storage.Record) bool {
	if kept, found, _ := rd.Store.Outcome(r.ID); found {
		return kept.Failed
	}
	read, run, _ := rd.readRun(ctx, plan{Record: *r, line: commandOf(r)})
	return read != nil && history.New(run, read).Failed
}
