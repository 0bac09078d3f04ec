package mcpserver_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/api"
	"taskd/internal/testkit"
)

func TestExecuteAnswersWithAStatusLineAndTheOutput(t *testing.T) {
	a := newAgent(t, "GREETING=hello")
	equal(t, a.execute(`echo "$GREETING"; echo '{"a": "<b>"}' >&2; cat`).text, "task 1 succeeded (exit code 0)\nhello\n{\"a\": \"<b>\"}\n")
	equal(t, a.Ctl("output", "1", "--lines", "1"), "hello")
	for command, want := range map[string]string{"exit 3": "failed (exit code 3)", "kill -SEGV $$": "failed (signal SIGSEGV)", "no-such-program": "failed (exit code 127)"} {
		got := a.try("execute_command", args{"command": command})
		contains(t, got.status, want)
		equal(t, got.failed, true)
	}
	contains(t, a.try("execute_command", args{"command": "sleep 999", "timeout": 0.05}).status, "timed_out")
	equal(t, a.execute(`printf 'a\377\000b'`).view, "a\uFFFD\x00b")
}

func TestWorkingDirectoryIsRelativeToTheServers(t *testing.T) {
	a := newAgent(t)
	if err := os.Mkdir(filepath.Join(a.Work, "a b"), 0o700); err != nil {
		t.Fatal(err)
	}
	a.call("execute_command", args{"command": "echo inner > mark", "workingDirectory": "a b"})
	equal(t, a.execute("cat 'a b/mark'").view, "inner\n")
}

func TestLineLimitIsTheCallsThenTheConfigsThenTwenty(t *testing.T) {
	a := newAgent(t)
	expectFrom := func(first int, maxOutputLines any) {
		t.Helper()
		got := a.call("execute_command", args{"command": "seq 100", "maxOutputLines": maxOutputLines})
		stored := a.Status("last")
		equal(t, stored.OutputLines, 100)
		if first == 1 {
			equal(t, got.view, seq(1, 100))
			return
		}
		equal(t, got.view, "[Truncated. Full output: "+stored.OutputPath+"]\n\n"+seq(first, 100))
		contains(t, got.status, "100 lines", "get_command_output")
		equal(t, number(got.status, "executionId="), int(stored.ID))
	}
	expectFrom(81, nil)
	expectFrom(100, 1)
	expectFrom(1, 10_000)
	expectFrom(96, json.RawMessage("5.0"))
	equal(t, a.Ctl("output", "last")+"\n", seq(1, 100))

	a.WriteConfig("[output]\nmax_lines = 30\n")
	expectFrom(71, nil)
	expectFrom(51, 50)
	equal(t, a.call("get_command_output", args{"executionId": "last"}).view, seq(1, 100))

	a.WriteConfig("[output]\nmax_lines = 30\nenable_truncation = false\n")
	expectFrom(1, nil)
	expectFrom(1, 5)
}

func TestBadArgumentsAreNamedAndNothingRuns(t *testing.T) {
	a := newAgent(t)
	for _, bad := range []any{0, -1, 2.5, "5", "many", 10_001, 1e30, true, []int{5}} {
		got := a.try("execute_command", args{"command": "true", "maxOutputLines": bad})
		equal(t, got.failed, true)
		contains(t, got.text, "maxOutputLines", "from 1 to 10000")
	}
	for _, bad := range []struct{ tool, arguments, says string }{
		{"execute_command", `{}`, "command is missing"},
		{"execute_command", `["true"]`, "JSON object"},
		{"execute_command", `{"command": " "}`, "command is empty"},
		{"execute_command", `{"command": ["ls"]}`, "command must be a string"},
		{"execute_command", `{"command": "a\u0000"}`, "NUL"},
		{"execute_command", `{"command": "true", "cwd": "/"}`, `"cwd"; this tool takes command, workingDirectory`},
		{"execute_command", `{"command": "true", "workingDirectory": "nowhere"}`, "nowhere does not exist"},
		{"execute_command", `{"command": "true", "timeout": 0}`, "timeout must be more than 0"},
		{"execute_command", `{"command": "true", "timeout": -1}`, "timeout must be a number of seconds"},
		{"execute_command", `{"command": "true", "timeout": 1e19}`, "timeout must be a number of seconds"},
		{"execute_command", `{"command": "true", "timeout": "5s"}`, "timeout must be a number of seconds"},
		{"execute_command", `{"command": "true", "view": "best"}`, "one of tail, head"},
		{"execute_command", `{"command": "true", "env": ["A=1"]}`, "env must be an object"},
		{"execute_command", `{"command": "true", "env": {"A=B": "1"}}`, "env must be an object"},
		{"execute_command", `{"command": "true", "env": {"": "1"}}`, "env must be an object"},
		{"execute_command", `{"command": "true", "env": {"A": 3.10}}`, "as strings"},
		{"execute_command", `{"command": "true", "env": {"A": "\u0000"}}`, "NUL"},
		{"task_start", `{"command": "true", "until": "("}`, "RE2"},
		{"task_start", `{"command": "true", "group": "none"}`, "group set"},
		{"task_start", `{"command": "true", "after": [7]}`, "after: "},
		{"task_start", `{"command": "true", "after": [{}]}`, "after must be a list"},
		{"task_start", `{"command": "true", "retries": 101}`, "from 0 to 100"},
		{"task_start", `{"command": "true", "name": "12"}`, "taken for an id"},
		{"task_start", `{"command": "true", "pty": "yes"}`, "true or false"},
		{"get_command_output", `{"executionId": 7}`, "7"},
		{"get_command_output", `{"executionId": ""}`, "executionId must be"},
		{"get_command_output", `{"executionId": 7, "startLine": 0}`, "at least 1"},
		{"get_command_output", `{"executionId": 7, "startLine": 5, "endLine": 2}`, "endLine 2 is before startLine 5"},
		{"get_command_output", `{"executionId": 7, "search": "("}`, "RE2"},
		{"task_output", `{"id": "a/../b?"}`, "a/../b?"},
		{"task_wait", `{"ids": []}`, "at least one"},
		{"task_wait", `{"ids": [1, 2], "until": "x"}`, "exactly one"},
		{"task_list", `{"state": "done"}`, "succeeded"},
		{"task_kill", `{"ids": [1], "grace": 600}`, "at most 50 seconds"},
		{"task_kill", `{"ids": [1], "signal": "STAB"}`, "unknown signal"},
		{"task_send", `{"id": 1}`, "nothing to send"},
	} {
		got := a.try(bad.tool, json.RawMessage(bad.arguments))
		equal(t, got.failed, true)
		contains(t, got.text, bad.says)
	}
	equal(t, testkit.JSON[api.Page](a.Home, "list").Total, 0)
}

