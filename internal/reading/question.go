package reading

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// maxSentBytes bounds the raw output in a question or an answer.
	maxSentBytes = 1 << 20
	// copyBytes is the end of an output that its owner keeps: a tail of the default size.
	copyBytes = 32 << 10
	// Up to this size a brief is the output itself, so the owner can make it.
	briefFromBytes = 2000
	// A brief leaves room for the note that the rest is elsewhere, within the default limit.
	briefChars = 31_800
)

// Question is what an owner asks a worker of a task's output. One of the pointers is set.
type Question struct {
	UID string
	// Limit is how long Beyond waits and Match searches.
	Limit  time.Duration
	Beyond *int64 // nothing, but only once the output is longer
	Read   *int64 // the first stored bytes from this offset on
	Match  *int64 // whether Pattern matches from this offset on
	Search *format.Options
	View   *format.Options
	Cause  *int // the room for its quote
	Last   bool // the last match of Pattern

	Pattern string
	Around  int

	// A view's baseline is the worker's choice, unless one of these is set.
	NoBaseline   bool
	BaselineUID  string
	BaselineName string // of BaselineText
	BaselineText []byte
}

// Answer has the fields that its question is about.
type Answer struct {
	Report   task.Report
	Offset   int64 // of Data, or where a match goes on
	Data     []byte
	Matched  bool
	TimeIsUp bool
	Found    format.SearchResult
	View     format.View
	Compared bool
	Baseline int64  // by the owner's id
	Key      string // of a cause, whose lines are in View
}

// Answer reads a guest's output for its owner. path is the file as the owner is to name it.
func (rd *Reader) Answer(ctx context.Context, r storage.Record, path string, q Question) (a Answer, err error) {
	var wait time.Duration
	if q.Beyond != nil {
		wait = q.Limit
	}
	options := cmp.Or(q.View, q.Search)
	indexed := options != nil && (format.NeedsIndex(*options) || options.Lines.First > 1)
	_, err = rd.follow(ctx, r, indexed, wait, func(in *snapshot) (bool, error) {
		if in.source.Removed {
			return true, task.Errorf(task.NotFound, "the output was removed")
		}
		in.source.Path = path
		a, err = rd.answer(ctx, in, q)
		a.Report.OutputPath = path
		return q.Beyond == nil || in.source.Size > *q.Beyond, err
	})
	return a, err
}

func (rd *Reader) answer(ctx context.Context, in *snapshot, q Question) (a Answer, err error) {
	a.Report = in.record.Report()
	pattern, err := regexp.Compile(q.Pattern)
	switch {
	case err != nil || q.Beyond != nil:
	case q.Read != nil:
		a.Offset, a.Data, err = readFrom(in.source, *q.Read, maxSentBytes)
	case q.Match != nil:
		in.source.Data = timedReader{in.source.Data, time.Now(), max(q.Limit, shortestSearch)}
		a.Matched, a.Offset, err = format.MatchEncoded(in.source, in.record.Encoding, pattern, *q.Match)
		if errors.Is(err, errTimeIsUp) {
			a.TimeIsUp, a.Offset, err = true, max(a.Offset, *q.Match), nil
		}
	case q.Search != nil:
		a.Found, err = search(in, *q.Search, pattern, q.Around)
	case q.View != nil:
		baseline := rd.askedBaseline(ctx, &in.record, q)
		defer baseline.file.Close()
		options := withHints(*q.View, &in.record)
		options.Baseline = baseline.Baseline
		a.View, err = format.Render(in.source, options)
		a.Compared, a.Baseline = baseline.Baseline != nil, baseline.id
	case q.Last:
		err = answerLast(in, pattern, &a)
	case q.Cause != nil:
		a.Key, a.View.Content, err = causeOf(in, *q.Cause)
	default:
		err = task.Errorf(task.Invalid, "taskd on the worker does not know this request; upgrade it")
	}
	return a, err
}

// askedBaseline gives a guest no other machine's task to be compared with.
func (rd *Reader) askedBaseline(ctx context.Context, of *storage.Record, q Question) openedBaseline {
	if q.BaselineName != "" {
		return openedBaseline{Baseline: &format.Baseline{Source: sourceOf(q.BaselineText, ""), Name: q.BaselineName}}
	}
	if of.Elsewhere() {
		return openedBaseline{}
	}
	choice := Baseline{None: q.NoBaseline || q.BaselineUID != ""}
	if q.BaselineUID != "" {
		records, _ := rd.Store.WithUIDs([]string{q.BaselineUID})
		if r := records[q.BaselineUID]; r != nil && r.Guest.V.Owner == of.Guest.V.Owner {
			choice = Baseline{Task: r.ID}
		}
	}
	baseline := rd.openBaseline(ctx, of, choice, q.View.View)
	if r, err := rd.Store.Get(baseline.id); err == nil {
		baseline.id, baseline.Name = r.Guest.V.OwnersID, fmt.Sprint("task ", r.Guest.V.OwnersID)
	}
	return baseline
}

// readFrom returns the first stored bytes at or after an offset, and where they start.
func readFrom(src format.Source, from, limit int64) (offset int64, data []byte, err error) {
	if gap, dropped := src.GapAt(from); dropped {
		from = gap.End.Offset
	}
	if from < 0 || from >= src.Size {
		return from, nil, nil
	}
	_, to := src.Stored(from)
	data, err = src.Read(from, min(to, from+limit))
	return from, data, err
}

// Copy makes what a finished guest's owner keeps of its output. What cannot be read is left out.
func (rd *Reader) Copy(ctx context.Context, r storage.Record, path string) (made task.Copy) {
	in, err := rd.open(ctx, r, false)
	if err != nil || in.file == nil {
		return made
	}
	defer in.file.Close()
	end := in.source.Size
	if gap, dropped := in.source.GapAt(end - 1); dropped {
		end = gap.Start.Offset
	}
	start, _ := in.source.Stored(max(end-1, 0))
	made.Start, made.Tail, _ = readFrom(in.source, max(start, end-copyBytes), copyBytes)
	if in.source.Size <= briefFromBytes {
		return made
	}
	brief := format.Options{View: "brief", MaxChars: briefChars, Condense: format.DefaultCondense()}
	if a, err := rd.Answer(ctx, r, path, Question{View: &brief}); err == nil {
		made.Brief = a.View.Content
		if a.Compared {
			made.Baseline = a.Baseline
		}
	}
	return made
}
