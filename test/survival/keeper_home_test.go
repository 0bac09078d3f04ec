package survival

import (
	"os"
	"path/filepath"
	"testing"

	"taskd/internal/testkit"
)

func TestOutputFollowsAMovedHome(t *testing.T) {
	h := newHome(t)
	h.WriteConfig("[storage]\ntask_quota = \"256KiB\"\n") // so that the file is replaced by its path
	goOn := gate(h, "go-on")
	id := start(h, "echo ready; cat go-on; seq 200000; exit 3")
	info := h.Info()
	moved := testkit.HomeIn(t, t.TempDir())
	must(t, os.Rename(h.Dir, moved.Dir))
	awaitDeath(t, info.Pid)
	goOn()
	awaitDeath(t, info.KeeperPids...)
	expectHeadAndTail(t, expectEnd(moved, id, "failed (exit code 3)"), "ready\n"+seq(1, 200000))
}

func TestDeletedOutputOfARunningTaskComesBack(t *testing.T) {
	h := newHome(t)
	goOn := gate(h, "go-on")
	id := start(h, "echo ready; cat go-on; echo more")
	must(t, os.RemoveAll(h.Outputs()))
	expectOutput(h, id, "ready\n")
	must(t, os.Remove(h.Output(1)))
	goOn()
	expectEnd(h, id, "succeeded")
	expectOutput(h, id, "ready\nmore\n")
}

func TestKeeperPutsItsFolderBack(t *testing.T) {
	h := newHome(t)
	goOn := gate(h, "go-on")
	id := start(h, "echo ready; cat go-on; exit 3")
	must(t, os.RemoveAll(h.Keepers()))
	testkit.Eventually(t, "its journal is back", func() bool {
		found, _ := filepath.Glob(filepath.Join(h.Keepers(), "*", "journal"))
		return found != nil
	})
	h.KillDaemon()
	h.Info()
	goOn()
	expectEnd(h, id, "failed (exit code 3)")
}

func TestKeeperAndTasksOfADeletedHomeEnd(t *testing.T) {
	h := newHome(t)
	start(h, "echo $$ >pids; echo ready; exec sleep 999")
	info := h.Info()
	deleteHome(h)
	awaitDeath(t, info.KeeperPids...)
	expectNoSurvivor(h)
	if exists(h.Dir) {
		t.Error("the home was made again")
	}
}
