package task

import (
	"path/filepath"
	"regexp"
	"strings"
)

// IsName reports whether the reference is neither an id nor Last.
func (r Ref) IsName() bool {
	_, isID := r.ID()
	return !isID && r != Last
}

// Selection names tasks. References and selectors narrow each other.
type Selection struct {
	Tasks []Ref `json:"tasks,omitempty"`
	Selector
}

// Empty reports whether it has neither a reference nor a selector.
func (s Selection) Empty() bool { return len(s.Tasks) == 0 && !s.Narrows() }

// Selector matches tasks by what they are. Zero fields match all.
type Selector struct {
	Name    string   `json:"name,omitempty"` // a glob
	Group   string   `json:"group,omitempty"`
	States  []string `json:"states,omitempty"`
	Match   string   `json:"match,omitempty"`   // a regular expression, searched in the command
	Cwd     Text     `json:"cwd,omitempty"`     // this folder or one below it
	Since   Duration `json:"since,omitempty"`   // submitted at most this long ago
	On      string   `json:"on,omitempty"`      // the pool that it was sent to
	Machine string   `json:"machine,omitempty"` // the worker that runs or ran it
	// Project matches the tasks that have it, and those without one that run inside it.
	Project Text `json:"project,omitempty"`
	Hooks   bool `json:"hooks,omitempty"` // match the tasks of hooks too
}

// Narrows reports whether any selector is set.
func (s Selector) Narrows() bool {
	return s.Name+s.Group+s.Match+s.On+s.Machine != "" || s.Cwd+s.Project != "" || len(s.States) > 0 || s.Since != 0
}

// Filter is a selector that has been checked.
type Filter struct {
	Selector
	InStates []State // nil for any
	Pattern  *regexp.Regexp
}

// Compile checks the selector.
func (s Selector) Compile() (f Filter, err error) {
	f.Selector = s
	for _, folder := range []*Text{&f.Cwd, &f.Project} {
		if *folder == "" {
			continue
		}
		if !filepath.IsAbs(string(*folder)) {
			return f, Errorf(Invalid, "a folder to select by must be an absolute path, got %.60q", *folder)
		}
		*folder = Text(filepath.Clean(string(*folder)))
	}
	if len(s.Name) > maxPatternBytes {
		return f, Errorf(TooLarge, "the name's pattern has %d bytes; the limit is %d", len(s.Name), maxPatternBytes)
	}
	f.InStates, err = ParseStates(s.States)
	if err != nil || s.Match == "" {
		return f, err
	}
	f.Pattern, err = ParsePattern(s.Match, false)
	return f, err
}

// LiteralGlob returns the glob that matches this name alone.
func LiteralGlob(name string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(name)
}

// Move changes where waiting tasks stand in the queue. What is nil stays.
type Move struct {
	Priority *int    `json:"priority,omitempty"`
	ToGroup  *string `json:"to_group,omitempty"`
}

// Rerun says how finished tasks are submitted again.
type Rerun struct {
	Environment
	EnvNames   []string `json:"env_names,omitempty"` // variables that the caller has set for the new tasks
	Timeout    Duration `json:"timeout,omitempty"`   // in place of the old one
	Memory     Size     `json:"memory,omitempty"`
	ToPool     string   `json:"to_pool,omitempty"` // in place of the old pool and machine
	ToMachine  string   `json:"to_machine,omitempty"`
	Snapshot   bool     `json:"snapshot,omitempty"`   // take a new one
	Dependants bool     `json:"dependants,omitempty"` // bring back what was skipped because of them
	RequestID  string   `json:"request_id,omitempty"`
}
