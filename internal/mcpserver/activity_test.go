package mcpserver_test

import (
	"fmt"
	"strings"
	"testing"

	"taskd/internal/testkit"
)

func TestAnswerSaysWhyATaskIsStillRunning(t *testing.T) {
	a := connect(newHome(t), nil, "--max-wait", "200ms")
	a.call("task_start", args{"command": "echo up; exec cat", "stdin": true})
	a.call("task_start", args{"command": "echo up; while :; do :; done"})
	a.Ctl("wait", "1", "--until", "up")
	a.Ctl("wait", "2", "--until", "up")
	process := fmt.Sprintf("1 process (cat pid %d)", *a.Status("1").Pid)
	testkit.Eventually(t, "cat is idle", func() bool {
		return strings.Contains(a.call("task_output", args{"id": 1, "cursor": 3}).status, "using no CPU; "+process)
	})
	contains(t, a.call("task_wait", args{"ids": 1}).status, "running; gave up", " so far; silent for ", process)
	contains(t, a.call("task_wait", args{"ids": []int{1, 2}}).view, process, "using CPU")
	a.call("task_kill", args{"ids": 2})
	testkit.Eventually(t, "a command has started when its call returns", func() bool {
		return strings.Contains(a.execute("exec sleep 999").status, "(sleep pid ")
	})

	equal(t, a.call("task_output", args{"id": 1}).text, "task 1 running; cursor 3\nup\n")
	contains(t, connect(a.Home, nil, "--profile", "agent").call("task_output", args{"id": 1}).status, process)
	equal(t, a.call("task_wait", args{"ids": 1, "maxOutputChars": 100}).view, "up\n")
}

func TestAnswerSaysWhatWasLeftBehindAndKillEndsIt(t *testing.T) {
	a := newAgent(t)
	got := a.execute("sleep 999 >/dev/null 2>&1 & echo $!")
	pid := number(got.view, "")
	contains(t, got.status, "task 1 succeeded (exit code 0); it left behind 1 process", fmt.Sprint("pid ", pid))
	a.execute("true")
	contains(t, a.call("task_wait", args{"ids": []int{1, 2}}).status, "left behind")
	contains(t, a.call("task_kill", args{"ids": 1}).text, "kill ended 1 process")
	testkit.Eventually(t, "the process has ended", func() bool { return !testkit.Alive(pid) })
}

func TestAnswerSaysThatASIGKILLWasNotOurs(t *testing.T) {
	a := newAgent(t)
	contains(t, a.try("execute_command", args{"command": "kill -9 $$"}).status, "failed (signal SIGKILL); the SIGKILL did not come from taskd")
	a.call("task_start", args{"command": "trap '' TERM; echo up; sleep 999", "until": "up"})
	equal(t, a.call("task_kill", args{"ids": 2, "grace": 0}).text, "task 2 killed (signal SIGKILL)")
}
