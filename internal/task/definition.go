package task

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Shell runs commands that are given as text, unless the task names another.
const Shell = "/bin/sh"

// Definition says what to run and how, and nothing about the machine or the run.
// A request, the stored record, a retry and the keeper each carry it whole.
type Definition struct {
	Argv     []Text `json:"argv,omitempty"`
	Cwd      Text   `json:"cwd,omitempty"`
	Name     string `json:"name,omitempty"`
	Group    string `json:"group,omitempty"`
	Priority int    `json:"priority,omitempty"`
	Retries  int    `json:"retries,omitempty"`
	Params   Params `json:"params,omitempty"`
	On       string `json:"on,omitempty"`      // the pool of machines that runs it; empty for this one
	Machine  string `json:"machine,omitempty"` // the one of the pool that runs it; empty for any
	// Snapshot is taken by the daemon. In a request, the field of Spec has this name.
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	Budget
	Settings
}

// Settings are the part of a definition that a task shows as it was given. A new
// option is a field here and a row of Options.
type Settings struct {
	Timeout  Duration `json:"timeout,omitempty"`
	Input    Input    `json:"input,omitempty"`
	Shell    Text     `json:"shell,omitempty"` // in a stored task, set only if Argv is this shell, -c and the command
	Memory   Size     `json:"memory,omitempty"`
	Encoding string   `json:"encoding,omitempty"`
	Project  Text     `json:"project,omitempty"`
	Slots    *int     `json:"slots,omitempty"`     // nil for one, where there are slots
	MaxFails int      `json:"max_fails,omitempty"` // of its batch
	EnvNames []string `json:"env_names,omitempty"` // the variables that were set for it, which a retry needs again
	Send     []Text   `json:"send,omitempty"`
	Return   []Text   `json:"return,omitempty"` // see ReturnGlobs
}

// SetCommand has the definition's shell run text.
func (d *Definition) SetCommand(text Text) {
	if d.Shell == "" {
		d.Shell = Shell
	}
	d.Argv = []Text{d.Shell, "-c", text}
}

// CommandLine shows the command as one would type it.
func (d *Definition) CommandLine() string { return commandLine(Convert[string](d.Argv), d.Shell) }

// CheckFolder refuses a working folder that this machine does not have.
func (d *Definition) CheckFolder() error {
	if !filepath.IsAbs(string(d.Cwd)) {
		return Errorf(Invalid, "the working folder must be an absolute path, got %q", d.Cwd)
	}
	if d.On != "" || d.Snapshot != nil {
		return nil
	}
	info, err := os.Stat(string(d.Cwd))
	switch {
	case os.IsNotExist(err):
		return Errorf(Invalid, "the working folder %s does not exist; create it or name another", d.Cwd)
	case err != nil:
		return Errorf(Invalid, "the working folder cannot be used: %v", err)
	case !info.IsDir():
		return Errorf(Invalid, "the working folder %s is not a folder; name another", d.Cwd)
	}
	return nil
}

// CheckArguments refuses strings that the kernel could not pass to a program.
func CheckArguments(what string, list ...Text) error {
	total := 0
	for _, text := range list {
		total += len(text)
		switch {
		case strings.Contains(string(text), "\x00"):
			return Errorf(Invalid, "%s holds a NUL byte, which no program can be given", what)
		case len(text) > MaxArgBytes:
			return Errorf(TooLarge, "%s has a part of %d bytes; the limit is %d, so put it in a file", what, len(text), MaxArgBytes)
		case total > MaxCommandBytes:
			return Errorf(TooLarge, "%s is longer than the limit of %d bytes; put it in a file", what, MaxCommandBytes)
		}
	}
	return nil
}

// unroutableName cannot stand in a URL's path: routers take it for a separator even when escaped.
const unroutableName = "/"

// The groups that taskd makes itself.
const (
	BatchGroup = "batch"        // takes a batch that names no group
	HookGroup  = unroutableName // takes the hooks, and is never shown
)

// CheckName refuses a name that could be mistaken for an id.
func CheckName(name string) error {
	switch {
	case len(name) > maxLabelBytes:
		return Errorf(TooLarge, "the name has %d bytes; the limit is %d", len(name), maxLabelBytes)
	case name == unroutableName:
		return Errorf(Invalid, "a name cannot be %q alone; choose another", name)
	case Ref(name) == Last || name != "" && strings.Trim(name, "0123456789") == "":
		return Errorf(Invalid, "the name %q would be taken for an id; a name cannot be all digits or %q", name, Last)
	}
	return nil
}

// CheckGroupName refuses a name that no group can have.
func CheckGroupName(name string) error {
	if strings.TrimSpace(name) == "" || name == unroutableName || len(name) > maxLabelBytes || !utf8.ValidString(name) {
		return Errorf(Invalid, "a group's name is 1 to %d bytes of UTF-8, and neither blank nor %q", maxLabelBytes, unroutableName)
	}
	return nil
}

// AddEnvNames notes variables that were set for the task.
func (s *Settings) AddEnvNames(names ...string) {
	s.EnvNames = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.EnvNames, names))))
}
