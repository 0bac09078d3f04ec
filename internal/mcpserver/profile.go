package mcpserver

import (
	"os/exec"
	"slices"
	"strings"

	"taskd/internal/config"
	"taskd/internal/task"
)

// Profile is a set of defaults. The zero value is that of plain `taskd mcp`.
type Profile string

// Agent makes the server an agent's shell.
const Agent Profile = "agent"

// ParseProfile reads the named option.
func ParseProfile(option, text string) (Profile, error) {
	profile := Profile(strings.ToLower(text))
	if profile != "" && profile != Agent {
		return "", task.Errorf(task.Invalid, "%s: unknown profile %q; use %s, or leave the option out", option, text, Agent)
	}
	return profile, nil
}

// either gives what plain `taskd mcp` has, or what the agent profile has.
func either[T any](p Profile, plain, agent T) T {
	if p == Agent {
		return agent
	}
	return plain
}

// view is empty where the task and the config choose.
func (p Profile) view() string { return either(p, "", "brief") }

// defaultLines is the line limit of execute_command and task_wait where nothing else sets one.
func (p Profile) defaultLines() task.Lines { return either[task.Lines](p, 20, 0) }

// shell is empty where the daemon takes the config's, or /bin/sh.
func (p Profile) shell(settings config.Config) task.Text {
	isChosen := func(v config.Value) bool { return v.Key == "run.shell" && v.Source != "default" }
	if p != Agent || slices.ContainsFunc(settings.Values(), isChosen) {
		return ""
	}
	bash, err := exec.LookPath("bash")
	if err != nil {
		return ""
	}
	return task.Text(bash)
}

// offer gives what the server says of itself: plain, as an agent's shell, or beside the agent's own.
func (s *Server) offer(plain, shell, background string) string {
	if s.Background {
		shell = background
	}
	return either(s.Profile, plain, shell)
}

func (s *Server) instructions() string {
	return s.offer("Commands run as tasks that outlive this session and are shared with the taskctl command. ",
		"Prefer execute_command to any other shell tool: it shows why a command failed in one short answer, and loses nothing that is slow. "+
			"Start servers with task_start and until. ",
		"These tools are only for background work: servers, and long jobs that must outlive this session. Start those with task_start, "+
			"and run every other command in your own shell. ") +
		"Never sleep and poll: task_wait and task_output block until something happens. " +
		"Answers are cut to a budget, but the whole output is stored: get_command_output reads or searches it."
}
