package mcpserver

import (
	"strings"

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
