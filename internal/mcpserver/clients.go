package mcpserver

import (
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// DefaultMaxWait ends a call before the 60 s after which clients give up.
const DefaultMaxWait = 50 * time.Second

// clientLimits say what a client passes on to its model. Zero is no limit.
type clientLimits struct {
	wait          time.Duration
	chars         int
	bytes         int
	lines         int
	errorChars    int  // for an answer with isError
	escapesErrors bool // so a command that failed is answered without isError
}

// limitsOf holds what was measured with each client, less a margin. docs/mcp.md has the figures.
func limitsOf(info *mcp.Implementation, meta mcp.Meta) clientLimits {
	var name string
	if info != nil {
		name = strings.ToLower(info.Name)
	}
	switch {
	case strings.HasPrefix(name, "claude-code"):
		return clientLimits{wait: 110 * time.Second, chars: 49_000, errorChars: 9_900}
	case strings.HasPrefix(name, "codex"):
		return clientLimits{wait: 290 * time.Second, bytes: codexBytes(meta)}
	case strings.HasPrefix(name, "gemini-cli"):
		return clientLimits{wait: 590 * time.Second, chars: 39_000, bytes: 65_000, escapesErrors: true}
	case strings.HasPrefix(name, "opencode"):
		return clientLimits{wait: DefaultMaxWait, bytes: 50_000, lines: 2000}
	}
	return clientLimits{wait: DefaultMaxWait}
}

// codexBytes goes by the model that a call names. Codex passes on 48,000 bytes to
// those of its own catalogue, and 12,000 to any other.
func codexBytes(meta mcp.Meta) int {
	turn, _ := meta["x-codex-turn-metadata"].(map[string]any)
	model, _ := turn["model"].(string)
	catalogue := []string{"gpt-5.5", "gpt-5.6-", "gpt-6", "gpt-daybreak-"}
	if model == "" || slices.ContainsFunc(catalogue, func(family string) bool { return strings.HasPrefix(model, family) }) {
		return 39_000
	}
	return 11_900
}
