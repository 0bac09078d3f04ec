package mcpserver_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

type args = map[string]any

// agent is the Go SDK's client on a real `taskd mcp`.
type agent struct {
	*testkit.Home
	session *mcp.ClientSession
	server  *exec.Cmd
}

func newHome(t *testing.T, env ...string) *testkit.Home {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Env = append(h.Env, env...)
	return h
}

func newAgent(t *testing.T, env ...string) *agent { return connect(newHome(t, env...), nil) }

func connect(h *testkit.Home, options *mcp.ClientOptions, flags ...string) *agent {
	h.T.Helper()
	return connectAs("test", h, options, h.Command("taskd", append([]string{"mcp"}, flags...)...))
}

func connectAs(client string, h *testkit.Home, options *mcp.ClientOptions, server *exec.Cmd) *agent {
	h.T.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: client, Version: "1"}, options).Connect(h.T.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		h.T.Fatal(err)
	}
	h.T.Cleanup(func() { session.Close() })
	return &agent{h, session, server}
}

// answer is a tool's text, and the same split after its first line.
type answer struct {
	text, status, view string
	failed             bool
}

func (a *agent) try(tool string, arguments any) answer {
	a.T.Helper()
	result, err := a.session.CallTool(a.T.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil || len(result.Content) != 1 || result.StructuredContent != nil {
		a.T.Fatalf("%s %v: want one text, got %+v, %v", tool, arguments, result, err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	status, view, _ := strings.Cut(text, "\n")
	return answer{text, status, view, result.IsError}
}

func (a *agent) call(tool string, arguments args) answer {
	a.T.Helper()
	got := a.try(tool, arguments)
	if got.failed {
		a.T.Fatalf("%s %v: %s", tool, arguments, got.text)
	}
	return got
}

func (a *agent) execute(command string) answer {
	a.T.Helper()
	return a.call("execute_command", args{"command": command})
}

// number finds the integer after a label, or gives -1.
func number(text, label string) int {
	found := regexp.MustCompile(regexp.QuoteMeta(label) + `(\d+)`).FindStringSubmatch(text)
	if found == nil {
		return -1
	}
	n, _ := strconv.Atoi(found[1])
	return n
}

func seq(first, last int) string {
	var lines strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintln(&lines, n)
	}
	return lines.String()
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
