package mcpserver_test

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestToolListIsShortAndTruthful(t *testing.T) {
	h := newHome(t)
	checkToolList(t, connect(h, nil))
	checkToolList(t, connect(h, nil, "--profile", "agent"))
}

func checkToolList(t *testing.T, a *agent) {
	list, err := a.session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(list)
	t.Log(len(encoded), "characters")
	if len(encoded) >= 8000 {
		t.Error("the tool list must stay under 8,000 characters")
	}
	var reading, destructive []string
	for _, tool := range list.Tools {
		if tool.Annotations.ReadOnlyHint {
			reading = append(reading, tool.Name)
		}
		if *tool.Annotations.DestructiveHint {
			destructive = append(destructive, tool.Name)
		}
	}
	equal(t, strings.Join(reading, " "), "get_command_output task_list task_output task_summary task_wait")
	equal(t, strings.Join(destructive, " "), "execute_command task_kill task_send task_start")
}

func TestStoredOutputIsReadByLineAndSearched(t *testing.T) {
	a := newAgent(t)
	a.execute("seq 50; echo ERROR here; seq 52 100")
	read := func(arguments args) answer {
		arguments["executionId"] = "1"
		return a.call("get_command_output", arguments)
	}
	equal(t, read(args{"startLine": 3, "endLine": 5}).text, "task 1 succeeded (exit code 0); 100 lines in all\n3\n4\n5\n")
	equal(t, read(args{"endLine": 2}).view, "1\n2\n")
	equal(t, read(args{"startLine": 99, "endLine": 500}).view, "99\n100\n")
	equal(t, read(args{"startLine": 500}).view, "")
	equal(t, read(args{"search": "error", "context": 1}).view, "50-50\n51:ERROR here\n52-52\n")
	equal(t, read(args{"search": "0$", "startLine": 20, "endLine": 30}).view, "20:20\n30:30\n")
	contains(t, read(args{"search": "(?-i)error"}).status, "0 matching lines")
}

func TestServerIsStartedAwaitedAndKilled(t *testing.T) {
	a := newAgent(t)
	start := args{"command": "trap 'echo reloaded' HUP; echo listening; while :; do sleep 999 & wait; done", "name": "web", "key": "web"}
	contains(t, a.call("task_start", start).text, "task 1 ")
	contains(t, a.call("task_start", start).text, "task 1 ")
	equal(t, a.call("task_wait", args{"ids": []string{"web"}, "until": "^listen"}).text, "task 1 running; matched; cursor 10\nlistening\n")
	contains(t, a.call("task_wait", args{"ids": "web", "until": "^listen", "cursor": 10, "timeout": 0.01}).status, "gave up")
	contains(t, a.call("task_wait", args{"ids": "web", "timeout": 0}).status, "running; gave up")
	equal(t, a.call("task_kill", args{"ids": "web", "signal": "HUP"}).text, "task 1 running")
	equal(t, a.call("task_output", args{"id": "web", "cursor": 10, "wait": 50}).text, "task 1 running; cursor 19\nreloaded\n")
	equal(t, a.call("task_kill", args{"ids": "web", "grace": 50}).text, "task 1 killed (signal SIGTERM)")
	contains(t, a.call("task_wait", args{"ids": "web", "until": "never"}).status, "killed", "ended without a match")
}

func TestQueueOptionsReachTheScheduler(t *testing.T) {
	a := newAgent(t)
	a.Ctl("group", "set", "one", "--parallel", "1")
	a.call("task_start", args{"command": "cat", "group": "one", "stdin": true})
	equal(t, a.call("task_start", args{"command": "echo low >> order", "group": "one"}).text, "task 2 queued (group one is at its limit of 1)")
	a.call("task_start", args{"command": "echo high >> order", "group": "one", "priority": 5})
	a.call("task_start", args{"command": "test -e tried || { touch tried; exit 1; }; exit 4", "retries": 1, "after": []any{2, "3"}})
	equal(t, a.call("task_start", args{"command": "true", "after": 4}).text, "task 5 queued (waiting for task 4)")
	a.call("task_send", args{"id": 1, "eof": true})
	contains(t, a.call("task_wait", args{"ids": []int{4, 5}}).text, "task 4 failed (exit code 4); attempt 2\ntask 5 skipped")
	equal(t, a.execute("cat order").view, "high\nlow\n")
}

func TestPromptIsSeenAndAnswered(t *testing.T) {
	a := newAgent(t)
	a.call("task_start", args{"command": `test -t 0 && printf 'Continue? [y/N] '; read reply; echo "got $reply"`, "pty": true})
	equal(t, a.call("task_wait", args{"ids": 1, "until": `\[y/N\]`}).view, "Continue? [y/N] ")
	sent := a.call("task_send", args{"id": 1, "text": "y"})
	contains(t, sent.text, "sent 2 bytes")
	equal(t, strings.ReplaceAll(a.call("task_wait", args{"ids": 1, "cursor": number(sent.text, "cursor ")}).view, "\r", ""), "y\ngot y\n")
	contains(t, a.try("task_send", args{"id": 1, "text": "y"}).text, "has ended")

	a.call("task_start", args{"command": "cat", "stdin": true})
	a.call("task_send", args{"id": 2, "text": ""})
	a.call("task_send", args{"id": 2, "text": "é", "newline": false, "eof": true})
	equal(t, a.call("task_wait", args{"ids": 2}).view, "\né")
}

func TestListPagesAndKeepsEachTaskOnOneLine(t *testing.T) {
	a := newAgent(t)
	equal(t, a.call("task_list", nil).text, "no tasks")
	a.Try("run", "--name", "two\nlines", "--", "false", "a b")
	a.execute("true\ntrue " + strings.Repeat("x", 500))
	a.execute("true")
	lines := strings.Split(a.call("task_list", args{"limit": 2}).text, "\n")
	if len(lines) != 3 {
		t.Fatal(lines)
	}
	contains(t, lines[1], "task 2 succeeded", `true\ntrue xxx`, "x…")
	equal(t, lines[2], "[Truncated. 2 of 3 tasks; continue with before=2]")
	for _, filter := range []args{{"before": 2}, {"state": "failed,lost"}} {
		got := a.call("task_list", filter)
		contains(t, got.status, `task 1 failed (exit code 1); name two\nlines`, "false 'a b'")
		equal(t, got.view, "")
	}
}
