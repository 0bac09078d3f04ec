package survival

import (
	"path/filepath"
	"testing"

	"taskd/internal/testkit"
)

func expectRuns(h *testkit.Home, want string) {
	h.T.Helper()
	h.Try("wait", "--all")
	if got := read(h.T, filepath.Join(h.Work, "runs")); got != want {
		h.T.Errorf("the tasks that ran are %q, want %q", got, want)
	}
}

// The copy has task 1 running, and knows nothing of task 2, which the keeper still holds.
func TestRestoreNeitherRepeatsNorSkipsARun(t *testing.T) {
	h := newHome(t)
	endFirst, endSecond := gate(h, "first"), gate(h, "second")
	first := start(h, "echo first >>runs; echo ready; cat first")
	restore := h.Backup()
	start(h, "echo second >>runs; echo OLD ready; cat second; touch ended")
	endFirst() // only now, or its keeper could retire in between
	expectEnd(h, first, "succeeded")
	h.Ctl("shutdown")
	restore()

	if result := h.Try("run", "-c", "echo NEW; exit 9"); result.Stdout != "NEW\n" || result.Code != 9 || h.Status("last").ID != 3 {
		t.Errorf("task %d: %+v", h.Status("last").ID, result)
	}
	expectText(t, expectEnd(h, first, "lost").Outcome(), "restored")
	endSecond()
	awaitFile(h, "ended")
	expectRuns(h, "first\nsecond\n")
}

func TestTaskThatRanAfterTheBackupDoesNotRunAgain(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{"with output": "echo once", "silent": "true", "still running": "cat gate"} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			open := gate(h, "gate")
			h.Ctl("group", "set", "held", "--parallel", "1")
			h.Ctl("group", "pause", "held")
			ran := h.Ctl("submit", "--group", "held", "-c", "echo ran >>runs; "+script)
			waited := h.Ctl("submit", "--group", "held", "-c", "echo waited >>runs")
			restore := h.Backup()
			h.Ctl("pause", waited)
			h.Ctl("group", "resume", "held")
			awaitFile(h, "runs")
			if name != "still running" {
				expectEnd(h, ran, "succeeded")
			} else {
				defer open()
			}
			h.Ctl("shutdown")
			restore()

			h.Ctl("group", "resume", "held")
			expectEnd(h, ran, "lost")
			expectEnd(h, waited, "succeeded")
			expectRuns(h, "ran\nwaited\n")
		})
	}
}

func TestRestoreReusesNoID(t *testing.T) {
	h := newHome(t)
	h.Info()
	restore := h.Backup()
	h.Ctl("run", "--", "echo", "forgotten")
	h.Ctl("run", "--", "true")
	h.Ctl("shutdown")
	restore()
	if id := h.Ctl("submit", "--", "true"); id != "3" || read(t, h.Output(1)) != "forgotten\n" {
		t.Errorf("the next task is %s, and the file of task 1 holds %q", id, read(t, h.Output(1)))
	}
}

func TestStrangersOutputFileIsLeftAlone(t *testing.T) {
	h := newHome(t)
	h.Ctl("group", "set", "held", "--parallel", "1")
	h.Ctl("group", "pause", "held")
	queued := h.Ctl("submit", "--group", "held", "--", "echo", "mine")
	strangers := []int64{1, 2, 5, 900}
	for _, id := range strangers {
		write(t, h.Output(id), "not taskd's\n")
	}
	if got := h.Ctl("run", "--", "echo", "mine"); got != "mine" || h.Status("last").ID != 3 {
		t.Errorf("task %d printed %q", h.Status("last").ID, got)
	}
	h.Ctl("group", "resume", "held")
	expectText(t, expectEnd(h, queued, "lost").Outcome(), h.Output(1))

	// The ids of a batch have no gap.
	if got := h.Ctl("submit", "--each", "n=1,2", "--", "echo"); got != "6\n7" {
		t.Errorf("a small batch has the ids %q", got)
	}
	if got := h.Ctl("submit", "--each", "n=1..1500", "--delay", "1h", "--", "echo"); got+"\n" != seq(901, 2400) {
		t.Errorf("a large batch has the ids %.20q", got)
	}
	h.Ctl("kill", "--state", "queued,running")
	h.Ctl("clean")
	for _, id := range strangers {
		if got := read(t, h.Output(id)); got != "not taskd's\n" {
			t.Errorf("%s holds %q", h.Output(id), got)
		}
	}
}

// The keeper dies with the process started, and no output file made yet.
func TestRestoreAfterTheKeeperDiedInAStart(t *testing.T) {
	t.Parallel()
	for name, noticed := range map[string]bool{"a daemon saw it": true, "no daemon saw it": false} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.Env = append(h.Env, "TASKD_CRASHPOINTS="+h.Work)
			h.Ctl("group", "set", "held", "--parallel", "1")
			h.Ctl("group", "pause", "held")
			id := h.Ctl("submit", "--group", "held", "--", "true")
			restore := h.Backup()
			start(h, "echo ready; sleep 999") // an idle keeper would retire
			servers := h.Info()
			write(t, filepath.Join(h.Work, "keeper-spawned"), "")
			// A stopped keeper takes the start only once the test has chosen who is there to see it.
			resume := testkit.Suspend(t, servers.KeeperPids[0])
			h.Ctl("group", "resume", "held")
			if !noticed {
				h.Try("status", id) // its answer comes behind the request to start
				testkit.Kill(t, servers.Pid)
			}
			resume()
			awaitDeath(t, servers.KeeperPids[0])
			if noticed {
				expectEnd(h, id, "lost")
				h.Ctl("shutdown")
			}
			restore()
			h.Ctl("group", "resume", "held")
			expectEnd(h, id, "lost")
		})
	}
}
