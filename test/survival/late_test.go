package survival

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// leaveServer runs a task that ends at once, and leaves behind a process that waits at
// the gate "go", does the work, makes the file "alive", and waits at the gate "stop".
func leaveServer(h *testkit.Home, work string, options ...string) (goOn, stop func()) {
	h.T.Helper()
	goOn, stop = gate(h, "go"), gate(h, "stop")
	script := "trap '' HUP; (cat go; " + work + "; touch alive; cat stop) & echo early"
	h.Ctl(append([]string{"run", "-c", script}, options...)...)
	return goOn, stop
}

func awaitOutput(h *testkit.Home, id, want string) {
	h.T.Helper()
	testkit.Eventually(h.T, "the output has "+want, func() bool { return strings.Contains(h.Try("output", id, "--raw").Stdout, want) })
}

func awaitClose(h *testkit.Home, id string) (t task.Task) {
	h.T.Helper()
	testkit.Eventually(h.T, "the output is closed", func() bool {
		t = h.Status(id)
		return !t.OutputOpen
	})
	return t
}

func TestLateOutputJoinsTheTask(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(*testkit.Home){
		"under one daemon": func(*testkit.Home) {},
		"after a shutdown": func(h *testkit.Home) { h.Ctl("shutdown") },
		"after a crash":    (*testkit.Home).KillDaemon,
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			goOn, stop := leaveServer(h, "echo late")
			meanwhile(h)
			goOn()
			awaitFile(h, "alive")
			awaitOutput(h, "1", "early\nlate\n")
			if open := expectEnd(h, "1", "succeeded"); !open.OutputOpen || open.OutputBytes != 11 {
				t.Errorf("while the server lives: %+v", open)
			}
			expectText(t, h.Ctl("search", "1", "late"), "2:late")
			keeper := h.Keeper()
			meanwhile(h)
			stop()
			if closed := awaitClose(h, "1"); closed.OutputLines != 2 {
				t.Errorf("after the server: %+v", closed)
			}
			h.Ctl("shutdown")
			awaitDeath(t, keeper)
			expectOutput(h, "1", "early\nlate\n")
		})
	}
}

func TestLateOutputOfATerminal(t *testing.T) {
	h := newHome(t)
	goOn, _ := leaveServer(h, "echo late", "--pty")
	goOn()
	awaitOutput(h, "1", "early\r\nlate\r\n")
	h.Ctl("kill", "1")
	awaitClose(h, "1")
}

func TestLateOutputKeepsToTheQuotas(t *testing.T) {
	t.Parallel()
	for _, quota := range []string{"task_quota", "total_quota"} {
		t.Run(quota, func(t *testing.T) {
			h := newHome(t)
			h.WriteConfig("[storage]\n" + quota + " = '1MiB'\n")
			goOn, _ := leaveServer(h, "seq 1000000")
			goOn()
			awaitOutput(h, "1", "\n1000000\n")
			testkit.Eventually(t, "the file is within the quota", func() bool { return sizeOf(h.Output(1)) <= 1<<20 })
			if got := h.Status("1"); got.OutputLines != 1000001 || got.DroppedBytes == 0 || got.LostBytes != 0 {
				t.Errorf("status: %+v", got)
			}
			expectText(t, h.Ctl("output", "1", "--lines", "1:3"), "early\n1\n2")
		})
	}
}

func TestRemovalLeavesAServerRunningAndStoresNoMore(t *testing.T) {
	t.Parallel()
	for _, verb := range [][]string{{"rm", "1"}, {"clean"}} {
		t.Run(verb[0], func(t *testing.T) {
			h := newHome(t)
			h.WriteConfig("[storage]\ntask_quota = '1MiB'\n")
			goOn, stop := leaveServer(h, "seq 1000000 || exit")
			keeper := h.Keeper()
			h.Ctl(verb...)
			goOn()
			awaitFile(h, "alive")
			stop()
			h.Ctl("shutdown")
			awaitDeath(t, keeper)
			if exists(h.Output(1)) {
				t.Error("the output has come back")
			}
		})
	}
}

func TestLateOutputOutlivesItsKeeper(t *testing.T) {
	h := newHome(t)
	goOn, stop := leaveServer(h, "echo late")
	goOn()
	awaitOutput(h, "1", "late")
	testkit.Kill(t, h.Keeper())
	stop()
	if closed := awaitClose(h, "1"); closed.State != task.Succeeded || closed.OutputBytes != 11 {
		t.Errorf("status: %+v", closed)
	}
	expectOutput(h, "1", "early\nlate\n")
}

// The daemon that starts the second attempt has a keeper of its own, as after an upgrade.
func TestAttemptsShareTheirOutputWithWhatEarlierOnesLeft(t *testing.T) {
	i := newInstallation(t)
	h := i.Home
	i.restart()
	goOn, end := gate(h, "go"), gate(h, "end")
	h.Ctl("group", "set", "held", "--parallel", "1")
	h.Ctl("submit", "--group", "held", "--retries", "1", "-c", `echo $PPID >>keepers
		if test -e again; then echo second; cat end; exit; fi
		touch again; (cat go; echo late) & echo first; exit 1`)
	awaitFile(h, "again")
	h.Ctl("submit", "--group", "held", "--priority", "1", "-c", "echo ready; sleep 999")
	h.Ctl("wait", "2", "--until", "ready")
	install(t, testkit.Bin, i.dir)
	i.restart()
	other, _ := strconv.Atoi(h.Ctl("run", "-c", "echo $PPID"))
	h.Ctl("kill", "2")
	h.Ctl("wait", "1", "--until", "second")
	goOn()
	h.Ctl("wait", "1", "--until", "late")
	end()
	expectEnd(h, "1", "succeeded")
	awaitClose(h, "1")
	expectOutput(h, "1", "first\nsecond\nlate\n")
	if keepers := read(t, filepath.Join(h.Work, "keepers")); strings.Contains(keepers, fmt.Sprintln(other)) {
		t.Errorf("the attempts ran under %q, and the new keeper is %d", keepers, other)
	}
}

func TestKeeperOfALateOutputLeavesWithItsHome(t *testing.T) {
	h := newHome(t)
	goOn, stop := leaveServer(h, "true")
	keeper := h.Keeper()
	h.Ctl("shutdown")
	must(t, os.RemoveAll(h.Dir))
	awaitDeath(t, keeper)
	goOn()
	stop()
}
