package survival

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// family leaves a process for each way in which one can belong to a task. Each
// notes its pid once it has got there.
const family = `
echo 'echo $$ >>pids; exec sleep 999' >member
: >pids
sh member &
setsid sh member &
(setsid sh member &)
(env -i sh member &)
setsid env -i sh member &
until [ $(wc -l <pids) -eq 5 ]; do sleep 0.01; done
echo $$ >>pids
echo ready
`

func needSetsid(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		unavailable(t, err)
	}
}

func notedPids(h *testkit.Home) (pids []int) {
	h.T.Helper()
	for field := range strings.FieldsSeq(read(h.T, filepath.Join(h.Work, "pids"))) {
		pid, err := strconv.Atoi(field)
		must(h.T, err)
		pids = append(pids, pid)
	}
	if pids == nil {
		h.T.Fatal("no process noted its pid")
	}
	return pids
}

func expectNoSurvivor(h *testkit.Home) {
	h.T.Helper()
	for _, pid := range notedPids(h) {
		if testkit.Alive(pid) {
			h.T.Errorf("process %d lives on", pid)
			testkit.Kill(h.T, pid)
		}
	}
}

func TestKillReachesTheWholeTree(t *testing.T) {
	t.Parallel()
	needSetsid(t)
	for _, c := range []struct {
		name, prelude, grace, signal string
		before                       func(h *testkit.Home, id string)
	}{
		{"plain", "", "5m", "SIGTERM", func(*testkit.Home, string) {}},
		{"deaf to SIGTERM", "trap '' TERM", "50ms", "SIGKILL", func(*testkit.Home, string) {}},
		{"paused", "", "5m", "SIGTERM", func(h *testkit.Home, id string) { h.Ctl("pause", id) }},
		{"after a restart", "", "5m", "SIGTERM", func(h *testkit.Home, _ string) { h.KillDaemon() }},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHome(t)
			bystander := start(h, "echo ready; sleep 999")
			id := start(h, c.prelude+family+"wait")
			c.before(h, id)
			h.Ctl("kill", id, "--grace", c.grace)
			expectNoSurvivor(h)
			expectEnd(h, id, "killed (signal "+c.signal+")")
			if other := h.Status(bystander); other.State != task.Running {
				t.Errorf("another task is %s", other.Outcome())
			}
		})
	}
}

func TestKillCatchesATreeThatKeepsForking(t *testing.T) {
	needSetsid(t)
	h := newHome(t)
	id := start(h, `trap '' TERM; for i in $(seq 300); do setsid sleep 999 & echo $! >>pids; echo ready; sleep 0.005; done; wait`)
	h.Ctl("kill", id, "--grace", "20ms")
	expectNoSurvivor(h)
}

func TestGraceCoversChildrenOfATaskThatHasExited(t *testing.T) {
	h := newHome(t)
	cleanedUp := gate(h, "cleaned-up")
	id := start(h, `sh -c 'trap "cat cleaned-up; echo bye; exit" TERM; echo ready; while :; do sleep 0.05; done' 2>/dev/null & wait`)
	parent := *h.Status(id).Pid
	kill := call(h, "kill", id, "--grace", "5m")
	awaitDeath(t, parent)
	cleanedUp()
	if got := kill.result(); got.Code != 0 {
		t.Errorf("kill: %+v", got)
	}
	expectOutput(h, id, "ready\nbye\n")
}

func TestKillGoesOnWithoutCallerAndDaemon(t *testing.T) {
	h := newHome(t)
	id := start(h, `trap 'touch warned' TERM; echo $$ >pids; echo ready; while :; do sleep 0.05; done`)
	daemon := h.Info().Pid
	kill := call(h, "kill", id, "--grace", "2s")
	awaitFile(h, "warned")
	_ = kill.cmd.Process.Kill() // on a slow machine it may be done
	kill.result()
	testkit.Kill(t, daemon)
	awaitDeath(t, notedPids(h)...)
	expectEnd(h, id, "killed (signal SIGKILL)")
}

func TestTimeoutEndsTheTreeWhileTheDaemonIsDown(t *testing.T) {
	t.Parallel()
	needSetsid(t)
	for prelude, signal := range map[string]string{"": "SIGTERM", "trap '' TERM": "SIGKILL"} {
		t.Run(signal, func(t *testing.T) {
			h := newHome(t)
			// The daemon dies on hearing of the start, so however slow the machine, it misses the timeout.
			h.Env = append(h.Env, "TASKD_CRASHPOINTS="+h.Work)
			h.Ctl("group", "set", "held", "--parallel", "1")
			h.Ctl("group", "pause", "held")
			id := h.Ctl("submit", "--group", "held", "--timeout", "3s", "-c", "echo $PPID >parent; mv parent keeper; "+prelude+family+"wait")
			info := h.Info()
			write(t, filepath.Join(h.Work, "daemon-heard-start"), "")
			resume := h.Command("taskctl", "group", "resume", "held")
			resume.Env = append(resume.Env, "TASKD_AUTOSTART=0")
			must(t, resume.Start())
			awaitDeath(t, info.Pid)
			_ = resume.Process.Kill() // it may have had its answer
			_ = resume.Wait()

			awaitFile(h, "keeper")
			keeper, err := strconv.Atoi(strings.TrimSpace(read(t, filepath.Join(h.Work, "keeper"))))
			must(t, err)
			awaitDeath(t, keeper)
			expectNoSurvivor(h)
			expectEnd(h, id, "timed_out (signal "+signal+")")
		})
	}
}

func TestDeadKeeperLeavesALostTaskAndNoProcess(t *testing.T) {
	t.Parallel()
	needSetsid(t)
	for name, withDaemon := range map[string]bool{"alone": false, "with the daemon": true} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			id := start(h, family+"wait", "--retries", "3")
			info := h.Info()
			if withDaemon {
				testkit.Kill(t, info.Pid)
			}
			testkit.Kill(t, info.KeeperPids[0])
			if lost := expectEnd(h, id, "lost"); lost.ExitCode != nil || lost.Signal != nil || lost.Attempt != 1 {
				t.Errorf("a result was invented, or the task ran again: %+v", lost)
			}
			expectNoSurvivor(h)
			expectOutput(h, id, "ready\n")
			if code := h.Try("wait", id).Code; code != task.ExitOwnFailure {
				t.Errorf("wait exited %d", code)
			}
		})
	}
}
