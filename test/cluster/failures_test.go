package cluster_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// finish lets a gated task end, and checks that it ran once and nothing of it is lost.
func finish(t *testing.T, laptop, box *machine, id string) {
	t.Helper()
	box.write("gate", "")
	equal(t, "outcome", laptop.outcome(id), "failed (exit code 3)")
	equal(t, "output", laptop.Ctl("output", id), "before\nafter")
	equal(t, "runs", box.read("runs"), "\n")
}

func TestKillsOfEveryPartChangeNothing(t *testing.T) {
	s, laptop, box := trio(t)
	id := laptop.gated("gpu")
	s.Kill()
	laptop.KillDaemon()
	box.KillDaemon()
	equal(t, "state", laptop.awaitReason(id, task.HubIsAway).State, task.Running)
	later := laptop.Ctl(words("submit --on gpu echo stored")...)
	contains(t, *laptop.Status(later).Reason, "no link to the hub since")
	laptop.refused(words("submit --on cpu true"), "cannot be asked", "box, gpu")
	equal(t, "doctor", laptop.Try("doctor").Code, 1)
	s.Start()
	box.Info()
	finish(t, laptop, box, id)
	equal(t, "the later task", laptop.outcome(later), "succeeded (exit code 0)")
}

func TestACrashAtEachStepRunsTheTaskOnce(t *testing.T) {
	_, laptop, box := trio(t)
	runs := ""
	for _, point := range crashpoints {
		victim := laptop
		if strings.HasPrefix(point, "worker") {
			victim = box
		}
		victim.write(point, "")
		id := laptop.Ctl("submit", "--on", "gpu", "-c", "echo "+point+" | tee -a runs; exit 3")
		testkit.Eventually(t, "the task ends after "+point, func() bool {
			box.Info()
			return laptop.Status(id).State.Final()
		})
		runs += point + "\n"
		equal(t, "after "+point, laptop.outcome(id)+" "+laptop.Ctl("output", id), "failed (exit code 3) "+point)
		if _, err := os.Stat(filepath.Join(victim.Work, point)); err == nil {
			t.Errorf("%s was not reached", point)
		}
	}
	equal(t, "runs", box.read("runs"), runs)
}

func TestResultsWaitForAnOwnerThatSleeps(t *testing.T) {
	s, laptop, box := trio(t)
	id := laptop.gated("gpu")
	dependant := laptop.Ctl("submit", "--on", "gpu", "--after-any", id, "true")
	laptop.Ctl("shutdown")
	box.write("gate", "")
	box.Try("wait", "1")
	equal(t, "tasks on the worker", len(box.tasks()), 1)
	// Nothing but the worker's note of what it owes is left.
	box.Ctl("clean")
	s.wipe()
	box.KillDaemon()
	box.Info()
	equal(t, "outcome", laptop.outcome(id), "failed (exit code 3)")
	equal(t, "the dependant", laptop.outcome(dependant), "succeeded (exit code 0)")
	equal(t, "runs", box.read("runs"), "\n")
}

func TestATaskStaysWithAWorkerThatIsAway(t *testing.T) {
	s, laptop, box := trio(t)
	id := laptop.gated("gpu")
	box.Ctl(words("group set box --parallel 1")...)
	doomed := laptop.Ctl("submit", "--on", "box", "-c", "echo up; sleep 999")
	laptop.Ctl("wait", doomed, "--until", "up")
	other := s.worker("other", "gpu")
	box.link.silence()
	away := laptop.awaitReason(id, task.WorkerIsAway)
	equal(t, "state", away.State, task.Running)
	contains(t, *away.Reason, "machine box is unreachable since 20")
	contains(t, laptop.Ctl("output", id), "is on machine box, which cannot be reached")
	contains(t, laptop.Ctl("kill", doomed), "running (its kill is on the way; machine box is unreachable")
	laptop.refused([]string{"rm", "--force", doomed}, "is still running")
	laptop.refused([]string{"kill", id, "--signal", "HUP"}, "cannot be reached")
	box.link.heal()
	finish(t, laptop, box, id)
	equal(t, "the killed task", laptop.outcome(doomed), "killed (signal SIGTERM)")
	equal(t, "tasks on the other worker", len(other.tasks()), 0)
}

