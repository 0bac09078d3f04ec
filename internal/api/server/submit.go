package server

import (
	"cmp"
	"os"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/reading"
	"taskd/internal/task"
)

// readSpec fills in what a caller that is no shell may leave out. It checks the
// caller's config too, so that nothing runs whose output could not then be read.
func (s *Server) readSpec(c *call, batch bool) (spec task.Spec, err error) {
	limit := int64(api.MaxRequestBytes)
	if batch {
		limit = api.MaxBatchBytes
	}
	if err := c.decode(&spec, limit); err != nil {
		return spec, err
	}
	if batch != spec.IsBatch() {
		return spec, task.Errorf(task.Invalid, "/v1/batch takes commands, with at least one, or each; /v1/tasks and /v1/run take argv or command")
	}
	spec.Cwd = cmp.Or(spec.Cwd, task.Text(os.Getenv("HOME")), "/")
	fillEnvironment(&spec.Environment)
	settings, err := s.callersConfig(c)
	if len(spec.Argv) == 0 {
		spec.Shell = cmp.Or(spec.Shell, task.Text(settings.Shell))
	}
	return spec, err
}

func fillEnvironment(environment *task.Environment) {
	if environment.Env == nil {
		environment.Env = task.Convert[task.Text](proc.BasicVariables())
	}
}

func (s *Server) submit(c *call) (any, error) {
	spec, err := s.readSpec(c, false)
	if err != nil {
		return nil, err
	}
	return s.taskMade(s.Engine.Submit(spec))
}

func (s *Server) taskMade(id int64, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	t, err := s.Engine.Status.Stored(id)
	s.Engine.Trees.Describe(t.Snapshot)
	return t, err
}

func (s *Server) submitBatch(c *call) (any, error) {
	spec, err := s.readSpec(c, true)
	if err != nil {
		return nil, err
	}
	first, err := s.Engine.Submit(spec)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, spec.Count())
	for i := range ids {
		ids[i] = first + int64(i)
	}
	return api.Batch{IDs: ids, Snapshot: s.snapshotOf(first)}, nil
}

func (s *Server) run(c *call) (any, error) {
	query := reading.Query{Wait: c.duration("wait", task.Forever), UntilEnd: true, Baseline: s.baseline(c)}
	defaultLines := parameter(c, "default_max_lines", 0, task.ParseLines)
	spec, err := s.readSpec(c, false)
	if err = cmp.Or(c.err, err); err != nil {
		return nil, err
	}
	settings, err := s.callersConfig(c)
	if err != nil {
		return nil, err
	}
	asked := spec.Budget
	if asked.View != "" {
		if asked.View, err = task.ParseView("view", asked.View); err != nil {
			return nil, err
		}
	}
	spec.Budget = task.Budget{}
	id, err := s.Engine.Submit(spec)
	if err != nil {
		return nil, err
	}
	query.Resolve = func(stored task.Budget) format.Options { return settings.Options(asked.Or(stored), defaultLines) }
	answer, err := s.view(c, task.RefTo(id), query)
	if output, is := answer.(api.Output); is && output.Task != nil {
		s.Engine.Trees.Describe(output.Task.Snapshot)
	}
	return answer, err
}

func (s *Server) retry(c *call) (any, error) {
	var rerun task.Rerun
	if err := c.decode(&rerun, api.MaxRequestBytes); err != nil {
		return nil, err
	}
	fillEnvironment(&rerun.Environment)
	ids, err := s.Engine.Retry(task.Selection{Tasks: []task.Ref{c.ref()}}, rerun)
	if err != nil {
		return nil, err
	}
	return s.taskMade(ids[0], nil)
}

func (s *Server) retryAll(c *call) (any, error) {
	var q api.RetryRequest
	if err := c.decodeSelection(&q, &q.Selection); err != nil {
		return nil, err
	}
	fillEnvironment(&q.Environment)
	ids, err := s.Engine.Retry(q.Selection, q.Rerun)
	batch := api.Batch{IDs: listOf(ids)}
	if (q.Snapshot || q.ToPool != "") && err == nil && len(ids) > 0 {
		batch.Snapshot = s.snapshotOf(ids[0])
	}
	return batch, err
}
