package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"runtime"

	"taskd/internal/api"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
	"taskd/internal/version"
)

func (s *Server) info(c *call) (any, error) {
	health, healthErr := s.Engine.Health(c.context())
	lastID, err := s.Reader.Store.LastID()
	s.mu.Lock()
	defer s.mu.Unlock()
	return api.Info{
		Pid:        os.Getpid(),
		KeeperPids: listOf(health.KeeperPids),
		Version:    version.String(),
		Home:       s.Home.Dir,
		Socket:     s.Home.Socket(),
		Config:     s.Home.Config,
		Service:    s.Service,
		Cgroup:     task.OrNil(health.Cgroup),
		Trouble:    task.OrNil(cmp.Or(health.Trouble, s.configFault)),
		Tasks:      health.Tasks,
		LastID:     lastID,
		Goroutines: runtime.NumGoroutine(),
		Ceilings:   new(proc.Ceilings()),
	}, cmp.Or(healthErr, err)
}

func (s *Server) integrity(*call) (any, error) {
	var result api.Integrity
	if fault := s.Reader.Store.Check(); fault != nil {
		result.Fault = new(fault.Error())
	}
	return result, nil
}

// shutdown answers without a length and never hangs up, so the answer ends, for any
// HTTP client, when the process does.
func (s *Server) shutdown(c *call) (any, error) {
	conn, _, err := http.NewResponseController(c.w).Hijack()
	if err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n%s: %s\r\nConnection: close\r\n\r\n", api.HeaderVersion, version.String())
	_ = json.NewEncoder(conn).Encode(api.Stopped{Pid: new(os.Getpid())})
	s.mu.Lock()
	s.shutdownCallers = append(s.shutdownCallers, conn)
	s.mu.Unlock()
	s.stop(errStopping)
	return nil, nil
}
