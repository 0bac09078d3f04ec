package server

import (
	"time"

	"taskd/internal/api"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/task"
)

const defaultSendTimeout = 10 * time.Second

// decodeSelection reads a request that must name or select tasks.
func (c *call) decodeSelection(request any, selection *api.Selection) error {
	err := c.decode(request, api.MaxBatchBytes)
	if err == nil && selection.Empty() {
		return task.Errorf(task.Invalid, "name at least one task in the field tasks, or give a selector")
	}
	return err
}

func (s *Server) kill(c *call) (any, error) {
	var q api.KillRequest
	if err := c.decodeSelection(&q, &q.Selection); err != nil {
		return nil, err
	}
	if q.Signal == "" {
		return s.changed(c)(s.Engine.Kill(c.context(), q.Selection, orDefault(q.Grace, keeper.DefaultGrace)))
	}
	if q.Grace != nil {
		return nil, task.Errorf(task.Invalid, "a signal is sent alone, with no SIGKILL after it, so it takes no grace; give one of the two")
	}
	signal, err := task.ParseSignal(q.Signal)
	if err != nil {
		return nil, err
	}
	return s.changed(c)(s.Engine.Signal(c.context(), q.Selection, signal))
}

func setPaused(paused bool) func(*Server, *call) (any, error) {
	return func(s *Server, c *call) (any, error) {
		var q api.Selection
		if err := c.decodeSelection(&q, &q); err != nil {
			return nil, err
		}
		return s.changed(c)(s.Engine.SetPaused(c.context(), q, paused))
	}
}

func (s *Server) move(c *call) (any, error) {
	var q api.MoveRequest
	if err := c.decodeSelection(&q, &q.Selection); err != nil {
		return nil, err
	}
	return s.changed(c)(s.Engine.Move(q.Selection, q.Move))
}

func (s *Server) send(c *call) (any, error) {
	var q api.SendRequest
	if err := c.decode(&q, api.MaxRequestBytes); err != nil {
		return nil, err
	}
	if len(q.Data) > api.MaxSendBytes {
		return nil, task.Errorf(task.TooLarge, "one send takes at most %d bytes; send it in parts", api.MaxSendBytes)
	}
	return s.Engine.Send(c.context(), c.ref(), []byte(q.Data), q.EOF, orDefault(q.Timeout, defaultSendTimeout))
}

func (s *Server) remove(c *call) (any, error) {
	var q api.RemoveRequest
	if err := c.decodeSelection(&q, &q.Selection); err != nil {
		return nil, err
	}
	removal, err := s.Engine.Remove(c.context(), q.Selection, q.Force)
	return api.Removed{IDs: listOf(removal.IDs), Bytes: removal.Bytes}, err
}

func (s *Server) clean(c *call) (any, error) {
	var q api.CleanRequest
	if err := c.decode(&q, api.MaxRequestBytes); err != nil {
		return nil, err
	}
	filter, err := task.Selector{States: q.States, Group: q.Group}.Compile()
	if err != nil {
		return nil, err
	}
	removal, err := s.Engine.Retention.Clean(c.context(), filter, time.Duration(q.OlderThan), q.DryRun)
	return api.Removed{IDs: listOf(removal.IDs), Bytes: removal.Bytes, DryRun: q.DryRun}, err
}
