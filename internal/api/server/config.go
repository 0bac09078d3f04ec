package server

import (
	"net/url"
	"path/filepath"

	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/task"
)

// reloadLimits applies a change of the daemon's own config file. A file that has
// become faulty leaves the last good limits in force.
func (s *Server) reloadLimits() {
	s.mu.Lock()
	defer s.mu.Unlock()
	own, err := s.configs.Load(s.Home.Config)
	if err != nil {
		if s.configFault != err.Error() {
			s.configFault = err.Error()
			s.Log.Warn("keeping the last good config", "error", err)
		}
		return
	}
	s.configFault = ""
	if own.Limits != s.limits {
		s.limits = own.Limits
		s.Engine.SetLimits(ledger.Limits(own.Limits))
	}
}

// callersConfigFile shapes this caller's views, whoever started the daemon.
func (s *Server) callersConfigFile(c *call) (string, error) {
	named := c.r.Header.Get(api.HeaderConfig)
	if named == "" {
		return s.Home.Config, nil
	}
	path, err := url.PathUnescape(named)
	if err != nil || !filepath.IsAbs(path) {
		return "", task.Errorf(task.Invalid, "the header %s must be an absolute path, percent-encoded", api.HeaderConfig)
	}
	return path, nil
}

func (s *Server) callersConfig(c *call) (config.Config, error) {
	path, err := s.callersConfigFile(c)
	if err != nil {
		return config.Config{}, err
	}
	return s.configs.Load(path)
}

func (s *Server) settings(c *call) (any, error) {
	path, err := s.callersConfigFile(c)
	if err != nil {
		return nil, err
	}
	settings, err := s.configs.Load(path)
	if err != nil {
		return nil, err
	}
	return api.Settings{File: path, Values: settings.Values()}, nil
}
