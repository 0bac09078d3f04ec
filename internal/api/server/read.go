package server

import (
	"cmp"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/lifecycle"
	"taskd/internal/storage"
	"taskd/internal/task"
)

func (s *Server) status(c *call) (any, error) { return s.Engine.Get(c.context(), c.ref()) }

func (s *Server) list(c *call) (any, error) {
	states, err := task.ParseStates(c.query["state"])
	filter := storage.Filter{States: states, Group: c.query.Get("group"), Before: c.integer("before", 0, 1, task.Unbounded)}
	limit := c.integer("limit", api.DefaultListLimit, 1, api.MaxListLimit)
	if err = cmp.Or(err, c.err); err != nil {
		return nil, err
	}
	page, err := s.Engine.List(c.context(), filter, int(limit))
	return api.Page{Tasks: listOf(page.Tasks), Total: page.Total, Next: task.OrNil(page.Next), Seq: page.Seq}, err
}

func (s *Server) output(c *call) (any, error) {
	asked := c.budget()
	defaultLines := parameter(c, "default_max_lines", 0, task.ParseLines)
	cursor := c.integer("cursor", 0, 0, task.Unbounded)
	lines := parameter(c, "lines", format.LineRange{}, task.ParseLineRange)
	timeout := parameter(c, "until", lifecycle.ViewWait{}, parseUntil)
	timeout.Limit = c.duration("wait", timeout.Limit)
	settings, err := s.callersConfig(c)
	if err == nil {
		settings, err = settings.Override(c.query["set"])
	}
	if err = cmp.Or(c.err, err); err != nil {
		return nil, err
	}
	view, t, err := s.Engine.View(c.context(), c.ref(), func(stored task.Budget) format.Options {
		options := settings.Options(asked.Or(stored), defaultLines)
		options.Cursor, options.Lines = cursor, lines
		return options
	}, timeout)
	return api.Output{View: view, Task: &t}, err
}

func parseUntil(option, text string) (lifecycle.ViewWait, error) {
	if text != "end" {
		return lifecycle.ViewWait{}, task.Errorf(task.Invalid, `%s can only be "end", got %.60q; /v1/wait waits for a pattern`, option, text)
	}
	return lifecycle.ViewWait{Limit: lifecycle.Forever, UntilEnd: true}, nil
}

func (s *Server) search(c *call) (any, error) {
	if !c.query.Has("pattern") {
		return nil, task.Errorf(task.Invalid, "give the regular expression as the parameter pattern")
	}
	asked := c.budget()
	around := c.integer("context", 0, 0, api.MaxSearchContext)
	lines := parameter(c, "lines", format.LineRange{}, task.ParseLineRange)
	pattern, patternErr := task.ParsePattern(c.query.Get("pattern"), c.flag("ignore_case"))
	settings, err := s.callersConfig(c)
	if err = cmp.Or(c.err, patternErr, err); err != nil {
		return nil, err
	}
	resolve := func(stored task.Budget) format.Options {
		options := settings.Options(asked.Or(stored), 0)
		options.Lines = lines
		return options
	}
	found, t, err := s.Engine.Search(c.context(), c.ref(), resolve, pattern, int(around))
	return api.Found{SearchResult: found, Task: t}, err
}
