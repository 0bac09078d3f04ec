package reading

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// A worker cannot be told that nobody listens any more, so it waits no longer than this at a time.
	longestWatch  = 30 * time.Second
	longestSearch = 2 * time.Minute
	retryPause    = time.Second
)

// Workers reaches the output of the tasks that other machines run.
type Workers interface {
	// Ask fails with a task.Away if the task's worker cannot be reached.
	Ask(ctx context.Context, r *storage.Record, q Question) (Answer, error)
}

// missing is the error for output that only a worker had, which is away or has removed it.
type missing struct {
	copy  task.Copy
	where string // says where the output is
	gone  bool   // and not just out of reach
}

func (m *missing) Error() string { return "the output " + m.where }

func asMissing(err error) *missing {
	m, _ := errors.AsType[*missing](err)
	return m
}

// forCaller gives a missing output its code.
func forCaller(r *storage.Record, err error) error {
	if m := asMissing(err); m != nil {
		return task.Errorf(task.Conflict, "the output of task %d %s", r.ID, m.where)
	}
	return err
}

// ask answers from the copy where that is all of the output, and brings r up to date otherwise.
func (rd *Reader) ask(ctx context.Context, r *storage.Record, q Question) (a Answer, err error) {
	var copied task.Copy
	if r.State.Final() {
		if copied, err = rd.Store.Copy(r.ID); err != nil {
			return a, err
		}
	}
	here := &snapshot{record: *r, source: sourceOf(copied.Tail, r.Remote.V.OutputPath)}
	whole := r.Remote.V.Worker == "" || r.State.Final() && r.State != task.Lost && !r.Facts.V.OutputOpen && int64(len(copied.Tail)) == r.Output.V.Bytes
	needsBaseline := q.View != nil && q.BaselineName == "" && (q.BaselineUID != "" || copied.Brief != "" && q.View.View == "brief" && !q.NoBaseline)
	if whole && !needsBaseline || r.Remote.V.Worker == "" {
		return rd.answer(ctx, here, q)
	}
	q.UID = r.UID
	a, err = rd.Workers.Ask(ctx, r, q)
	where := fmt.Sprintf("is no longer on machine %s", r.Remote.V.Machine)
	if away, is := errors.AsType[*task.Away](err); is {
		where = fmt.Sprintf("is on machine %s, which cannot be reached", r.Remote.V.Machine)
		if !away.Why.Since.IsZero() {
			where += " since " + away.Why.Since.UTC().Format(time.RFC3339)
		}
	} else if !task.NotFound.Is(err) {
		if err == nil && (!r.State.Final() || r.Facts.V.OutputOpen) && a.Report.Attempt >= r.Attempt {
			r.TakeProgress(&a.Report)
		}
		return a, err
	}
	if whole && (q.BaselineUID != "" || !fits(copied.Brief, q.View)) {
		return rd.answer(ctx, here, q)
	}
	if whole {
		return copiedBrief(r, copied), nil
	}
	return a, &missing{copied, where, task.NotFound.Is(err)}
}

func sourceOf(data []byte, path string) format.Source {
	return format.Source{Data: bytes.NewReader(data), Size: int64(len(data)), Path: path}
}

// followRemote is follow for a task of another machine. look returns how much output it saw.
// An output that is missing ends the wait only once the task has ended.
func (rd *Reader) followRemote(ctx context.Context, r *storage.Record, limit time.Duration, look func(left time.Duration) (done bool, seen int64, err error)) error {
	for began := time.Now(); ; {
		done, seen, err := look(limit - time.Since(began))
		left := limit - time.Since(began)
		if done || r.State.Final() || left <= 0 || err != nil && asMissing(err) == nil {
			return err
		}
		if err := rd.awaitMore(ctx, r, seen, left, err != nil); err != nil {
			return err
		}
	}
}

