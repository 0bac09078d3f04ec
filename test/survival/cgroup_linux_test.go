package survival

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/testkit"
)

// orphan has neither session, parent, marker nor tag in common with its task.
const orphan = `
(setsid prlimit --locks=unlimited env -i sh -c 'echo $$ >>pids; touch escaped; exec sleep 999' &)
until [ -e escaped ]; do sleep 0.01; done
echo ready
sleep 999`

// homeWithCgroup starts a daemon in a new cgroup below the test's own.
func homeWithCgroup(t *testing.T) (h *testkit.Home, cgroup string) {
	needSetsid(t)
	_, own, _ := strings.Cut("\n"+read(t, "/proc/self/cgroup"), "\n0::")
	mount := "/sys/fs/cgroup"
	if !exists(mount + "/cgroup.procs") {
		mount += "/unified"
	}
	cgroup, err := os.MkdirTemp(filepath.Join(mount, strings.TrimSpace(own)), "taskd-test-")
	if err != nil {
		t.Skip("cannot make a cgroup: ", err)
	}
	t.Cleanup(func() {
		testkit.Eventually(t, "the cgroup is empty, with none below it", func() bool { return syscall.Rmdir(cgroup) == nil })
	})
	folder, err := os.Open(cgroup)
	must(t, err)
	defer folder.Close()
	h = newHome(t)
	h.Env = append(h.Env, "TASKD_CRASHPOINTS="+h.Work)
	daemon := h.Command("taskd", "serve", "--service")
	daemon.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(folder.Fd())}
	serve(h, daemon)
	t.Cleanup(h.Close) // before the daemon's context ends
	expectText(t, expectCheck(h, "kill", "ok", ""), "cgroup, below "+cgroup)
	return h, cgroup
}

func TestCgroupReachesAnOrphan(t *testing.T) {
	t.Parallel()
	for outcome, end := range map[string]func(h *testkit.Home, id string){
		"killed": func(h *testkit.Home, id string) { h.Ctl("kill", id) },
		"lost":   func(h *testkit.Home, _ string) { testkit.Kill(h.T, h.Keeper()) },
	} {
		t.Run(outcome, func(t *testing.T) {
			h, _ := homeWithCgroup(t)
			id := start(h, orphan)
			end(h, id)
			expectEnd(h, id, outcome)
			expectNoSurvivor(h)
		})
	}
}

func TestCgroupOfAnUnjournaledStartIsEmptiedAndRemoved(t *testing.T) {
	h, cgroup := homeWithCgroup(t)
	write(t, filepath.Join(h.Work, "keeper-spawned"), "")
	expectEnd(h, h.Ctl("submit", "--", "env", "-i", "sleep", "999"), "lost")
	if left, _ := filepath.Glob(filepath.Join(cgroup, "task-*")); left != nil {
		t.Errorf("%q is left", left)
		for _, dir := range left {
			write(t, filepath.Join(dir, "cgroup.kill"), "1")
			testkit.Eventually(t, "it is removed", func() bool { return syscall.Rmdir(dir) == nil })
		}
	}
}

// This is the gap that doctor and the docs state.
func TestOrphanEscapesTheFallback(t *testing.T) {
	needSetsid(t)
	if proc.DelegatedCgroup(false) != "" {
		t.Skip("this test runs in a delegated cgroup")
	}
	h := newHome(t)
	expectText(t, expectCheck(h, "kill", "ok", "escapes"), "fallback")
	h.Ctl("kill", start(h, orphan))
	pid := notedPids(h)[0]
	if !testkit.Alive(pid) {
		t.Fatal("the orphan died without a cgroup, so its death with one proves nothing")
	}
	testkit.Kill(t, pid)
}
