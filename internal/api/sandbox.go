package api

import (
	"os"
	"slices"
	"strings"
)

// sandboxMarks are the variables that agents' sandboxes set. A mark that ends in = stands
// for any value. Gemini CLI's other values of SANDBOX name a container.
var sandboxMarks = []struct{ variable, sandbox string }{
	{"CODEX_SANDBOX=", "Codex's sandbox"},
	{"CODEX_SANDBOX_NETWORK_DISABLED=1", "Codex's sandbox"},
	{"SANDBOX_RUNTIME=1", "Claude Code's sandbox"},
	{"SANDBOX=sandbox-exec", "Gemini CLI's sandbox"},
}

// sandbox names the sandbox that this process runs in, and how that shows, or returns "".
// A container is not one, so namespaces and seccomp filters alone do not count.
func sandbox() string {
	for _, mark := range sandboxMarks {
		name, want, _ := strings.Cut(mark.variable, "=")
		if value := os.Getenv(name); value != "" && slices.Contains([]string{"", value}, want) {
			return mark.sandbox + " (" + name + " is set)"
		}
	}
	return systemSandbox()
}
