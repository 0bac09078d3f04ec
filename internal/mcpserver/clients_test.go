package mcpserver_test

import (
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func newClient(t *testing.T, name string, flags ...string) *agent {
	h := newHome(t, "TASK_MAX_OUTPUT_LENGTH=160000")
	return connectAs(name, h, nil, h.Command("taskd", append([]string{"mcp"}, flags...)...))
}

const emoji = `seq -f '%g passed, as did the one before 🎉🎉🎉' 9000`

// jsLength is the length of a string in JavaScript.
func jsLength(text string) int { return len(utf16.Encode([]rune(text))) }

func TestAnswersKeepWithinWhatTheClientPassesOn(t *testing.T) {
	t.Parallel()
	const japanese, numbers = `seq -f '%g 日本語の長い行です。日本語の長い行です。' 9000`, "seq 90000"
	bytes := func(text string) int { return len(text) }
	lines := func(text string) int { return len(strings.Split(text, "\n")) }
	for _, c := range []struct {
		client, command string
		measure         func(string) int
		limit           int
	}{
		{"claude-code", numbers, chars, 50_000},
		{"claude-code", emoji, jsLength, 50_000},
		{"gemini-cli-mcp-client", emoji, jsLength, 40_000},
		{"gemini-cli-mcp-client", japanese, bytes, 65_535},
		{"codex-mcp-client", japanese, bytes, 40_000},
		{"gemini-cli-mcp-client", numbers, chars, 40_000},
		{"opencode", numbers, lines, 2000},
		{"opencode", japanese, bytes, 51_200},
	} {
		t.Run(c.client, func(t *testing.T) {
			a := newClient(t, c.client, "--profile", "agent")
			for _, got := range []answer{
				a.call("execute_command", args{"command": c.command, "view": "tail"}),
				a.call("task_output", args{"id": 1, "view": "head"}),
				a.call("task_wait", args{"ids": 1, "view": "tail"}),
				a.call("get_command_output", args{"executionId": 1}),
				a.call("get_command_output", args{"executionId": 1, "search": "."}),
			} {
				if size := c.measure(got.text); size > c.limit || size < c.limit/2 || strings.HasSuffix(got.text, "…") {
					t.Errorf("%s: the size is %d, and the limit %d", got.status, size, c.limit)
				}
				contains(t, got.view, "[Truncated")
			}
		})
	}
}

func TestCodexsLimitIsThatOfItsModel(t *testing.T) {
	a := newClient(t, "codex-mcp-client", "--profile", "agent")
	for model, want := range map[string]int{"gpt-5.5": 39_000, "gpt-oss:20b": 11_900} {
		result, err := a.session.CallTool(t.Context(), &mcp.CallToolParams{
			Meta: mcp.Meta{"x-codex-turn-metadata": args{"model": model}},
			Name: "execute_command", Arguments: args{"command": "seq 90000", "view": "tail"},
		})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, len(result.Content[0].(*mcp.TextContent).Text), want)
	}
}

func TestFailureIsAnsweredSoThatTheClientPassesItOn(t *testing.T) {
	t.Parallel()
	failure := args{"command": "seq 9000; exit 3", "view": "tail"}
	for _, c := range []struct {
		client         string
		isError, isCut bool
	}{
		{"claude-code", true, true},
		{"gemini-cli-mcp-client", false, true},
		{"another", true, false},
	} {
		t.Run(c.client, func(t *testing.T) {
			a := newClient(t, c.client, "--profile", "agent")
			got := a.try("execute_command", failure)
			contains(t, got.text, "task 1 failed (exit code 3)", "\n9000\n")
			equal(t, got.failed, c.isError)
			equal(t, strings.Contains(got.status, "cut from"), c.isCut)
			equal(t, chars(got.text) <= 10_000, c.client == "claude-code")
			equal(t, a.try("task_output", args{"id": 2}).failed, true)
		})
	}
}

func TestEmojiCountTwiceInAFailureForClaudeCode(t *testing.T) {
	got := newClient(t, "claude-code", "--profile", "agent").try("execute_command", args{"command": emoji + "; exit 3", "view": "tail"})
	contains(t, got.text, "[Truncated", "\n9000 passed")
	if size := jsLength(got.text); size > 10_000 || size < 9_000 {
		t.Errorf("the size is %d, and the limit 10,000", size)
	}
}

func TestLongestWaitIsTheClientsUnlessItIsGiven(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ client, flags, seconds string }{
		{"claude-code", "--profile=agent", "110"},
		{"codex-mcp-client", "--profile=agent", "290"},
		{"gemini-cli-mcp-client", "--profile=agent", "590"},
		{"another", "--profile=agent", "50"},
		{"claude-code", "", "50"},
		{"claude-code", "--profile=agent --max-wait=7s", "7"},
	} {
		t.Run(c.client, func(t *testing.T) {
			a := newClient(t, c.client, strings.Fields(c.flags)...)
			contains(t, a.try("task_kill", args{"ids": 1, "grace": 9999}).text, "at most "+c.seconds+" seconds")
		})
	}
}
