package lifecycle

import (
	"context"
	"io"
	"regexp"
	"time"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Resolve turns the limits that are stored with a task into a view's options.
type Resolve func(stored task.Budget) format.Options

// ViewWait says how long a view may be put off, and for what.
type ViewWait struct {
	Limit    time.Duration
	UntilEnd bool // otherwise until there is something after the cursor
}

// View renders a task's output.
func (e *Engine) View(ctx context.Context, ref task.Ref, resolve Resolve, timeout ViewWait) (view format.View, t task.Task, err error) {
	var r storage.Record
	if timeout.UntilEnd {
		r, err = e.awaitEnd(ctx, ref, timeout.Limit)
		timeout.Limit = 0
	} else {
		r, err = e.store.Find(ref)
	}
	if err != nil {
		return view, t, err
	}
	options := resolve(r.Budget)
	t, err = e.follow(ctx, r, format.NeedsIndex(options), timeout.Limit, func(in *reading) (bool, error) {
		options.Argv, options.Failed = in.record.Argv, hasFailed(&in.record)
		view, err = format.Render(in.source, options)
		return view.Cursor > options.Cursor, err
	})
	return view, t, err
}

func hasFailed(r *storage.Record) bool {
	if r.State == task.Imported {
		return r.ExitCode != nil && *r.ExitCode != 0
	}
	return r.State.Final() && r.State != task.Succeeded
}

// Search finds the lines of a task's output that match.
func (e *Engine) Search(ctx context.Context, ref task.Ref, resolve Resolve, pattern *regexp.Regexp, around int) (found format.SearchResult, t task.Task, err error) {
	r, err := e.store.Find(ref)
	if err != nil {
		return found, t, err
	}
	options := resolve(r.Budget)
	t, err = e.follow(ctx, r, options.Lines.First > 1, 0, func(in *reading) (bool, error) {
		found, err = format.Search(in.source, format.SearchOptions{Pattern: pattern, Context: around, MaxChars: options.MaxChars, MaxLines: options.MaxLines, Lines: options.Lines})
		return true, err
	})
	return found, t, err
}

// Stream hands emit each stored run of bytes from cursor on, with its offset. A gap
// shows as a jump in the offsets, and one at the very end as an empty run.
func (e *Engine) Stream(ctx context.Context, ref task.Ref, cursor int64, limit time.Duration, emit func(offset int64, run io.Reader) error) error {
	r, err := e.store.Find(ref)
	if err != nil {
		return err
	}
	_, err = e.follow(ctx, r, false, limit, func(in *reading) (bool, error) {
		for _, gap := range in.source.Gaps {
			if gap.Start.Offset > cursor {
				if err := emit(cursor, io.NewSectionReader(in.source.Data, cursor, gap.Start.Offset-cursor)); err != nil {
					return false, err
				}
			}
			cursor = max(cursor, gap.End.Offset)
		}
		from := cursor
		cursor = max(cursor, in.source.Size)
		return false, emit(from, io.NewSectionReader(in.source.Data, from, cursor-from))
	})
	return err
}
