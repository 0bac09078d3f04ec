package survival

import (
	"os"
	"path/filepath"
	"testing"

	"taskd/internal/api"
	"taskd/internal/testkit"
)

func TestDeletedSocketAndLockComeBack(t *testing.T) {
	t.Parallel()
	for name, files := range map[string][]string{
		"socket":          {"taskd.sock"},
		"lock":            {"taskd.lock"},
		"socket and lock": {"taskd.sock", "taskd.lock"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			finish := gate(h, "finish")
			id := start(h, "echo ready; cat finish; exit 7")
			first := h.Info().Pid
			for _, file := range files {
				must(t, os.Remove(filepath.Join(h.Dir, file)))
			}
			// With both gone, a caller may start a second daemon first. The old one then leaves.
			serving := h.Info().Pid
			if serving != first && len(files) == 1 {
				t.Errorf("daemon %d became %d", first, serving)
			} else if serving != first {
				awaitDeath(t, first)
			}
			testkit.Eventually(t, "the daemon holds its lock", func() bool {
				holder, _ := h.Daemon()
				return holder == serving
			})
			finish()
			expectEnd(h, id, "failed (exit code 7)")
		})
	}
}

func TestShutdownFindsADaemonWhoseSocketWasDeleted(t *testing.T) {
	h := newHome(t)
	pid := h.Info().Pid
	must(t, os.Remove(h.Socket()))
	if stopped := testkit.JSON[api.Stopped](h, "shutdown"); stopped.Pid == nil || *stopped.Pid != pid {
		t.Errorf("daemon %d was not stopped: %+v", pid, stopped)
		testkit.Kill(t, pid)
	}
}

// follow returns a caller that is known to be connected.
func follow(h *testkit.Home, id string) *caller {
	c := call(h, "output", id, "--follow")
	testkit.Eventually(h.T, "follow has caught up", func() bool { return c.printed() != "" })
	return c
}

func TestAMovedHomeIsNamedAndWorksInItsNewPlace(t *testing.T) {
	t.Parallel()
	for name, moved := range map[string]string{"the home": "outer/home", "a folder above it": "outer"} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			setHome := func(dir string) { h.Dir, h.Env = dir, append(h.Env, "TASKD_HOME="+dir) }
			setHome(filepath.Join(h.Work, "outer/home"))
			finish := gate(h, "finish")
			id := start(h, "echo ready; cat finish; echo after; exit 7")
			daemon, follower, before := h.Info().Pid, follow(h, id), h.Dir

			from, to := filepath.Join(h.Work, moved), filepath.Join(h.Work, "elsewhere")
			must(t, os.Rename(from, to))
			setHome(to + before[len(from):])
			awaitDeath(t, daemon)
			expectText(t, follower.result().Stderr, before, "was moved to", h.Dir[len(h.Work):], "TASKD_HOME")
			if exists(from) {
				t.Error("the old place was made again")
			}

			finish()
			expectEnd(h, id, "failed (exit code 7)")
			expectOutput(h, id, "ready\nafter\n")
		})
	}
}

// deleteHome tries again, since a deletion that stalls under load has a file put back.
func deleteHome(h *testkit.Home) {
	testkit.Eventually(h.T, "the home is deleted", func() bool { return os.RemoveAll(h.Dir) == nil })
}

// A file made then would fail the `rm -r` that is under way.
func TestADaemonThatLeavesADeletedHomeMakesNoFileInIt(t *testing.T) {
	h := newHome(t)
	h.Ctl("run", "--", "echo", "done")
	info := h.Info()
	resume := testkit.Suspend(t, info.Pid)
	files, err := os.ReadDir(h.Dir)
	must(t, err)
	for _, file := range files {
		must(t, os.RemoveAll(filepath.Join(h.Dir, file.Name())))
	}
	resume()
	awaitDeath(t, append(info.KeeperPids, info.Pid)...)
	if made, _ := os.ReadDir(h.Dir); len(made) > 0 {
		t.Errorf("the home has %v again", made)
	}
}

// An `rm -r` fails too on a file that it has listed and then misses.
func TestADaemonThatLeavesADeletedHomeRemovesNoFileFromIt(t *testing.T) {
	h := newHome(t)
	daemon := h.Info().Pid
	files, err := os.ReadDir(h.Dir)
	must(t, err)
	must(t, os.Remove(h.Database()))
	awaitDeath(t, daemon)
	for _, file := range files {
		if path := filepath.Join(h.Dir, file.Name()); path != h.Database() && !exists(path) {
			t.Errorf("%s is gone", file.Name())
		}
	}
}

func TestADeletedHomeIsNamedAndItsDaemonLeaves(t *testing.T) {
	h := newHome(t)
	id := start(h, "echo ready; until [ -e finish ]; do sleep 0.1; done")
	info, follower := h.Info(), follow(h, id)
	// The keeper ends the task itself, unless a new home is there before it looks.
	t.Cleanup(func() {
		write(t, filepath.Join(h.Work, "finish"), "")
		awaitDeath(t, info.KeeperPids...)
	})
	deleteHome(h)
	awaitDeath(t, info.Pid)
	expectText(t, follower.result().Stderr, h.Dir, "was deleted")
	expectText(t, h.Ctl("run", "--", "echo", "afresh"), "afresh")
}
