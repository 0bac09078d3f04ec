package task

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits on what a submit may hold.
const (
	MaxBatch        = 1_000_000
	MaxRetries      = 100
	MaxPriority     = 1_000_000_000
	MaxParallel     = 100_000
	MaxCommandBytes = 2 << 20 // all arguments together, and all variables together
	MaxArgBytes     = 128<<10 - 1
	maxLabelBytes   = 256
	maxDependencies = 10_000
)

// Shell runs commands that are given as text.
const Shell = "/bin/sh"

// BatchGroup takes a batch that names no group.
const BatchGroup = "batch"

// Environment is what a process inherits from its caller. It is stored only
// while its task is unfinished, and never shown.
type Environment struct {
	Env     []Text               `json:"env"`
	Umask   *int                 `json:"umask,omitempty"`
	Nice    *int                 `json:"nice,omitempty"`
	Rlimits map[string][2]uint64 `json:"rlimits,omitempty"` // soft and hard
}

// Spec describes what to run. Exactly one of Argv, Command and Commands is set.
type Spec struct {
	Argv     []Text `json:"argv,omitempty"`
	Command  Text   `json:"command,omitempty"`
	Commands []Text `json:"commands,omitempty"` // a batch: a task for each
	Cwd      Text   `json:"cwd,omitempty"`
	Environment
	Budget
	Name     string   `json:"name,omitempty"`
	Key      string   `json:"key,omitempty"`
	Group    string   `json:"group,omitempty"`
	Timeout  Duration `json:"timeout,omitempty"`
	Priority int      `json:"priority,omitempty"`
	After    []Ref    `json:"after,omitempty"`
	Retries  int      `json:"retries,omitempty"`
	Input    Input    `json:"input,omitempty"`
	// RequestID makes a submit safe to send again when its answer was lost.
	RequestID string `json:"request_id,omitempty"`
}

// Argvs returns the argv of each task that the spec describes.
func (s *Spec) Argvs() [][]string {
	if len(s.Argv) > 0 {
		return [][]string{Convert[string](s.Argv)}
	}
	commands := s.Commands
	if s.Command != "" {
		commands = []Text{s.Command}
	}
	argvs := make([][]string, len(commands))
	for i, command := range commands {
		argvs[i] = []string{Shell, "-c", string(command)}
	}
	return argvs
}

// Validate refuses a spec that could not run as written, and puts the name of
// its view in canonical form.
func (s *Spec) Validate() error {
	for _, check := range []func() error{s.checkCommand, s.checkEnvironment, s.checkFolder, s.checkLabels, s.checkOptions} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Spec) checkCommand() error {
	switch {
	case min(len(s.Argv), 1)+min(len(s.Command), 1)+min(len(s.Commands), 1) != 1:
		return Errorf(Invalid, "give exactly one of argv, command and commands")
	case len(s.Commands) > MaxBatch:
		return Errorf(TooLarge, "the batch has %d commands; the limit is %d, so split it", len(s.Commands), MaxBatch)
	case len(s.Commands) > 0 && s.Key != "":
		return Errorf(Invalid, "a key names one task, so a batch cannot have one")
	case len(s.Argv) > 0 && s.Argv[0] == "":
		return Errorf(Invalid, "the program's name is empty")
	}
	for _, command := range s.Commands {
		if err := CheckArguments("a command of the batch", command); err != nil {
			return err
		}
	}
	if err := CheckArguments("the command", s.Command); err != nil {
		return err
	}
	return CheckArguments("the command", s.Argv...)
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

func (s *Spec) checkEnvironment() error {
	if i := slices.IndexFunc(s.Env, func(v Text) bool { return !strings.Contains(string(v), "=") }); i >= 0 {
		return Errorf(Invalid, "env: entry %d is not of the form NAME=VALUE", i+1)
	}
	if s.Umask != nil && (*s.Umask < 0 || *s.Umask > 0o777) {
		return Errorf(Invalid, "umask must be an integer from 0 to 511 (octal 777), got %d", *s.Umask)
	}
	return CheckArguments("the environment", s.Env...)
}

func (s *Spec) checkFolder() error {
	if !filepath.IsAbs(string(s.Cwd)) {
		return Errorf(Invalid, "the working folder must be an absolute path, got %q", s.Cwd)
	}
	info, err := os.Stat(string(s.Cwd))
	switch {
	case os.IsNotExist(err):
		return Errorf(Invalid, "the working folder %s does not exist; create it or name another", s.Cwd)
	case err != nil:
		return Errorf(Invalid, "the working folder cannot be used: %v", err)
	case !info.IsDir():
		return Errorf(Invalid, "the working folder %s is not a folder; name another", s.Cwd)
	}
	return nil
}

func (s *Spec) checkLabels() error {
	if max(len(s.Key), len(s.RequestID)) > maxLabelBytes {
		return Errorf(TooLarge, "a key or request id has at most %d bytes; use a hash of it", maxLabelBytes)
	}
	return CheckName(s.Name)
}

// unroutableName cannot stand in a URL's path: routers take it for a separator even when escaped.
const unroutableName = "/"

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

func (s *Spec) checkOptions() (err error) {
	if _, err = ParseInt("retries", strconv.Itoa(s.Retries), 0, MaxRetries); err != nil {
		return err
	}
	if _, err = ParseInt("priority", strconv.Itoa(s.Priority), -MaxPriority, MaxPriority); err != nil {
		return err
	}
	if len(s.After) > maxDependencies {
		return Errorf(TooLarge, "a task can wait for at most %d others, got %d", maxDependencies, len(s.After))
	}
	if s.Input != "" && s.Input != Pipe && s.Input != Terminal {
		return Errorf(Invalid, "input must be %q or %q, got %q", Pipe, Terminal, s.Input)
	}
	if s.View != "" {
		s.View, err = ParseView("view", s.View)
	}
	return err
}

// SetVariable returns env with name set to value, in place of any earlier entry.
func SetVariable[S ~string](env []S, name, value string) []S {
	prefix := name + "="
	env = slices.DeleteFunc(env, func(entry S) bool { return strings.HasPrefix(string(entry), prefix) })
	return append(env, S(prefix+value))
}
