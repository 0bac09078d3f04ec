package setup

import (
	"os"
	"os/exec"
	"path/filepath"

	"taskd/internal/task"
)

// Installation is how a client is to call taskd, whatever its own environment.
type Installation struct {
	taskctl, taskd string
	variables      map[string]string // those of passedOn that are set
}

// passedOn are the variables without which the agent would have another daemon, config
// or limit than taskctl.
var passedOn = []string{"TASKD_HOME", "TASKD_CONFIG", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "TASKD_AUTOSTART", task.CharLimitVariable}

// Locate describes the running taskctl and its environment.
func Locate() (Installation, error) {
	in := Installation{variables: map[string]string{}}
	if os.Getenv("HOME") == "" {
		return in, task.Errorf(task.Invalid, "HOME is not set, so the clients' settings cannot be found")
	}
	for _, name := range passedOn {
		if value := os.Getenv(name); value != "" && (name == "TASKD_HOME" || name == "TASKD_CONFIG") {
			in.variables[name] = absolute(value)
		} else if value != "" {
			in.variables[name] = value
		}
	}
	resolved, err := os.Executable()
	if err != nil {
		return in, err
	}
	// The name that it was called by may be a link that an upgrade points elsewhere.
	in.taskctl = resolved
	if called, err := exec.LookPath(os.Args[0]); err == nil && sameFile(called, resolved) {
		in.taskctl = absolute(called)
	}
	in.taskd = findProgram(filepath.Join(in.taskctl, "../taskd"), filepath.Join(resolved, "../taskd"), "taskd")
	return in, nil
}

// findProgram gives the full path of the first that exists, or "".
func findProgram(candidates ...string) string {
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return absolute(path)
		}
	}
	return ""
}

// hookCommand is the shell text that a client runs after each of its commands.
func (in Installation) hookCommand(client string) (text string) {
	for _, name := range passedOn {
		if value, set := in.variables[name]; set {
			text += name + "=" + task.Quote(value) + " "
		}
	}
	return text + task.Quote(in.taskctl, "hook", client)
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path // the working folder is gone, and opening the path will say so
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