// awaitMore returns when the record or the link has changed, or the worker has more output.
func (rd *Reader) awaitMore(ctx context.Context, r *storage.Record, seen int64, limit time.Duration, away bool) error {
	waiting, wake := context.WithCancel(ctx)
	defer wake()
	before := *r
	if r.Remote.V.Worker != "" {
		go rd.watchWorker(waiting, &before, seen, away, wake)
	}
	looks := 0
	_, _ = rd.Live.Await(waiting, r.ID, limit, func() (bool, error) {
		looks++
		now, err := rd.Store.Get(r.ID)
		return looks > 1 || now.State != before.State || now.Remote.V.Worker != before.Remote.V.Worker, err
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	now, err := rd.Store.Get(r.ID)
	if err == nil {
		*r = now
	}
	return err
}

func (rd *Reader) watchWorker(ctx context.Context, r *storage.Record, seen int64, away bool, wake func()) {
	if !away {
		a, err := rd.Workers.Ask(ctx, r, Question{UID: r.UID, Beyond: &seen, Limit: longestWatch})
		if err == nil && (a.Report.Bytes > seen || !a.Report.State.Final()) {
			wake()
			return
		}
	}
	// The worker's return, or the task's end, comes as a change. This is for when it does not.
	time.AfterFunc(retryPause, wake)
}

func (rd *Reader) viewRemote(ctx context.Context, r storage.Record, options format.Options, q Query) (viewed Viewed, err error) {
	question := Question{View: &options, NoBaseline: q.Baseline.None}
	chosen := rd.sendBaseline(ctx, &r, q.Baseline, &question)
	var a Answer
	err = rd.followRemote(ctx, &r, q.Wait, func(time.Duration) (bool, int64, error) {
		a, err = rd.ask(ctx, &r, question)
		return a.View.Cursor > options.Cursor, a.Report.Bytes, err
	})
	if m := asMissing(err); m != nil {
		a, err = viewOfCopy(&r, m, options)
	}
	viewed = Viewed{View: a.View, Task: rd.Live.Present(&r)}
	if a.Compared {
		viewed.Baseline = max(a.Baseline, chosen)
	}
	return viewed, forCaller(&r, err)
}

// sendBaseline names a baseline that the worker has, and adds the end of any other.
// It returns the task that was chosen, or 0.
func (rd *Reader) sendBaseline(ctx context.Context, of *storage.Record, choice Baseline, q *Question) int64 {
	if choice.Task == 0 && choice.File == "" {
		return 0
	}
	if r, _ := rd.Store.Get(choice.Task); r.Elsewhere() && r.Remote.V.Worker != "" && r.Remote.V.Worker == of.Remote.V.Worker {
		q.BaselineUID = r.UID
		return r.ID
	}
	baseline := rd.openBaseline(ctx, of, choice, "")
	defer baseline.file.Close()
	q.NoBaseline = true
	if baseline.Baseline != nil {
		end := sourceFrom(baseline.Source, max(baseline.Size-maxSentBytes, 0))
		q.BaselineText, _ = end.Read(0, end.Size)
		q.BaselineName = baseline.Name
	}
	return baseline.id
}

// fetchBaseline gets the end of an output that another machine has.
func (rd *Reader) fetchBaseline(ctx context.Context, r storage.Record) openedBaseline {
	from := max(r.Output.V.Bytes-maxSentBytes, 0)
	if attempts := r.Attempts.V; len(attempts) > 1 {
		from = max(from, attempts[len(attempts)-1].OutputStart)
	}
	a, err := rd.ask(ctx, &r, Question{Read: &from})
	if err != nil {
		return openedBaseline{}
	}
	return openedBaseline{Baseline: &format.Baseline{Source: sourceOf(a.Data, ""), Name: fmt.Sprint("task ", r.ID)}, id: r.ID}
}

func (rd *Reader) searchRemote(ctx context.Context, r storage.Record, options format.Options, pattern *regexp.Regexp, around int) (format.SearchResult, task.Task, error) {
	a, err := rd.ask(ctx, &r, Question{Search: &options, Pattern: pattern.String(), Around: around})
	return a.Found, rd.Live.Present(&r), forCaller(&r, err)
}

func (rd *Reader) matchRemote(ctx context.Context, r storage.Record, pattern *regexp.Regexp, from int64, limit time.Duration) (m Match, err error) {
	var a Answer
	err = rd.followRemote(ctx, &r, limit, func(left time.Duration) (bool, int64, error) {
		for began := time.Now(); ; {
			a, err = rd.ask(ctx, &r, Question{Match: &from, Pattern: pattern.String(), Limit: min(left-time.Since(began), longestSearch)})
			from = max(from, a.Offset)
			if !a.TimeIsUp || time.Since(began) >= left {
				return a.Matched, a.Report.Bytes, err
			}
		}
	})
	if gone := asMissing(err); gone != nil && !r.State.Final() {
		err = nil // the time is up
	} else if gone != nil {
		tail := sourceOf(gone.copy.Tail, "")
		a.Matched, _, _ = format.MatchEncoded(tail, r.Encoding, pattern, min(max(from-gone.copy.Start, 0), tail.Size))
		if a.Matched {
			err = nil
		}
	}
	return Match{Task: rd.Live.Present(&r), Matched: a.Matched, Exhausted: r.State.Final() && !a.TimeIsUp}, forCaller(&r, err)
}

func (rd *Reader) streamRemote(ctx context.Context, r storage.Record, cursor int64, limit time.Duration, toEnd bool, emit func(offset int64, run io.Reader) error) error {
	start := cursor
	err := rd.followRemote(ctx, &r, limit, func(time.Duration) (bool, int64, error) {
		// What comes meanwhile is left to the next look, or a task that prints fast would never let this end.
		for end := int64(-1); cursor < end || end < 0; {
			a, err := rd.ask(ctx, &r, Question{Read: &cursor})
			if m := asMissing(err); m != nil && r.State.Final() && (m.gone || m.holdsEnd(&r, cursor)) {
				a, err = m.readCopy(&r, cursor), nil
			}
			if err == nil {
				err = emit(a.Offset, bytes.NewReader(a.Data))
			}
			if err != nil {
				return false, cursor, err
			}
			cursor = a.Offset + int64(len(a.Data))
			if end < 0 || len(a.Data) == 0 {
				end = a.Report.Bytes
			}
		}
		return !toEnd && cursor > start, cursor, nil
	})
	if asMissing(err) != nil && limit > 0 && !r.State.Final() {
		return nil // the time is up
	}
	return forCaller(&r, err)
}

func (rd *Reader) causeRemote(ctx context.Context, r storage.Record, room int) (key, content string, err error) {
	a, err := rd.ask(ctx, &r, Question{Cause: &room})
	if m := asMissing(err); m != nil {
		r.Attempts.V = nil // their offsets are not those of the copy
		return causeOf(&snapshot{record: r, source: sourceOf(m.copy.Tail, "")}, room)
	}
	return a.Key, a.View.Content, err
}
