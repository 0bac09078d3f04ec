package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"taskd/internal/api"
	"taskd/internal/task"
)

// heldBytes of an answer are kept back, so that a failure in a short one can still be its answer.
const heldBytes = 256 << 10

// The next run after one of more tasks than this may take a while to find, so it is sent at once.
const longRun = 2000

// taskWriter writes an answer that starts with a list of tasks, as they are read.
type taskWriter struct {
	c     *call
	held  bytes.Buffer
	count int
}

func (c *call) taskWriter() *taskWriter {
	w := &taskWriter{c: c}
	w.held.WriteString(`{"tasks":[`)
	return w
}

// takesRuns reports whether the caller lets one task stand for those that follow it and are alike.
func (c *call) takesRuns() bool { return strings.Contains(c.r.Header.Get("Prefer"), api.PreferRuns) }

func (w *taskWriter) write(t *task.Task) error {
	if w.count++; w.count > 1 {
		w.held.WriteByte(',')
	}
	data, err := json.Marshal(t)
	w.held.Write(data)
	if err == nil && (w.held.Len() > heldBytes || t.Through-t.ID > longRun) {
		err = cmp.Or(w.flush(), http.NewResponseController(w.c.w).Flush())
	}
	return err
}

func (w *taskWriter) flush() error {
	w.c.streaming = true
	w.c.w.Header().Set("Content-Type", "application/json")
	_, err := w.held.WriteTo(w.c.w)
	return err
}

// end adds the other fields, each with a comma before it.
func (w *taskWriter) end(fields string) error {
	w.held.WriteString("]" + fields + "}\n")
	return w.flush()
}

// changed answers with the tasks that a verb has acted on.
func (s *Server) changed(c *call) func(ids []int64, err error) (any, error) {
	return func(ids []int64, err error) (any, error) {
		w := c.taskWriter()
		if err == nil {
			err = s.Engine.Status.Each(c.context(), ids, c.takesRuns(), w.write)
		}
		if err == nil {
			err = w.end("")
		}
		return nil, err
	}
}
