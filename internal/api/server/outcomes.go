package server

import (
	"io"
	"strings"
	"time"

	"taskd/internal/api"
	"taskd/internal/lifecycle"
	"taskd/internal/reading"
	"taskd/internal/task"
)

// originParameters say where output came from that taskd did not capture.
var originParameters = []string{"name", "command", "cwd", "project", "wrapped", "exit_code", "encoding", "started", "stopped", "partial"}

func (c *call) origin() (lifecycle.Origin, reading.Witnessed) {
	origin := lifecycle.Origin{Name: c.query.Get("name"), Command: strings.TrimSpace(c.query.Get("command")), Cwd: c.query.Get("cwd")}
	origin.Encoding = parameter(c, "encoding", "", task.ParseEncoding)
	origin.Project, origin.Wrapped = c.query.Get("project"), c.flag("wrapped")
	if c.query.Has("exit_code") {
		origin.ExitCode = new(int(c.integer("exit_code", 0, 0, task.MaxExitCode)))
	}
	return origin, reading.Witnessed{Started: parameter(c, "started", time.Time{}, parseInstant), Stopped: c.flag("stopped"), Partial: c.flag("partial")}
}

func parseInstant(option, text string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return at, task.Errorf(task.Invalid, "%s must be a time such as 2026-01-31T08:00:00.25Z, got %.60q", option, text)
	}
	return at, nil
}

func (s *Server) importOutput(c *call) (any, error) {
	origin, witnessed := c.origin()
	if c.err != nil {
		return nil, c.err
	}
	id, err := s.Engine.Import(origin, c.r.Body)
	if err == nil {
		s.Reader.Recorder.Imported(c.context(), id, witnessed)
	}
	return s.taskMade(id, err)
}

func (s *Server) compare(c *call) (any, error) {
	origin, witnessed := c.origin()
	text, err := io.ReadAll(io.LimitReader(c.r.Body, api.MaxRequestBytes+1))
	switch {
	case c.err != nil:
		return nil, c.err
	case err != nil:
		return nil, task.Errorf(task.Invalid, "the input broke off, so its outcome was not kept: %v", err)
	case len(text) > api.MaxRequestBytes:
		return nil, task.Errorf(task.TooLarge, "the output is longer than the limit of %d bytes; store it with /v1/import", api.MaxRequestBytes)
	}
	origin.Wrapped = true // a record without output or outcome is of no use
	id, err := s.Engine.Import(origin, strings.NewReader(""))
	if err != nil {
		return nil, err
	}
	return api.Compared{Task: id, Lines: listOf(s.Reader.Recorder.Compare(c.context(), id, witnessed, text))}, nil
}