func TestFaultyConfigIsReportedUntilItIsMended(t *testing.T) {
	a := newAgent(t)
	a.WriteConfig("[output]\nmax_line = 3\n")
	contains(t, a.try("execute_command", args{"command": "true"}).text, a.Config+":2", "max_line")
	a.WriteConfig("")
	equal(t, a.execute("true").status, "task 1 succeeded (exit code 0)")
}

// untilGo is a command that goes on until release is called.
const untilGo = "mkfifo go; echo started; cat go"

func (a *agent) awaitStart() {
	testkit.Eventually(a.T, "the task is there", func() bool { return a.Try("status", "1").Code == 0 })
	a.Ctl("wait", "1", "--until", "started")
}

func (a *agent) release() { a.Ctl("run", "-c", "echo finished > go") }

func TestSlowCommandComesBackAsRunning(t *testing.T) {
	a := connect(newHome(t), nil, "--max-wait", "200ms")
	first := a.execute(untilGo)
	contains(t, first.status, "task 1 running", "task_wait")
	a.awaitStart()
	contains(t, a.call("task_wait", args{"ids": 1, "timeout": 3600}).status, "running; gave up waiting after 200ms")
	a.release()
	a.Ctl("wait", "1")
	rest := a.call("task_output", args{"id": 1, "cursor": number(first.status, "cursor ")})
	equal(t, rest.status, "task 1 succeeded (exit code 0); cursor 17")
	equal(t, first.view+rest.view, "started\nfinished\n")
}

func TestTaskOutlivesACancelledCallAndAKilledServer(t *testing.T) {
	a := newAgent(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := make(chan error)
	go func() {
		_, err := a.session.CallTool(ctx, &mcp.CallToolParams{Name: "execute_command", Arguments: args{"command": untilGo}})
		cancelled <- err
	}()
	a.awaitStart()
	cancel()
	equal(t, errors.Is(<-cancelled, context.Canceled), true)
	contains(t, a.call("task_list", nil).text, "task 1 running")

	testkit.Kill(t, a.server.Process.Pid)
	a.release()
	equal(t, connect(a.Home, nil).call("task_wait", args{"ids": 1}).text, "task 1 succeeded (exit code 0); cursor 17\nstarted\nfinished\n")
}

func TestCallRidesOutAKilledDaemonAndReportsProgress(t *testing.T) {
	progress := make(chan *mcp.ProgressNotificationParams, 100)
	a := connect(newHome(t), &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params },
	}, "--max-wait", "1h")
	call := &mcp.CallToolParams{Name: "execute_command", Arguments: args{"command": untilGo}}
	call.SetProgressToken("mine")
	answers := make(chan string)
	go func() {
		if result, err := a.session.CallTool(t.Context(), call); err != nil {
			answers <- err.Error()
		} else {
			answers <- result.Content[0].(*mcp.TextContent).Text
		}
	}()
	a.awaitStart()
	a.KillDaemon()
	first, second := <-progress, <-progress
	equal(t, first.ProgressToken, "mine")
	equal(t, second.Progress > first.Progress, true)
	a.release()
	equal(t, <-answers, "task 1 succeeded (exit code 0)\nstarted\nfinished\n")
}
