package survival

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"taskd/internal/testkit"
)

// ordinaryUser runs the test again without root's privileges, if it has them, and
// reports whether this is the run that should go on.
func ordinaryUser(t *testing.T) bool {
	t.Helper()
	if os.Geteuid() != 0 {
		return true
	}
	t.Parallel()
	const nobody = 65534
	dir, err := os.MkdirTemp("", "taskd-user-")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o755))
	install(t, testkit.Bin, dir)
	self, err := os.Executable()
	must(t, err)
	must(t, exec.CommandContext(t.Context(), "install", self, filepath.Join(dir, "test")).Run())
	again := exec.CommandContext(t.Context(), filepath.Join(dir, "test"), "-test.v", "-test.run=^"+t.Name()+"$")
	again.Dir, again.Env = dir, append(os.Environ(), builtVariable+"="+dir)
	again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := again.CombinedOutput()
	switch {
	case again.ProcessState == nil:
		unavailable(t, "cannot become another user:", err)
	case err != nil:
		t.Fatalf("%v\n%s", err, output)
	}
	expectText(t, string(output), "--- PASS: "+t.Name())
	return false
}

func TestKillReachesAnAgentThatHidesItsEnvironment(t *testing.T) {
	if _, err := exec.LookPath("ssh-agent"); err != nil {
		t.Skip(err)
	}
	if !ordinaryUser(t) {
		return
	}
	h := newHome(t)
	id := start(h, `eval "$(ssh-agent -s -a agent)"; echo $SSH_AGENT_PID >pids
		while cat /proc/$SSH_AGENT_PID/environ >/dev/null; do sleep 0.01; done; echo ready; sleep 999`)
	h.Ctl("kill", id)
	expectNoSurvivor(h)
}

func TestKillReachesAnOrphanWithoutAnEnvironment(t *testing.T) {
	t.Parallel()
	needSetsid(t)
	const detached = `(setsid env -i sh -c 'echo $$ >>pids; echo ready; exec sleep 999' &); sleep 999`
	for outcome, end := range map[string]func(h *testkit.Home, id string){
		"killed": func(h *testkit.Home, id string) { h.Ctl("kill", id) },
		"lost":   func(h *testkit.Home, _ string) { testkit.Kill(h.T, h.Keeper()) },
	} {
		t.Run(outcome, func(t *testing.T) {
			h := newHome(t)
			id := start(h, detached)
			end(h, id)
			expectEnd(h, id, outcome)
			expectNoSurvivor(h)
		})
	}
}

func TestKillSparesADaemonThatTheTaskStarted(t *testing.T) {
	h := newHome(t)
	restarted := gate(h, "restart")
	id := start(h, "echo ready; cat restart; taskctl info >/dev/null; touch started; sleep 999")
	h.Ctl("shutdown")
	restarted()
	awaitFile(h, "started")
	h.Env = append(h.Env, "TASKD_AUTOSTART=0")
	daemon := h.Info().Pid
	h.Ctl("kill", id)
	if !testkit.Alive(daemon) {
		t.Error("the kill ended the daemon")
	}
}
