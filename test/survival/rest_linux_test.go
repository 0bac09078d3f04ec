package survival

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"taskd/internal/testkit"
)

// resident gives a line of /proc/PID/status in KiB.
func resident(t *testing.T, pid int, label string) (size int) {
	_, rest, _ := strings.Cut(read(t, fmt.Sprint("/proc/", pid, "/status")), label+":")
	_, err := fmt.Sscan(rest, &size)
	must(t, err)
	return size
}

func TestAnIdleKeeperLeavesAndTheNextTaskStartsAnother(t *testing.T) {
	h := newHome(t)
	h.Ctl("group", "set", "held", "--parallel", "1")
	h.Ctl("group", "pause", "held")
	queued := h.Ctl("submit", "--group", "held", "--", "echo", "later")
	id := start(h, "echo ready; sleep 999")
	info := h.Info()
	h.Ctl("kill", id)
	awaitDeath(t, info.KeeperPids[0])
	testkit.Eventually(t, "its folder is gone", func() bool {
		folders, _ := os.ReadDir(h.Keepers())
		return len(folders) == 0
	})
	h.Ctl("group", "resume", "held")
	expectEnd(h, queued, "succeeded")
	expectOutput(h, queued, "later\n")
	if h.Info().Pid != info.Pid {
		t.Error("the daemon was replaced")
	}
}

func TestMemoryGoesBackAfterABurst(t *testing.T) {
	testkit.Slow(t)
	if testkit.HasRaceDetector() {
		t.Skip("the race detector keeps memory of its own")
	}
	h := newHome(t)
	finish := gate(h, "finish")
	id := start(h, "echo ready; cat finish; exit 3")
	info := h.Info()
	h.Ctl("group", "set", "held", "--parallel", "1")
	h.Ctl("group", "pause", "held")
	h.Ctl("submit", "--group", "held", "--each", "n=1..5000", "--", "true")
	h.Ctl("list", "--json", "--limit", "5000")
	h.Ctl("run", "--", "seq", "1000000")
	testkit.Eventually(t, "the daemon's own memory is at half of its peak", func() bool {
		return 2*resident(t, info.Pid, "RssAnon") < resident(t, info.Pid, "VmHWM")-resident(t, info.Pid, "RssFile")
	})
	if parent := h.Ctl("run", "-c", "echo $PPID"); parent != fmt.Sprint(info.KeeperPids[0]) {
		t.Errorf("keeper %d was retired while it had a task, for %s", info.KeeperPids[0], parent)
	}
	finish()
	expectEnd(h, id, "failed (exit code 3)")
}
