package survival

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

const server = `$| = 1; $SIG{$_} = sub { print "got $_[0]\n" } for qw(HUP USR1 USR2);
print "ready\n"; select undef, undef, undef, 0.01 until -e "stop";`

func homeWithServer(t *testing.T) *testkit.Home {
	if _, err := exec.LookPath("perl"); err != nil {
		unavailable(t, err)
	}
	h := newHome(t)
	write(t, filepath.Join(h.Work, "server"), server)
	return h
}

func TestReloadSignalsSpareTheAddedShell(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"sh", "bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			h := homeWithServer(t)
			var ids []string
			for _, script := range []string{"perl server", "cd . && perl server", "perl server; true", "(perl server; true); true", "exec perl server", "trap true EXIT; perl server", "perl server | cat"} {
				ids = append(ids, start(h, script, "--shell", shell))
			}
			for _, signal := range []string{"HUP", "USR1", "USR2"} {
				h.Ctl(append([]string{"kill", "--signal", signal}, ids...)...)
				for _, id := range ids {
					h.Ctl("wait", id, "--until", "got "+signal)
				}
			}
			write(t, filepath.Join(h.Work, "stop"), "")
			for _, id := range ids {
				expectEnd(h, id, "succeeded")
				expectOutput(h, id, "ready\ngot HUP\ngot USR1\ngot USR2\n")
			}
		})
	}
}

func TestOtherSignalsAndATrapReachTheShell(t *testing.T) {
	h := homeWithServer(t)
	id := start(h, "perl server; true")
	h.Ctl("kill", id, "--signal", "ALRM")
	expectEnd(h, id, "failed (signal SIGALRM)")

	id = h.Ctl("submit", "--", "sh", "-c", "perl server >/dev/null & echo ready; wait") // the caller's own shell
	h.Ctl("wait", id, "--until", "ready")
	h.Ctl("kill", id, "--signal", "HUP")
	expectEnd(h, id, "failed (signal SIGHUP)")
	h.Ctl("kill", id)

	id = start(h, "trap 'kill $!; exit 7' HUP; perl server & wait")
	h.Ctl("kill", id, "--signal", "HUP")
	expectEnd(h, id, "failed (exit code 7)")
}

func TestAMissingCommandIsNamedAsText(t *testing.T) {
	h := newHome(t)
	for i, c := range []struct {
		args []string
		want string
	}{
		{[]string{"--", "\x1b[31mred\a"}, `taskd: \x1b[31mred\a: command not found`},
		{[]string{"--", "./\x1b[2J"}, `taskd: ./\x1b[2J: no such file or directory`},
		{[]string{"a && b"}, `taskd: a && b: command not found; to have a shell read it, use -c 'a && b'`},
		{[]string{"cd src/x && make"}, `taskd: cd src/x && make: no such file or directory; to have a shell read it, use -c 'cd src/x && make'`},
		{[]string{"--", "CC=gcc", "make"}, `taskd: CC=gcc: command not found; to have a shell read it, use -c 'CC=gcc make'`},
	} {
		if got := h.Try(append([]string{"run"}, c.args...)...); got.Code != task.ExitNotFound || strings.Contains(got.Stdout+got.Stderr, "\x1b") {
			t.Errorf("%q: %+v", c.args, got)
		}
		expectOutput(h, fmt.Sprint(i+1), c.want+"\n")
	}
}
