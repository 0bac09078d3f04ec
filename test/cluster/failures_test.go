package cluster_test

import (
	"os"
	"path/filepath"
	"slices"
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
	runs, project := "", testkit.NewProject(laptop.Home)
	for _, point := range crashpoints {
		victim := laptop
		if strings.HasPrefix(point, "worker") {
			victim = box
		}
		victim.write(point, "")
		args, hasTree := []string{"submit", "--on", "gpu", "-c", "echo " + point + " | tee -a ~/runs result; exit 3"}, slices.Contains(treeCrashpoints, point)
		if hasTree {
			args = append(args, "--cwd", project.Top, "--return", "result")
			project.Sh("rm -f result; echo " + point + " >main.txt")
		}
		id := laptop.Ctl(args...)
		testkit.Eventually(t, "the task ends after "+point, func() bool {
			box.Info()
			return laptop.Status(id).State.Final()
		})
		runs += point + "\n"
		equal(t, "after "+point, laptop.outcome(id)+" "+laptop.Ctl("output", id), "failed (exit code 3) "+point)
		if _, err := os.Stat(filepath.Join(victim.Work, point)); err == nil {
			t.Errorf("%s was not reached", point)
		}
		if hasTree {
			equal(t, "returned after "+point, project.Sh("cat result*"), point)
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
	testkit.Slow(t)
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

func TestARemovalReachesAWorkerThatWasAway(t *testing.T) {
	s, laptop, box := trio(t)
	laptop.Ctl(words("run --on gpu echo private")...)
	laptop.Ctl(words("run --on gpu echo kept")...)
	box.cutOff()
	laptop.cutOff()
	laptop.Ctl("rm", "1")
	laptop.KillDaemon()
	laptop.link.heal()
	laptop.Info()
	testkit.Eventually(t, "the hub has the removal", func() bool { return holds(s.store(), ".remove.") })
	laptop.Ctl("shutdown")
	box.link.heal()
	testkit.Eventually(t, "the worker has removed it", func() bool { return len(box.tasks()) == 1 })
	equal(t, "its output", holds(box.Outputs(), "private"), false)
	equal(t, "the other's", box.Ctl("output", "2"), "kept")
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
