package terminal

import (
	"strings"
	"testing"

	"taskd/internal/format"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestAPythonREPLIsDrivenThroughAPty(t *testing.T) {
	t.Parallel()
	need(t, "python3")
	h := testkit.NewHome(t)
	h.Ctl("submit", "--pty", "--name", "repl", "--env", "PYTHON_BASIC_REPL=1", "--", "python3", "-q")
	prints := func(end string) {
		t.Helper()
		testkit.Eventually(t, "the output ends in "+end, func() bool { return strings.HasSuffix(format.Plain(h.Ctl("output", "repl")), end) })
	}
	prints(">>> ")
	h.Ctl("send", "repl", "import sys, time; answer = 6 * 7; sys.stdin.isatty(), sys.stdout.isatty()")
	prints("(True, True)\n>>> ")
	h.Ctl("send", "repl", "for word in 'a', 'é':")
	prints("... ")
	h.Ctl("send", "repl", "    print(word * 3)\n")
	prints("aaa\nééé\n>>> ")

	h.KillDaemon()
	h.Ctl("send", "repl", "while True: print('x' * answer, end='', flush=True); time.sleep(600)\n")
	prints(strings.Repeat("x", 42))
	h.Ctl("send", "repl", "-n", "\x03")
	prints("KeyboardInterrupt\n>>> ")

	h.Ctl("send", "repl", "answer")
	prints("42\n>>> ")
	h.Ctl("send", "repl", "--eof")
	h.Ctl("wait", "repl", "--timeout", testkit.Timeout.String())
	if result := h.Try("send", "repl", "answer"); result.Code != task.ExitOwnFailure {
		t.Errorf("a send after the end: %+v", result)
	}
}
