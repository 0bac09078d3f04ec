package reading

import (
	"cmp"
	"context"
	"regexp"
	"time"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Resolve turns the limits that are stored with a task into a view's options.
type Resolve func(stored task.Budget) format.Options

// Query asks for a view.
type Query struct {
	Resolve  Resolve
	Baseline Baseline
	// Wait puts the view off until there is something after the cursor, or with
	// UntilEnd until the task has ended.
	Wait     time.Duration
	UntilEnd bool
}

// Viewed is a view with the task that it shows.
type Viewed struct {
	format.View
	Task     task.Task
	Baseline int64 // the task that it was compared with, or 0
}

// View renders a task's output.
func (rd *Reader) View(ctx context.Context, ref task.Ref, q Query) (viewed Viewed, err error) {
	var r storage.Record
	if q.UntilEnd {
		r, err = rd.awaitEnd(ctx, ref, q.Wait)
		q.Wait = 0
	} else {
		r, err = rd.Store.Find(ref)
	}
	if err != nil {
		return viewed, err
	}
	options := q.Resolve(r.Budget)
	if r.Elsewhere() {
		if r.State.Final() && isUnread(options, r.Output.V.Bytes) || !r.State.Final() && q.Wait == 0 {
			options.History = rd.Recorder.historyFor(ctx, &r, options, q.Baseline)
		}
		return rd.viewRemote(ctx, r, options, q)
	}
	baseline := rd.openBaseline(ctx, &r, q.Baseline, options.View)
	defer baseline.file.Close()
	options.Baseline, viewed.Baseline = baseline.Baseline, baseline.id
	viewed.Task, err = rd.follow(ctx, r, format.NeedsIndex(options), q.Wait, func(in *snapshot) (bool, error) {
		if options.History = nil; in.source.Growing || isUnread(options, in.source.Size) {
			options.History = rd.Recorder.historyFor(ctx, &in.record, options, q.Baseline)
		}
		viewed.View, err = format.Render(in.source, withHints(options, &in.record))
		return viewed.Cursor > options.Cursor, err
	})
	if options.History == nil {
		rd.Recorder.BeforeTelling(ctx, r.ID)
	}
	return viewed, err
}

// isUnread is false for a caller that has read to the end, and is to be told nothing twice.
func isUnread(options format.Options, size int64) bool {
	return options.Cursor == 0 || options.Cursor < size
}

// withHints adds what is known of the run.
func withHints(options format.Options, r *storage.Record) format.Options {
	options.Argv, options.Encoding = task.Convert[string](r.Argv), cmp.Or(options.Encoding, r.Encoding)
	options.Failed = r.State.Final() && r.State != task.Succeeded
	if r.State == task.Imported {
		options.Failed = r.ExitCode != nil && *r.ExitCode != 0
	}
	options.Stopped = r.State == task.TimedOut || r.State == task.Killed || r.Signal != "" || r.ExitCode != nil && format.IsStopStatus(*r.ExitCode)
	if attempts := r.Attempts.V; len(attempts) > 0 {
		last := attempts[len(attempts)-1]
		options.AttemptStart = last.OutputStart
		if r.Attempt > last.Number {
			options.AttemptStart = last.OutputEnd
		} else if !r.State.Final() {
			options.Failed = true // it waits for its next attempt
		}
	}
	return options
}

// Search finds the lines of a task's output that match.
func (rd *Reader) Search(ctx context.Context, ref task.Ref, resolve Resolve, pattern *regexp.Regexp, around int) (found format.SearchResult, t task.Task, err error) {
	r, err := rd.Store.Find(ref)
	if err != nil {
		return found, t, err
	}
	options := resolve(r.Budget)
	if r.Elsewhere() {
		return rd.searchRemote(ctx, r, options, pattern, around)
	}
	t, err = rd.follow(ctx, r, options.Lines.First > 1, 0, func(in *snapshot) (bool, error) {
		found, err = search(in, options, pattern, around)
		return true, err
	})
	return found, t, err
}

func search(in *snapshot, options format.Options, pattern *regexp.Regexp, around int) (format.SearchResult, error) {
	return format.Search(in.source, format.SearchOptions{
		Pattern: pattern, Context: around, MaxChars: options.MaxChars, MaxLines: options.MaxLines, Lines: options.Lines,
		Encoding: cmp.Or(options.Encoding, in.record.Encoding),
	})
}
