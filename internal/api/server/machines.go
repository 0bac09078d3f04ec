package server

import (
	"context"

	"taskd/internal/api"
)

// Link is the daemon's connection to a hub.
type Link interface {
	Join(context.Context, api.JoinRequest) (api.Machines, error)
	Leave(ctx context.Context, force bool) (api.Left, error)
	Drain(ctx context.Context, off bool) (api.Machines, error)
	Machines(context.Context) api.Machines
}

func (s *Server) join(c *call) (any, error) {
	var q api.JoinRequest
	if err := c.decode(&q, api.MaxRequestBytes); err != nil {
		return nil, err
	}
	return s.Link.Join(c.context(), q)
}

func (s *Server) leave(c *call) (any, error) {
	var q api.LeaveRequest
	if err := c.decode(&q, api.MaxRequestBytes); err != nil {
		return nil, err
	}
	return s.Link.Leave(c.context(), q.Force)
}

func (s *Server) drain(c *call) (any, error) {
	var q api.DrainRequest
	if err := c.decode(&q, api.MaxRequestBytes); err != nil {
		return nil, err
	}
	return s.Link.Drain(c.context(), q.Off)
}

func (s *Server) machines(c *call) (any, error) { return s.Link.Machines(c.context()), nil }
