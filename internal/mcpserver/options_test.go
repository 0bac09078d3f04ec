package mcpserver_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/testkit"
)

func TestEnvIsAddedToTheServersEnvironment(t *testing.T) {
	a := newAgent(t, "KEPT=old", "CHANGED=old")
	env := args{"CHANGED": "a 'b' $c=\n", "PORT": 8000000, "CI": true, "EMPTY": "", "KEPT": nil}
	const command, want = `printf '%s|' "$KEPT" "$CHANGED" "$PORT" "$CI" "${EMPTY-unset}"`, "old|a 'b' $c=\n|8000000|true||"
	equal(t, a.call("execute_command", args{"command": command, "env": env}).view, want)
	a.call("task_start", args{"command": command, "env": env})
	equal(t, a.call("task_wait", args{"ids": 2}).view, want)
	equal(t, a.execute(command).view, "old|old|||unset|")

	refusal := a.try("execute_command", args{"command": "true", "env": args{"A": "hunter2", "B": []int{}}})
	equal(t, refusal.failed && !strings.Contains(refusal.text, "hunter2"), true)
}

func TestServerIsStartedAndReadyInOneCall(t *testing.T) {
	a := newAgent(t)
	equal(t, a.call("task_start", args{"command": "echo listening; sleep 999", "until": "^listen"}).text, "task 1 running; matched; cursor 10\nlistening\n")
	equal(t, a.call("task_start", args{"command": "echo port in use; exit 1", "until": "^listen"}).text,
		"task 2 failed (exit code 1); ended without a match; cursor 12\nport in use\n")
}

func TestWaitForSeveralShowsEachThatFailed(t *testing.T) {
	a := newAgent(t)
	for _, command := range []string{"echo first; exit 1", "echo fine", "exit 3", "seq 100; exit 4"} {
		a.call("task_start", args{"command": command})
	}
	got := a.call("task_wait", args{"ids": []int{1, 2, 3, 4}, "maxOutputLines": 2})
	outcomes, views, _ := strings.Cut(got.text, "\n\n")
	equal(t, outcomes, "task 1 failed (exit code 1)\ntask 2 succeeded (exit code 0)\ntask 3 failed (exit code 3)\ntask 4 failed (exit code 4)")
	contains(t, views, "task 1 failed (exit code 1)\nfirst\n\ntask 4 failed (exit code 4); cut from 100 lines", "]\n\n99\n100")
	equal(t, strings.Contains(views, "fine") || strings.Contains(views, "task 3"), false)

	tight := a.call("task_wait", args{"ids": []int{1, 2, 3, 4}, "maxOutputChars": 550}).text
	contains(t, tight, outcomes, "first", "No view of 1 failed task;")
	tighter := a.call("task_wait", args{"ids": []int{1, 2, 3, 4}, "maxOutputChars": 300}).text
	contains(t, tighter, outcomes, "No view of 2 failed tasks;")
	equal(t, chars(a.call("task_wait", args{"ids": 4, "maxOutputLines": 100, "maxOutputChars": 250}).text), 250)
}

func TestStatusLineSaysWhichAttemptItIs(t *testing.T) {
	a := newAgent(t)
	start := args{"command": "test -e tried && echo again; touch tried; echo up; read line; exit 1", "stdin": true, "retries": 1, "until": "up"}
	contains(t, a.call("task_start", start).status, "task 1 running; attempt 1 of 2;")
	a.call("task_send", args{"id": 1, "text": "fail"})
	contains(t, a.call("task_wait", args{"ids": 1, "until": "again"}).status, "task 1 running; attempt 2 of 2;")
}

func TestEveryCallEndsThoughTheDaemonIsStopped(t *testing.T) {
	a := connect(newHome(t), nil, "--max-wait", "100ms")
	a.Ctl("submit", "--stdin", "--", "cat")
	daemon := a.Info().Pid
	testkit.Suspend(t, daemon)

	answers := make(chan string)
	calls := map[string]args{
		"execute_command": {"command": "true"}, "task_start": {"command": "true"}, "get_command_output": {"executionId": 1},
		"task_output": {"id": 1}, "task_wait": {"ids": 1}, "task_list": {}, "task_summary": {}, "task_kill": {"ids": 1}, "task_send": {"id": 1, "text": ""},
	}
	for tool, arguments := range calls {
		go func() {
			result, err := a.session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
			if err == nil && result.IsError {
				err = errors.New(result.Content[0].(*mcp.TextContent).Text)
			}
			answers <- fmt.Sprint(tool, ": ", err)
		}()
	}
	go func() {
		_, err := a.read("cli://logs/commands/1")
		answers <- fmt.Sprint(err)
	}()
	go func() {
		_, err := a.session.ListResources(t.Context(), nil)
		answers <- fmt.Sprint(err)
	}()
	for range len(calls) + 2 {
		contains(t, <-answers, fmt.Sprintf("daemon (pid %d)", daemon), "not answer")
	}
}
