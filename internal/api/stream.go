package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"taskd/internal/task"
)

// Stream copies a task's stored bytes to a writer.
type Stream struct {
	To     io.Writer
	Cursor int64         // where to start; it moves on with each byte written
	Follow bool          // go on until the task has ended
	Wait   time.Duration // without Follow, how long to wait for the first byte
	// OnGap is told of bytes that were dropped or removed.
	OnGap func(size int64)

	writeErr error
}

// Write passes bytes on and counts them.
func (s *Stream) Write(data []byte) (n int, err error) {
	n, s.writeErr = s.To.Write(data)
	s.Cursor += int64(n)
	return n, s.writeErr
}

// Stream writes each byte once, however often the daemon restarts.
func (c *Client) Stream(ctx context.Context, ref task.Ref, s *Stream) error {
	if s.Wait > 0 && !s.Follow {
		ctx = Within(ctx, s.Wait)
	}
	ref, err := c.Pin(ctx, ref)
	r := get(taskPath(ref, "/raw"), nil)
	r.needsKeeper = s.Follow || s.Wait > 0
	start, addWait := s.Cursor, waiting(s.Wait)
	r.prepare = func(r *request) {
		r.query = parameters{}.flag("contiguous", true).flag("follow", s.Follow).number("cursor", s.Cursor)
		if s.Cursor == start {
			addWait(r.query)
		}
	}
	for more := true; more && err == nil; {
		err = c.deliver(ctx, r, func(response *http.Response) error {
			if err := s.copy(response); err != nil {
				return err
			}
			more = response.Trailer.Get(TrailerMore) == "true"
			return nil
		})
	}
	return err
}

func (s *Stream) copy(response *http.Response) error {
	offset, err := strconv.ParseInt(response.Header.Get(HeaderOffset), 10, 64)
	if err != nil {
		return errors.New("the daemon did not say where its output starts")
	}
	if offset > s.Cursor {
		s.OnGap(offset - s.Cursor)
		s.Cursor = offset
	}
	_, err = io.Copy(s, response.Body)
	if err != nil && s.writeErr == nil {
		return lostError{err}
	}
	return err
}
