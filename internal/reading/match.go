package reading

import (
	"context"
	"errors"
	"io"
	"regexp"
	"time"

	"taskd/internal/format"
	"taskd/internal/task"
)

// However short the timeout, the output that is already there is searched this long.
const shortestSearch = 500 * time.Millisecond

// Match is how a wait for a match ended.
type Match struct {
	Task    task.Task
	Matched bool
	// Exhausted says that the task has ended and all its output was searched.
	Exhausted bool
}

// WaitForMatch returns when the output after from matches, the task has ended or the
// time is up, also in the middle of a search.
func (rd *Reader) WaitForMatch(ctx context.Context, ref task.Ref, pattern *regexp.Regexp, from int64, limit time.Duration) (m Match, err error) {
	r, err := rd.Store.Find(ref)
	if err != nil {
		return m, err
	}
	if r.Elsewhere() {
		return rd.matchRemote(ctx, r, pattern, from, limit)
	}
	began := time.Now()
	m.Task, err = rd.follow(ctx, r, false, limit, func(in *snapshot) (bool, error) {
		in.source.Data = timedReader{in.source.Data, began, max(limit, shortestSearch)}
		m.Matched, from, err = format.MatchEncoded(in.source, r.Encoding, pattern, from)
		return m.Matched, err
	})
	if errors.Is(err, errTimeIsUp) {
		return m, nil
	}
	m.Exhausted = m.Task.State.Final()
	return m, err
}

var errTimeIsUp = errors.New("the time is up")

type timedReader struct {
	io.ReaderAt
	began time.Time
	limit time.Duration
}

func (r timedReader) ReadAt(p []byte, offset int64) (int, error) {
	if time.Since(r.began) > r.limit {
		return 0, errTimeIsUp
	}
	return r.ReaderAt.ReadAt(p, offset)
}