func TestRevokeCutsAMachineOff(t *testing.T) {
	s, laptop, box := trio(t)
	id := laptop.gated("gpu")
	s.Admin("revoke", "box")
	equal(t, "linked", box.machines().Link.Connected, false)
	contains(t, laptop.outcome(id), "lost (machine box was revoked")
	waiting := laptop.Ctl(words("submit --on gpu true")...)
	contains(t, *laptop.Status(waiting).Reason, "no worker online")
	testkit.Eventually(t, "the worker says why", func() bool { return strings.Contains(box.Ctl("machines"), "was revoked") })
	box.write("gate", "")
	box.refused([]string{"join", box.via(s.Invite("worker"))}, "was revoked")
	box.Ctl("leave")
	box.Ctl("join", box.via(s.Invite("worker")), "--name", "box", "--pool", "gpu")
	equal(t, "on the new machine", laptop.outcome(waiting), "succeeded (exit code 0)")
	equal(t, "the lost task", laptop.Status(id).State, task.Lost)

	id = laptop.Ctl(words("submit --on gpu sleep 999")...)
	testkit.Eventually(t, "it runs", func() bool { return laptop.Status(id).State == task.Running })
	s.Admin("revoke", "laptop")
	contains(t, laptop.outcome(id), "lost (this machine was revoked")
	laptop.refused(words("run --on gpu true"), "was revoked")
}

func TestAWipedStoreLosesOnlyWhatNobodyReports(t *testing.T) {
	s, laptop, box := trio(t)
	box.Ctl(words("group set gpu --parallel 1")...)
	id := laptop.gated("gpu")
	unclaimed := laptop.Ctl("submit", "--on", "gpu", "-c", "echo unclaimed >>runs")
	testkit.Eventually(t, "the hub has the offer", func() bool { return holds(s.store(), "echo unclaimed") })
	box.cutOff()
	s.wipe()
	equal(t, "while a worker could have it", laptop.awaitReason(unclaimed, task.WaitsForReports).State, task.Queued)
	box.link.heal()
	contains(t, laptop.outcome(unclaimed), "lost (the hub lost its store")
	finish(t, laptop, box, id)
	equal(t, "a new task", laptop.Ctl(words("run --on gpu echo new")...), "new")
}

func TestARolledBackHubRunsNothingTwice(t *testing.T) {
	for name, part := range map[string]string{"store": "hub/jetstream", "folder": "hub"} {
		t.Run(name, func(t *testing.T) {
			s, laptop, box := trio(t)
			other := s.worker("other", "gpu")
			box.cutOff()
			other.cutOff()
			id := laptop.Ctl("submit", "--on", "gpu", "-c", "echo >>runs; echo before; until test -e gate; do sleep 0.01; done; echo after; exit 3")
			testkit.Eventually(t, "the hub has the offer", func() bool { return holds(s.store(), "echo before") })
			restore := s.backUp(part)
			box.link.heal()
			laptop.Ctl("wait", id, "--until", "before")
			// Only the owner can tell the hub of the claim.
			box.cutOff()
			restore()
			laptop.awaitOnline(box, false)
			other.link.heal()
			equal(t, "a new task", laptop.Ctl(words("run --on gpu echo new")...), "new")
			box.link.heal()
			finish(t, laptop, box, id)
			equal(t, "runs on the other worker", other.read("runs"), "")
		})
	}
}

// backUp copies a part of the hub's home while the hub is down. Both restart it.
func (s *site) backUp(part string) (restore func()) {
	s.Kill()
	backup, original := s.t.TempDir(), filepath.Join(s.Dir, part)
	_ = os.Remove(filepath.Join(s.Dir, "hub/hub.sock")) // which cannot be copied
	check(s.t, os.CopyFS(backup, os.DirFS(original)))
	s.Start()
	return func() {
		s.Kill()
		check(s.t, os.RemoveAll(original))
		check(s.t, os.CopyFS(original, os.DirFS(backup)))
		s.Start()
	}
}

func TestMachinesKeepTheirTasksWithAHubSetUpAfresh(t *testing.T) {
	s, laptop, box := trio(t)
	id := laptop.gated("gpu")
	s.Kill()
	check(t, os.RemoveAll(s.Dir))
	s.Start()
	testkit.Eventually(t, "the pin is refused", func() bool { return strings.Contains(laptop.Ctl("machines"), "not the one that is pinned") })
	laptop.Ctl("join", laptop.via(s.Invite("submitter")))
	equal(t, "state", laptop.awaitReason(id, task.WorkerIsAway).State, task.Running)
	contains(t, box.Ctl("join", box.via(s.Invite("worker"))), "the worker box, in gpu")
	finish(t, laptop, box, id)
}

func TestAWorkerThatLostItsDatabaseSaysSo(t *testing.T) {
	_, laptop, box := trio(t)
	id := laptop.gated("gpu")
	box.Ctl("shutdown")
	for _, file := range must(filepath.Glob(box.Database() + "*")) {
		check(t, os.Remove(file))
	}
	box.write("gate", "")
	box.Info()
	contains(t, laptop.outcome(id), "lost (machine box claimed it and has no record of it")
	equal(t, "runs", box.read("runs"), "\n")
}
