package task

import (
	"slices"
	"strings"
)

// Environment is what a process inherits from its caller. It is stored only
// while its task is unfinished, and never shown.
type Environment struct {
	Env     []Text               `json:"env"`
	Umask   *int                 `json:"umask,omitempty"`
	Nice    *int                 `json:"nice,omitempty"`
	Rlimits map[string][2]uint64 `json:"rlimits,omitempty"` // soft and hard
}

// Check refuses an environment that no process can have.
func (e *Environment) Check() error {
	if i := slices.IndexFunc(e.Env, func(v Text) bool { return !strings.Contains(string(v), "=") }); i >= 0 {
		return Errorf(Invalid, "env: entry %d is not of the form NAME=VALUE", i+1)
	}
	if e.Umask != nil && (*e.Umask < 0 || *e.Umask > 0o777) {
		return Errorf(Invalid, "umask must be an integer from 0 to 511 (octal 777), got %d", *e.Umask)
	}
	return CheckArguments("the environment", e.Env...)
}

// Has reports whether the variable is set.
func (e *Environment) Has(name string) bool {
	return slices.ContainsFunc(e.Env, func(entry Text) bool { return strings.HasPrefix(string(entry), name+"=") })
}

// SetVariable returns env with name set to value, in place of any earlier entry.
func SetVariable[S ~string](env []S, name, value string) []S {
	prefix := name + "="
	env = slices.DeleteFunc(env, func(entry S) bool { return strings.HasPrefix(string(entry), prefix) })
	return append(env, S(prefix+value))
}

// variableNameLength measures the name of a shell variable at the start of text.
func variableNameLength(text string) int {
	for i := range len(text) {
		c := text[i]
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}

// CheckVariableName refuses a name that a shell could not read as $NAME.
func CheckVariableName(option, name string) error {
	if name == "" || variableNameLength(name) < len(name) || len(name) > maxLabelBytes {
		return Errorf(Invalid, "%s: %.60q cannot name a variable; use letters, digits and _, with no digit first", option, name)
	}
	return nil
}
