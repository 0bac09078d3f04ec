package reading

import (
	"cmp"
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// A cause is looked for in this much of the end of each failure's output.
const causeBytes = 4 << 20

const (
	headingChars  = 80  // about what a group's ids and parameters take
	shortestQuote = 120 // below this, fewer causes are shown instead
)

// Summary says how the selected tasks are going, and groups the failures by cause.
// Their quotes share the room of a text of limit characters.
func (rd *Reader) Summary(ctx context.Context, selection task.Selection, limit int) (task.Summary, error) {
	byState, counts, err := rd.Store.TallyOf(selection, task.Running, task.Failed, task.TimedOut, task.Lost)
	summary := task.Summary{Counts: counts, Failures: []task.FailureGroup{}}
	if err != nil {
		return summary, err
	}
	for _, n := range counts {
		summary.Total += n
	}
	if summary.TimeLeft, err = rd.timeLeft(byState, int(counts[task.Queued]+counts[task.Paused])); err != nil {
		return summary, err
	}
	if summary.OtherCode, err = rd.Store.WithOtherCode(selection); err != nil {
		return summary, err
	}
	if summary.MissingResults, err = rd.Store.WithMissingResults(selection); err != nil {
		return summary, err
	}
	failed := slices.Concat(byState[task.Failed].IDs.V, byState[task.TimedOut].IDs.V, byState[task.Lost].IDs.V)
	slices.Sort(failed)
	if summary.Failures, err = rd.groupFailures(ctx, failed); err != nil {
		return summary, err
	}
	if err := rd.keepConfined(selection, summary.Failures); err != nil {
		return summary, err
	}
	return summary, rd.shortenQuotes(ctx, summary.Failures, limit)
}

// shortenQuotes quotes again where room is short, since a cut could lose the very cause.
func (rd *Reader) shortenQuotes(ctx context.Context, groups []task.FailureGroup, limit int) error {
	share := (limit-headingChars)/max(len(groups), 1) - headingChars
	room := max(share*4/5, shortestQuote) // the rest indents its lines
	for i := range min(len(groups), limit/shortestQuote+1) {
		if utf8.RuneCountInString(groups[i].Content) <= room {
			continue
		}
		err := rd.Store.Each(groups[i].IDs[:1], func(r *storage.Record) (err error) {
			_, groups[i].Content, err = rd.cause(ctx, r, room)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// timeLeft takes each task to last as long as those that passed did on average, and
// as many to run at once as do now. It has no answer once a task has shown that it is
// not like those, by running twice as long as any of them.
func (rd *Reader) timeLeft(byState map[task.State]storage.Tally, waiting int) (*task.Duration, error) {
	running := byState[task.Running].IDs.V
	mean := time.Duration(cmp.Or(byState[task.Succeeded].Took, byState[task.TimedOut].Took, byState[task.Failed].Took))
	longest := time.Duration(max(byState[task.Succeeded].Longest, byState[task.TimedOut].Longest, byState[task.Failed].Longest))
	if mean <= 0 || len(running) == 0 {
		return nil, nil
	}
	var ends []time.Duration
	var overdue bool
	slices.Sort(running)
	err := rd.Store.Each(running, func(r *storage.Record) error {
		ran := time.Since(time.Unix(0, cmp.Or(r.StartedAt, time.Now().UnixNano())))
		ends, overdue = append(ends, max(mean-ran, 0)), overdue || ran > 2*longest+time.Second
		return nil
	})
	if err != nil || len(ends) == 0 || overdue {
		return nil, err
	}
	// The waiting tasks take turns, and the last of them follows one of those that run.
	slices.Sort(ends)
	left := ends[len(ends)-1]
	if waiting > 0 {
		left = ends[(waiting-1)%len(ends)] + mean*time.Duration((waiting-1)/len(ends)+1)
	}
	if due := byState[task.Queued].LastDue; due != 0 {
		left = max(left, time.Until(time.Unix(0, due))+mean)
	}
	return new(task.Duration(max(left.Round(time.Second), time.Second))), nil
}

func (rd *Reader) groupFailures(ctx context.Context, ids []int64) ([]task.FailureGroup, error) {
	groups, byKey := []task.FailureGroup{}, map[string]int{}
	err := rd.Store.Each(ids, func(r *storage.Record) error {
		key, content, err := rd.cause(ctx, r, 0)
		if err != nil {
			return err
		}
		outcome := rd.Live.Present(r).Outcome()
		key = outcome + key // a crash and an exit can follow the same last line
		i, known := byKey[key]
		if !known {
			i, byKey[key] = len(groups), len(groups)
			groups = append(groups, task.FailureGroup{Outcome: outcome, Content: content, Machine: r.Remote.V.Machine})
		} else if groups[i].Machine != r.Remote.V.Machine {
			groups[i].Machine = ""
		}
		groups[i].IDs, groups[i].Params = append(groups[i].IDs, r.ID), append(groups[i].Params, r.Params)
		return ctx.Err()
	})
	slices.SortStableFunc(groups, func(a, b task.FailureGroup) int { return len(b.IDs) - len(a.IDs) })
	return groups, err
}

// cause returns a key that like failures share, and the lines that show this one
// in room characters, or in the usual room if that is 0.
func (rd *Reader) cause(ctx context.Context, r *storage.Record, room int) (key, content string, err error) {
	if r.Elsewhere() {
		return rd.causeRemote(ctx, *r, room)
	}
	in, err := rd.open(ctx, *r, false)
	if err != nil || in.file == nil {
		return "", "", err
	}
	defer in.file.Close()
	return causeOf(in, room)
}

func causeOf(in *snapshot, room int) (key, content string, err error) {
	if in.source.Size == 0 {
		return "", "", nil
	}
	options := withHints(format.Options{Condense: format.DefaultCondense(), MaxChars: room}, &in.record)
	options.AttemptStart = max(options.AttemptStart, in.source.Size-causeBytes)
	values := make([]string, len(in.record.Params))
	for i, param := range in.record.Params {
		values[i] = string(param.Value)
	}
	return format.Cause(in.source, options, values...)
}
