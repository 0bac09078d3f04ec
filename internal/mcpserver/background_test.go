package mcpserver_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// dies runs until its input is closed.
const dies = `echo listening; cat; echo "Error: address already in use" >&2; exit 3`

func (a *agent) startServer(command string) string {
	a.T.Helper()
	return fmt.Sprint(number(a.call("task_start", args{"command": command, "stdin": true, "until": "listening"}).text, "task "))
}

// end closes a task's input from outside, and waits for its end.
func (a *agent) end(id string) {
	a.T.Helper()
	a.Ctl("send", id, "--eof")
	a.Try("wait", id)
}

func TestADeathIsToldOnceInItsProject(t *testing.T) {
	h := newHome(t)
	shop, blog := connectIn(h, "shop"), connectIn(h, "blog")
	id := shop.startServer(dies)
	equal(t, shop.execute("echo up").view, "up\n")
	shop.end(id)
	equal(t, blog.execute("echo other").view, "other\n")

	later := connectIn(h, "shop")
	output, line, _ := strings.Cut(later.try("execute_command", args{"command": "echo refused; exit 7"}).view, "\n")
	equal(t, output, "refused")
	contains(t, line, "[Task 1 (echo listening;", "has ended: failed (exit code 3)", "address already in use")
	equal(t, strings.Contains(line, "\n"), false)
	equal(t, shop.execute("echo again").view, "again\n")
}

func TestAnEndThatWasAskedForOrSeenIsNotTold(t *testing.T) {
	a := newProfiledAgent(t)
	a.call("task_kill", args{"ids": a.startServer(dies)})
	a.Ctl("kill", a.startServer(dies))
	a.Ctl("rm", "--force", a.startServer(dies))
	for tool, field := range map[string]string{"task_wait": "ids", "task_output": "id"} {
		id := a.startServer(dies)
		a.end(id)
		equal(t, strings.Contains(a.call(tool, args{field: id}).text, "has ended"), false)
	}
	a.try("execute_command", args{"command": "exit 3"})
	a.Try("run", "-c", "exit 3")
	equal(t, a.execute("echo quiet").view, "quiet\n")
}

func TestTheEndOfASlowCommandIsToldToo(t *testing.T) {
	a := connect(newHome(t), nil, "--profile", "agent", "--max-wait", "2s")
	contains(t, a.execute("until [ -e stop ]; do sleep 0.05; done; kill -KILL $$").status, "call task_wait")
	a.Ctl("run", "--", "touch", "stop")
	a.Try("wait", "1")
	contains(t, a.call("task_list", nil).text, "has ended: failed (signal SIGKILL); the SIGKILL did not come from taskd")
}

func TestEndingsKeepWithinTheLimit(t *testing.T) {
	a := newProfiledAgent(t)
	var ids []string
	for range 8 {
		ids = append(ids, a.startServer(dies))
	}
	for _, id := range ids {
		a.end(id)
	}
	long := func(limit int) string {
		got := a.call("execute_command", args{"command": "seq 9000", "view": "tail", "maxOutputChars": limit}).text
		equal(t, chars(got) <= limit, true)
		contains(t, got, "\n9000\n")
		return got
	}
	equal(t, strings.Count(long(200), "has ended"), 0)
	equal(t, strings.Count(long(500), "has ended"), 1)
	contains(t, long(5000), "[Task 6 ", "[2 more tasks have ended, of which 2 did not succeed")
	equal(t, strings.Contains(long(5000), "ended"), false)
}

func TestARunningTestSaysHowLongItUsuallyTakes(t *testing.T) {
	a := newProfiledAgent(t)
	const script = `printf '%s\n' '--- FAIL: TestCart (0.00s)' '    cart_test.go:9: got 1' '=== RUN   TestPay'; cat
printf '%s\n' '--- PASS: TestPay (0.00s)' FAIL; printf 'FAIL\tshop\t0.1s\n'; exit 1`
	equal(t, os.WriteFile(filepath.Join(a.Work, "run-tests"), []byte(script), 0o600), nil)
	a.try("execute_command", args{"command": "sh run-tests"})
	got := a.call("task_start", args{"command": "sh run-tests", "stdin": true, "until": "TestPay"})
	contains(t, got.text, "running", "[Usually takes ", "1 failure so far: TestCart]")
}
