package survival

import (
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"taskd/internal/api"
	"taskd/internal/testkit"
)

var waysToStop = map[string]func(*testkit.Home){
	"kill":     (*testkit.Home).KillDaemon,
	"shutdown": func(h *testkit.Home) { h.Ctl("shutdown") },
	"sigterm": func(h *testkit.Home) {
		pid := h.Info().Pid
		must(h.T, syscall.Kill(pid, syscall.SIGTERM))
		awaitDeath(h.T, pid)
	},
}

func TestCallersRideOutRestarts(t *testing.T) {
	t.Parallel()
	for name, stop := range waysToStop {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			first, second := gate(h, "first"), gate(h, "second")
			run := call(h, "run", "-c", "echo ran >>runs; seq 1000; cat first; seq 1001 2000; cat second; seq 2001 3000; exit 7")
			awaitFile(h, "runs")
			follow, wait, until := call(h, "output", "1", "--follow"), call(h, "wait", "1"), call(h, "wait", "1", "--until", "^2500$")
			poll := call(h, "output", "1", "--cursor", strconv.Itoa(len(seq(1, 2000))), "--wait", "5m", "--view", "head", "--max-lines", "1")
			for i, open := range []func(){first, second} {
				testkit.Eventually(t, "follow has caught up", func() bool { return follow.printed() == seq(1, 1000*(i+1)) })
				stop(h)
				open()
			}
			for _, c := range []struct {
				*caller
				code   int
				stdout string
			}{{run, 7, seq(1, 3000)}, {follow, 0, seq(1, 3000)}, {wait, 7, "1 failed (exit code 7)\n"}} {
				if got := c.result(); got.Code != c.code || got.Stdout != c.stdout {
					t.Errorf("%q exited %d with %d bytes: %.80q %s", c.cmd.Args[1:], got.Code, len(got.Stdout), got.Stdout, got.Stderr)
				}
			}
			if got := until.result(); got.Code != 0 {
				t.Errorf("wait --until: %+v", got)
			}
			if got := poll.result(); got.Code != 0 || !strings.HasPrefix(got.Stdout, "2") {
				t.Errorf("output --wait: %+v", got)
			}
			if runs := read(t, filepath.Join(h.Work, "runs")); runs != "ran\n" || testkit.JSON[api.Page](h, "list").Total != 1 {
				t.Errorf("the task was doubled: %q", runs)
			}
		})
	}
}

func TestTaskAndQueueOutliveTheDaemon(t *testing.T) {
	t.Parallel()
	for name, stop := range waysToStop {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			finish := gate(h, "finish")
			h.Ctl("group", "set", "one", "--parallel", "1")
			running := start(h, "echo ready; cat finish; seq 200000; exit 42", "--group", "one")
			queued := h.Ctl("submit", "--group", "one", "--env", "WORD=kept", "-c", "echo $WORD")
			keeper := h.Keeper()
			stop(h)
			finish()
			// With no daemon and no task the keeper goes too, and only its journal is left.
			awaitDeath(t, keeper)
			expectEnd(h, running, "failed (exit code 42)")
			expectOutput(h, running, "ready\n"+seq(1, 200000))
			expectEnd(h, queued, "succeeded")
			expectOutput(h, queued, "kept\n")
		})
	}
}
