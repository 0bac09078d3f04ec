package setup

import (
	"strings"

	"taskd/internal/task"
)

// Status is how a client stands with this installation.
type Status struct {
	Client    string  `json:"client"`
	Program   *string `json:"program"` // null where it is not on PATH
	Server    bool    `json:"server"`
	WrapShell bool    `json:"wrap_shell"`
	// Problem is set where the settings cannot be read, switch taskd off, or are not what setup would write now.
	Problem *string `json:"problem"`
	Remedy  *string `json:"remedy"`
	// Unasked says that the server can run commands with nobody asked, which the user has not chosen.
	Unasked bool `json:"unasked"`
}

// Survey reports on each client that is on PATH or has settings.
func Survey(installation Installation) []Status {
	found := []Status{}
	for _, c := range Clients() {
		path := findProgram(c.Program)
		s := Status{Client: c.Name, Program: task.OrNil(path)}
		p, err := c.Plan(installation, Goal{})
		s.Server, s.WrapShell = p.Was.Server, p.Was.WrapShell
		if err != nil {
			s.Problem = new(err.Error())
		} else if p.Was != (Goal{}) {
			s.check(c, installation)
		} else if path == "" && !p.hasSettings() {
			continue
		}
		found = append(found, s)
	}
	return found
}

func (p *Plan) hasSettings() bool {
	for _, file := range p.files {
		if file.Text() != "" {
			return true
		}
	}
	return false
}

func (s *Status) check(c Client, installation Installation) {
	p, err := c.Plan(installation, Goal{Server: s.Server, WrapShell: s.WrapShell})
	if err != nil {
		s.Problem = new(err.Error())
		return
	}
	var files []string
	for _, file := range p.changed() {
		files = append(files, file.Path)
	}
	s.Problem = task.OrNil(p.SwitchedOff)
	if len(files) > 0 {
		s.Problem = new("another path, variable or hook than this taskctl would write is in " + strings.Join(files, " and "))
		s.Remedy = new("run `" + s.Command() + "`; with --dry-run it shows the difference")
	}
	if s.Unasked = p.unasked; s.Unasked {
		s.Problem = new("its model can run commands through taskd with nobody asked, whatever the rules for its own shell say")
	}
}

// Command is the one that sets the client up, or renews it as it is.
func (s *Status) Command() string {
	switch {
	case s.WrapShell && s.Server:
		return "taskctl setup " + s.Client + " --wrap-shell --server"
	case s.WrapShell:
		return "taskctl setup " + s.Client + " --wrap-shell"
	}
	return "taskctl setup " + s.Client
}

// Summary says in a few words what is set up.
func (s *Status) Summary() string {
	switch {
	case s.Problem != nil:
		return *s.Problem
	case s.WrapShell && s.Server:
		return "has the server for background work, and its own shell answers with brief"
	case s.WrapShell:
		return "its own shell answers with brief"
	case s.Server:
		return "has the server"
	}
	return "not set up"
}
