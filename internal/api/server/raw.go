package server

import (
	"errors"
	"io"
	"net/http"
	"strconv"

	"taskd/internal/api"
	"taskd/internal/task"
)

var errGap = errors.New("the contiguous bytes end here")

// rawWriter sends runs of output. Its header waits for the first byte, as only then
// is it certain where the answer starts.
type rawWriter struct {
	call       *call
	position   int64
	skipped    int64
	contiguous bool
}

func (s *Server) raw(c *call) (any, error) {
	out := &rawWriter{call: c, position: c.integer("cursor", 0, 0, task.Unbounded), contiguous: c.flag("contiguous")}
	limit, toEnd := c.duration("wait", 0), c.flag("follow")
	if toEnd {
		limit = task.Forever
	}
	if c.err != nil {
		return nil, c.err
	}
	if !out.contiguous { // its caller cannot see the gaps, and may not see a trailer
		t, err := s.Engine.Status.Get(c.context(), c.ref())
		if err != nil {
			return nil, err
		}
		c.w.Header().Set(api.HeaderMissing, strconv.FormatInt(t.MissingBytes(), 10))
	}
	err := s.Reader.Stream(c.context(), c.ref(), out.position, limit, toEnd, out.emit)
	if err != nil && !errors.Is(err, errGap) {
		return nil, err
	}
	out.begin()
	c.w.Header().Set(api.TrailerMore, strconv.FormatBool(err != nil))
	c.w.Header().Set(api.TrailerSkipped, strconv.FormatInt(out.skipped, 10))
	return nil, nil
}

func (w *rawWriter) emit(offset int64, run io.Reader) error {
	if offset > w.position && w.contiguous && w.call.streaming {
		return errGap
	}
	w.skipped += max(offset-w.position, 0)
	w.position = offset
	if n, err := io.Copy(w, run); err != nil || n == 0 {
		return err
	}
	return http.NewResponseController(w.call.w).Flush()
}

func (w *rawWriter) Write(data []byte) (int, error) {
	w.begin()
	n, err := w.call.w.Write(data)
	w.position += int64(n)
	return n, err
}

func (w *rawWriter) begin() {
	if w.call.streaming {
		return
	}
	w.call.streaming = true
	header := w.call.w.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Trailer", api.TrailerMore+", "+api.TrailerSkipped)
	header.Set(api.HeaderOffset, strconv.FormatInt(w.position, 10))
	w.call.w.WriteHeader(http.StatusOK)
}
