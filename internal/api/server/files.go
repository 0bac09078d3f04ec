package server

import (
	"taskd/internal/api"
	"taskd/internal/task"
)

func (s *Server) files(c *call) (any, error) {
	var q api.FilesRequest
	if err := c.decode(&q, api.MaxRequestBytes); err != nil {
		return nil, err
	}
	files, copied, err := s.Engine.Trees.Files(c.context(), c.ref(), task.Convert[string](q.Globs), string(q.To))
	return api.Files{Files: listOf(files), Copied: copied}, err
}

// snapshotOf describes the snapshot that a submit has just taken for a task.
func (s *Server) snapshotOf(id int64) *task.ShownSnapshot {
	r, _ := s.Engine.Store().Get(id) // one that is gone has none
	return s.Engine.Trees.Describe(r.Snapshot.Shown())
}
