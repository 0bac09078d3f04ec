package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
)

func (s *Server) wait(c *call) (any, error) {
	var q api.WaitRequest
	if err := c.decode(&q, api.MaxBatchBytes); err != nil {
		return nil, err
	}
	seq, err := s.Reader.Store.LastEvent()
	switch {
	case err != nil:
		return nil, err
	case q.Cursor < 0 || q.Cursor > 0 && q.Until == "":
		return nil, task.Errorf(task.Invalid, "cursor is where until starts to search; give both, and a cursor of 0 or more")
	case q.Until != "":
		return s.waitForMatch(c, q, seq)
	}
	began := time.Now()
	ids, err := s.waitedFor(q)
	if err != nil {
		return nil, err
	}
	limit := orDefault(q.Timeout, task.Forever)
	if limit > 0 && limit != task.Forever {
		limit = max(limit-time.Since(began), 1)
	}
	w := c.taskWriter()
	ended, err := s.Engine.Status.Wait(c.context(), ids, limit, c.takesRuns(), w.write)
	if err != nil {
		return nil, err
	}
	s.Reader.Recorder.BeforeTelling(c.context(), ids...)
	return nil, w.end(fmt.Sprintf(`,"reason":%q,"seq":%d`, reason(false, ended), seq))
}

func (s *Server) waitedFor(q api.WaitRequest) ([]int64, error) {
	switch named := !q.Empty() || q.All; {
	case named == (q.Ranges != nil):
		return nil, task.Errorf(task.Invalid, "name the tasks to wait for, or ask for all, or give their ranges")
	case named:
		return s.Engine.Status.Select(q.Selection, q.All)
	}
	highest, err := s.Reader.Store.LastID()
	if err != nil {
		return nil, err
	}
	return q.Ranges.IDs(highest)
}

func (s *Server) selectTasks(c *call) (any, error) {
	var q api.SelectRequest
	if err := c.decode(&q, api.MaxBatchBytes); err != nil {
		return nil, err
	}
	ids, err := s.waitedFor(api.WaitRequest{Selection: q.Selection, All: q.All})
	return api.Selected{Ranges: api.RangesOf(ids)}, err
}

func (s *Server) waitForMatch(c *call, q api.WaitRequest, seq int64) (any, error) {
	if len(q.Tasks) != 1 || q.All || q.Narrows() || q.Ranges != nil {
		return nil, task.Errorf(task.Invalid, "until watches the output of one task; name exactly one")
	}
	pattern, err := task.ParsePattern(q.Until, false)
	if err != nil {
		return nil, err
	}
	match, err := s.Reader.WaitForMatch(c.context(), q.Tasks[0], pattern, q.Cursor, orDefault(q.Timeout, task.Forever))
	if err == nil && !match.Matched {
		s.Engine.Status.Reported(match.Task)
	}
	return api.Waited{Tasks: []task.Task{match.Task}, Reason: reason(match.Matched, match.Exhausted), Seq: seq}, err
}

func reason(matched, ended bool) string {
	switch {
	case matched:
		return api.Matched
	case ended:
		return api.Ended
	default:
		return api.TimedOut
	}
}

// resumePoint is the event after which the caller wants news: by default the newest.
func (s *Server) resumePoint(c *call) (int64, error) {
	const header = "Last-Event-ID"
	newest, err := s.Reader.Store.LastEvent()
	after := newest
	if id := c.r.Header.Get(header); id != "" && err == nil {
		after, err = task.ParseInt(header, id, 0, task.Unbounded)
	} else if c.query.Has("after") && err == nil {
		after, err = task.ParseInt("after", c.query.Get("after"), 0, task.Unbounded)
	}
	if err == nil && after > newest {
		err = task.Errorf(task.Expired, "there is no event %d, since the newest is %d; list the tasks again and go on from that answer's seq", after, newest)
	}
	return after, err
}

func (s *Server) events(c *call) (any, error) {
	limit := c.duration("wait", 0)
	after, err := s.resumePoint(c)
	if err = cmp.Or(c.err, err); err != nil {
		return nil, err
	}
	events, err := s.Engine.Status.Events(c.context(), after, limit)
	if len(events) > 0 {
		after = events[len(events)-1].Seq
	}
	return api.Events{Events: listOf(events), Seq: after}, err
}

// eventStream sends server-sent events until the client hangs up.
func (s *Server) eventStream(c *call) (any, error) {
	after, err := s.resumePoint(c)
	if err != nil {
		return nil, err
	}
	events, err := s.Engine.Status.Events(c.context(), after, 0)
	for ; err == nil; events, err = s.Engine.Status.Events(c.context(), after, task.Forever) {
		c.streaming = true
		c.w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events {
			data, _ := json.Marshal(event) // it holds nothing that JSON lacks
			_, _ = fmt.Fprintf(c.w, "id: %d\ndata: %s\n\n", event.Seq, data)
			after = event.Seq
		}
		if err := http.NewResponseController(c.w).Flush(); err != nil {
			return nil, err
		}
	}
	return nil, err
}
