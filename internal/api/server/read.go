package server

import (
	"cmp"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/reading"
	"taskd/internal/task"
)

func (s *Server) status(c *call) (any, error) {
	switch activity := c.flag("activity"); {
	case c.err != nil:
		return nil, c.err
	case activity:
		t, err := s.Engine.Status.Inspect(c.context(), c.ref())
		s.Reader.Recorder.AddProgress(c.context(), t)
		return t, err
	}
	return s.Engine.Status.Get(c.context(), c.ref())
}

func (s *Server) output(c *call) (any, error) {
	asked := c.budget()
	defaultLines := parameter(c, "default_max_lines", 0, task.ParseLines)
	cursor := c.integer("cursor", 0, 0, task.Unbounded)
	lines := parameter(c, "lines", format.LineRange{}, task.ParseLineRange)
	encoding := parameter(c, "encoding", "", task.ParseEncoding)
	query := parameter(c, "until", reading.Query{}, parseUntil)
	query.Wait, query.Baseline = c.duration("wait", query.Wait), s.baseline(c)
	settings, err := s.callersConfig(c)
	if err == nil {
		settings, err = settings.Override(c.query["set"])
	}
	if err = cmp.Or(c.err, err); err != nil {
		return nil, err
	}
	query.Resolve = func(stored task.Budget) format.Options {
		options := settings.Options(asked.Or(stored), defaultLines)
		options.Cursor, options.Lines, options.Encoding = cursor, lines, encoding
		return options
	}
	return s.view(c, c.ref(), query)
}

func (s *Server) view(c *call, ref task.Ref, query reading.Query) (any, error) {
	viewed, err := s.Reader.View(c.context(), ref, query)
	if err == nil && query.UntilEnd {
		s.Engine.Status.Reported(viewed.Task)
	}
	return api.Output{View: viewed.View, Task: &viewed.Task, Baseline: task.OrNil(viewed.Baseline)}, err
}

func (s *Server) baseline(c *call) (baseline reading.Baseline) {
	if c.err == nil {
		baseline, c.err = s.Reader.FindBaseline(task.Ref(c.query.Get("baseline")), c.query.Get("baseline_file"))
	}
	return baseline
}

func parseUntil(option, text string) (reading.Query, error) {
	if text != "end" {
		return reading.Query{}, task.Errorf(task.Invalid, `%s can only be "end", got %.60q; /v1/wait waits for a pattern`, option, text)
	}
	return reading.Query{Wait: task.Forever, UntilEnd: true}, nil
}

func (s *Server) search(c *call) (any, error) {
	if !c.query.Has("pattern") {
		return nil, task.Errorf(task.Invalid, "give the regular expression as the parameter pattern")
	}
	asked := c.budget()
	around := c.integer("context", 0, 0, api.MaxSearchContext)
	lines := parameter(c, "lines", format.LineRange{}, task.ParseLineRange)
	encoding := parameter(c, "encoding", "", task.ParseEncoding)
	wholeBatch := c.flag("batch") || c.ref().IsName() && !c.query.Has("batch")
	pattern, patternErr := task.ParsePattern(c.query.Get("pattern"), c.flag("ignore_case"))
	settings, err := s.callersConfig(c)
	if err = cmp.Or(c.err, patternErr, err); err != nil {
		return nil, err
	}
	resolve := func(stored task.Budget) format.Options {
		options := settings.Options(asked.Or(stored), 0)
		options.Lines, options.Encoding = lines, encoding
		return options
	}
	r, err := s.Reader.Store.Find(c.ref())
	if err != nil {
		return nil, err
	}
	if wholeBatch && r.Batch != 0 {
		found, batch, err := s.Reader.SearchBatch(c.context(), &r, resolve, pattern, int(around))
		return api.Found{SearchResult: found, Task: s.Reader.Live.Present(&r), Batch: batch}, err
	}
	found, t, err := s.Reader.Search(c.context(), task.RefTo(r.ID), resolve, pattern, int(around))
	return api.Found{SearchResult: found, Task: t}, err
}
