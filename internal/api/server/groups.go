package server

import (
	"taskd/internal/api"
	"taskd/internal/task"
)

func (s *Server) groups(*call) (any, error) {
	groups, err := s.Engine.Groups()
	return api.Groups{Groups: listOf(groups)}, err
}

func (s *Server) setGroup(c *call) (any, error) {
	var q task.GroupChange
	if err := c.decode(&q, api.MaxRequestBytes); err != nil {
		return nil, err
	}
	return s.Engine.SetGroup(c.r.PathValue("group"), q)
}

func (s *Server) removeGroup(c *call) (any, error) {
	return s.Engine.RemoveGroup(c.r.PathValue("group"))
}

func setGroupPaused(paused bool) func(*Server, *call) (any, error) {
	return func(s *Server, c *call) (any, error) {
		return s.Engine.SetGroupPaused(c.context(), c.r.PathValue("group"), paused)
	}
}
