package survival

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"taskd/internal/api"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// hog takes 40 MiB in one process, and keeps it.
const hog = `perl -e '$| = 1; vec($text, 40 << 20, 8) = 1; print "ready\n"; sleep shift' `

func TestAMemoryLimitWithoutACgroupIsRefused(t *testing.T) {
	if proc.DelegatedCgroup(false) != "" {
		t.Skip("this test runs in a delegated cgroup")
	}
	h := newHome(t)
	h.Try("run", "--", "false")
	for _, args := range [][]string{{"run", "--", "true"}, {"submit", "--each", "n=1..2", "--", "true"}, {"retry", "1"}} {
		refused := h.Try(append([]string{args[0], "--memory", "1GiB"}, args[1:]...)...)
		expectRefusal(t, refused, "a memory limit needs a cgroup", "taskd service install", "leave the limit out")
	}
	if stored := testkit.JSON[api.Page](h, "list").Total; stored != 1 {
		t.Errorf("%d tasks are stored", stored)
	}
}

// memoryCgroup makes a cgroup below the test's own, if that hands down the memory controller.
func memoryCgroup(t *testing.T) (dir string, attr *syscall.SysProcAttr) {
	_, own, _ := strings.Cut("\n"+read(t, "/proc/self/cgroup"), "\n0::")
	parent := filepath.Join("/sys/fs/cgroup", strings.TrimSpace(own))
	if handed, _ := os.ReadFile(parent + "/cgroup.subtree_control"); !strings.Contains(string(handed), "memory") {
		t.Skip("the test's cgroup does not hand down the memory controller; scripts/systemd-vm runs this test")
	}
	dir, err := os.MkdirTemp(parent, "taskd-test-")
	if err != nil {
		t.Skip("cannot make a cgroup: ", err)
	}
	t.Cleanup(func() {
		testkit.Eventually(t, "the cgroup is empty", func() bool {
			_ = syscall.Rmdir(dir + "/daemon")
			return syscall.Rmdir(dir) == nil
		})
	})
	folder, err := os.Open(dir)
	must(t, err)
	t.Cleanup(func() { folder.Close() })
	return dir, &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(folder.Fd())}
}

func homeIn(t *testing.T, attr *syscall.SysProcAttr, serveArgs ...string) *testkit.Home {
	h := testkit.NewHome(t)
	daemon := h.Command("taskd", serveArgs...)
	daemon.SysProcAttr = attr
	serve(h, daemon)
	t.Cleanup(h.Close) // before the daemon's context ends
	return h
}

func TestAMemoryLimitHoldsForTheWholeTree(t *testing.T) {
	_, attr := memoryCgroup(t)
	h := homeIn(t, attr, "serve", "--service")
	h.Ctl("run", "--", "true") // so that a keeper is there before the first limit
	h.Ctl("run", "--memory", "64MiB", "-c", hog+"0")

	ran := h.Try("run", "--memory", "64MiB", "-c", "echo $$ >pids; "+hog+"999 & "+hog+"999 & sleep 999")
	expectText(t, ran.Stderr, "SIGKILL", "ran out of memory", "64 MiB")
	if ended := h.Status("last"); ended.KilledBy != task.OutOfMemory || ended.LeftBehind != nil || *ended.PeakMemoryBytes < 40<<20 {
		t.Errorf("%s: %+v", ended.Outcome(), ended.Facts)
	}
	expectText(t, h.Try("run", "--memory", "64MiB", "-c", "kill -KILL $$").Stderr, "did not come from taskd")
}

func TestAnOutOfMemoryKillShowsInTheDaemonsCgroup(t *testing.T) {
	dir, attr := memoryCgroup(t)
	write(t, dir+"/memory.max", "200M")
	_ = os.WriteFile(dir+"/memory.swap.max", []byte("0"), 0) // a kernel may not count swap
	h := homeIn(t, attr, "serve")
	bystander := start(h, "echo ready; exec sleep 999")
	expectText(t, h.Try("run", "-c", `perl -e 'vec($text, 300 << 20, 8) = 1'; exit`).Stderr, "ran out of memory")
	must(t, syscall.Kill(*h.Status(bystander).Pid, syscall.SIGKILL))
	if ended := expectEnd(h, bystander, "failed"); ended.KilledBy != task.Outside {
		t.Errorf("another task's kill is taken for %q", ended.KilledBy)
	}
}
