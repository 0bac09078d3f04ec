package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// noting submits a task that adds a word to the worker's file order.
func (m *machine) noting(word string, flags ...string) string {
	return m.Ctl(append([]string{"submit", "--on", "gpu", "-c", "echo " + word + " >>order"}, flags...)...)
}

// awaitAhead returns once the hub has the task, and says that so many are ahead.
func (m *machine) awaitAhead(id string, want int) {
	m.T.Helper()
	testkit.Eventually(m.T, fmt.Sprintf("task %s has %d ahead", id, want), func() bool {
		why := m.Status(id).Why
		return why != nil && why.Ahead != nil && *why.Ahead == want
	})
}

func TestAPoolGoesByPriorityAndSubmittersTakeTurns(t *testing.T) {
	s := newSite(t)
	laptop, desk, box := s.submitter("laptop"), s.submitter("desk"), s.machine("box")
	token := box.via(s.Invite("worker", "--pool", "gpu"))
	box.refused([]string{"join", token, "--pool", "cpu"}, "the token fixes this worker's pools as gpu")
	box.Ctl("join", token, "--name", "box")
	box.Ctl(words("group set gpu --parallel 1")...)
	laptop.gated("gpu")
	laptop.noting("a1")
	laptop.noting("a2")
	moved, urgent := laptop.noting("moved"), laptop.noting("urgent", "--priority", "100")
	laptop.awaitAhead(moved, 3)
	laptop.Ctl("move", moved, "--priority", "5")
	contains(t, *laptop.Status(moved).Reason, "with 1 ahead")
	var listed []string
	for _, waiting := range laptop.tasks("--order", "queue") {
		listed = append(listed, fmt.Sprint(waiting.ID))
	}
	equal(t, "the list", strings.Join(listed, " "), "1 "+urgent+" "+moved+" 2 3")
	desk.noting("b1")
	desk.awaitAhead(desk.noting("b2"), 2)
	laptop.Ctl("shutdown")
	desk.Ctl("shutdown")
	box.write("gate", "")
	testkit.Eventually(t, "all have run", func() bool { return len(words(box.read("order"))) == 6 })
	equal(t, "order", strings.Join(words(box.read("order")), " "), "b1 urgent b2 moved a1 a2")
}

func TestSlotsAreTakenOnWorkers(t *testing.T) {
	s, laptop, box := trio(t)
	other := s.worker("other", "gpu")
	box.Ctl(words("group set gpu --slots 0,1 --slot-env GPUS")...)
	other.Ctl(words("group set gpu --slots 7 --slot-env GPUS")...)
	testkit.Eventually(t, "the hub knows the slots", func() bool {
		return strings.Contains(laptop.Try(words("submit --on gpu --slots 3 --at 2099-01-01T00:00:00Z true")...).Stderr, "no machine of gpu has more than 2")
	})
	laptop.refused(words("submit --on gpu --machine other --slots 2 true"), "has more than 1")
	laptop.refused(words("submit --on gpu --env GPUS=1 true"), "GPUS is set to the task's slots")
	laptop.refused(words("submit --on gpu --each GPUS=1,2 true"), "GPUS is set to the task's slots")
	laptop.refused(words("submit --on gpu --machine nowhere true"), `no machine "nowhere"`, "box, other")
	laptop.refused(words("submit --machine box true"), "name the pool with --on")
	equal(t, "by name", laptop.Ctl("run", "--on", "other", "-c", "echo $GPUS"), "7")
	equal(t, "with none", laptop.Ctl("run", "--on", "other", "--slots", "0", "-c", "echo none$GPUS"), "none")

	first := laptop.gated("gpu", "--machine", "box")
	both := laptop.noting("$GPUS", "--slots", "2")
	small := laptop.noting("small", "--machine", "box")
	equal(t, "the tasks for one machine", len(laptop.tasks("--machine", "box")), 2)
	laptop.awaitAhead(small, 1)
	equal(t, "on the other worker meanwhile", laptop.Ctl("run", "--on", "gpu", "-c", "echo $GPUS"), "7")
	finish(t, laptop, box, first)
	laptop.Ctl("wait", both, small)
	equal(t, "order", box.read("order"), "0,1\nsmall\n")
	again := laptop.Ctl("retry", small, "--on", "gpu", "--machine", "other")
	laptop.Ctl("wait", again)
	equal(t, "the retry", other.read("order"), "small\n")
}

func TestADrainedWorkerFinishesAndTakesNothingNew(t *testing.T) {
	_, laptop, box := trio(t)
	id := laptop.gated("gpu")
	laptop.refused(words("drain"), "no worker")
	contains(t, box.Ctl("drain"), "draining")
	box.KillDaemon()
	box.Ctl("info")
	waiting := laptop.noting("later")
	laptop.awaitAhead(waiting, 0)
	finish(t, laptop, box, id)
	contains(t, laptop.Ctl("machines"), "draining")
	contains(t, *laptop.Status(waiting).Reason, "machine box is draining")
	box.Ctl("drain", "--off")
	laptop.Ctl("wait", waiting)
}

func TestBothSidesAgreeOnAPause(t *testing.T) {
	_, laptop, box := trio(t)
	id := laptop.gated("gpu")
	box.Ctl("pause", "1")
	there := laptop.awaitReason(id, task.PausedOnWorker)
	equal(t, "paused there", there.State, task.Paused)
	contains(t, *there.Reason, "it was paused on machine box")
	box.Ctl("resume", "1")
	testkit.Eventually(t, "it runs again", func() bool { return laptop.Status(id).State == task.Running })

	laptop.Ctl("pause", id)
	box.Ctl("resume", "1")
	testkit.Eventually(t, "the submitter's pause holds again", func() bool { return box.Status("1").State == task.Paused })
	laptop.Ctl("resume", id)

	box.Ctl("pause", "1")
	laptop.awaitReason(id, task.PausedOnWorker)
	box.KillDaemon()
	box.Ctl("info")
	laptop.Ctl(words("run --on box true")...) // by now the worker has read all its orders again
	equal(t, "after a restart", box.Status("1").State, task.Paused)
	laptop.Ctl("resume", id)

	laptop.Ctl("shutdown")
	box.Ctl("pause", "1")
	laptop.Ctl("resume", id)
	testkit.Eventually(t, "a pause that the submitter has slept through ends", func() bool { return box.Status("1").State == task.Running })
	finish(t, laptop, box, id)
}

func TestPausedTasksKeepNoCoreFromAnotherSubmitter(t *testing.T) {
	s, laptop, _ := trio(t)
	laptop.Ctl("submit", "--on", "gpu", "--name", "all", "--each", fmt.Sprint("n=1..", runtime.NumCPU()), "sleep", "999")
	testkit.Eventually(t, "the worker is full", func() bool { return len(laptop.tasks("--state", "running")) == runtime.NumCPU() })
	own := laptop.noting("own")
	laptop.Ctl("pause", "all")
	equal(t, "another's task", s.submitter("desk").Ctl(words("run --on gpu echo ran")...), "ran")
	equal(t, "the submitter's own", laptop.Status(own).State, task.Queued)
	laptop.Ctl("kill", "all", own)
}

func TestABadWorkerDoesNotEatTheQueue(t *testing.T) {
	s, laptop, box := trio(t)
	bad := s.worker("bad", "gpu")
	box.Ctl(words("group set gpu --parallel 1")...)
	bad.Ctl(words("group set gpu --parallel 1")...)
	for _, m := range []*machine{laptop, box} {
		check(t, os.Mkdir(filepath.Join(m.Work, "project"), 0o700))
	}
	box.write("program", "#!/bin/sh\n")
	laptop.Ctl(words("submit --on gpu --name folder --cwd project --each n=1..6 true")...)
	laptop.Ctl(words("submit --on gpu --name program --each n=1..6 ./program")...)
	laptop.Ctl("wait", "folder", "program")
	equal(t, "tasks that the bad worker took", len(bad.tasks()), 0)
	equal(t, "a program that none has", laptop.Try(words("run --on gpu no-such-program")...).Code, task.ExitNotFound)

	laptop.Ctl("submit", "--on", "gpu", "--name", "sweep", "--each", "n=1..12", "-c", "test -e program && until test -e gate; do sleep 0.01; done")
	testkit.Eventually(t, "three have failed", func() bool { return len(laptop.tasks("--name", "sweep", "--state", "failed")) >= 3 })
	box.write("gate", "")
	laptop.Try("wait", "sweep")
	if failed := len(laptop.tasks("--name", "sweep", "--state", "failed")); failed > 5 {
		t.Errorf("%d of 12 failed", failed)
	}
}

func TestARetryPrefersAnotherWorker(t *testing.T) {
	s, laptop, box := trio(t)
	other := s.worker("other", "gpu")
	other.write("memory", "")
	other.Ctl("drain")
	id := laptop.Ctl("submit", "--on", "gpu", "--retries", "3", "--env", "WORD=kept", "-c", "echo $WORD | tee -a runs; test -e memory || { until test -e gate; do sleep 0.01; done; exit 9; }")
	laptop.Ctl("wait", id, "--until", "kept")
	other.Ctl("drain", "--off")
	box.write("gate", "")
	equal(t, "outcome", laptop.outcome(id), "succeeded (exit code 0)")
	ended := laptop.Status(id)
	equal(t, "runs", box.read("runs")+other.read("runs"), strings.Repeat("kept\n", ended.Attempt))
	equal(t, "output", laptop.Ctl("output", id, "--raw")+"\n", strings.Repeat("kept\n", ended.Attempt))
	equal(t, "where", fmt.Sprint(*ended.Machine, " ", len(ended.Attempts), " ", *ended.Attempts[0].ExitCode, " ", ended.Attempts[0].OutputPath), fmt.Sprint("other ", ended.Attempt, " 9 box:", box.Output(1)))
	equal(t, "started before the first attempt ended", ended.StartedAt.Before(ended.Attempts[0].EndedAt), true)
	laptop.Ctl("rm", id)
	testkit.Eventually(t, "both workers remove it", func() bool { return len(box.tasks())+len(other.tasks()) == 0 })
}

func TestALongOutputGoesOnAfterAGapOnTheNextWorker(t *testing.T) {
	s, laptop, box := trio(t)
	other := s.worker("other", "gpu")
	other.write("memory", "")
	other.Ctl("drain")
	id := laptop.Ctl("submit", "--on", "gpu", "--retries", "3", "-c", "test -e memory && { echo passed; exit; }; seq 100000; until test -e gate; do sleep 0.01; done; exit 9")
	laptop.Ctl("wait", id, "--until", "100000")
	other.Ctl("drain", "--off")
	box.write("gate", "")
	laptop.Ctl("wait", id)
	raw, ended := laptop.Try("output", id, "--raw"), laptop.Status(id)
	equal(t, "the exit code, and the end", fmt.Sprint(raw.Code, strings.HasSuffix(raw.Stdout, "99999\n100000\npassed\n")), "125 true")
	equal(t, "lines", ended.OutputLines, int64(100000*(ended.Attempt-1)+1))
	equal(t, "from the last attempt on", laptop.Ctl("output", id, "--cursor", fmt.Sprint(ended.Attempts[ended.Attempt-1].OutputStart)), "passed")
}

func TestMaxFailsStopsABatchWhileItsOwnerSleeps(t *testing.T) {
	_, laptop, box := trio(t)
	box.Ctl(words("group set gpu --parallel 1")...)
	box.Ctl("drain")
	laptop.Ctl(words("submit --on gpu --name sweep --max-fails 2 --each n=1..20 false")...)
	laptop.awaitAhead(laptop.noting("last"), 20)
	laptop.Ctl("shutdown")
	box.Ctl("drain", "--off")
	testkit.Eventually(t, "the task behind the batch has run", func() bool { return box.read("order") != "" })
	laptop.Try("wait", "sweep")
	// The worker may have had the next few before the hub had the second failure.
	if failed := len(laptop.tasks("--state", "failed")); failed > 6 {
		t.Errorf("%d have failed", failed)
	}
	equal(t, "why", laptop.Status("20").Why.Code, task.TooManyFailures)
}

func TestAKillOfABatchRecallsItsOffersAtOnce(t *testing.T) {
	const count = 300
	s, laptop, box := trio(t)
	box.Ctl(words("group set gpu --parallel 1")...)
	laptop.Ctl("submit", "--on", "gpu", "--name", "sweep", "--each", fmt.Sprint("n=1..", count), "-c", "echo $n | tee -a runs; test $n != 1 || sleep 999")
	laptop.Ctl("wait", "1", "--until", "1")
	laptop.awaitAhead(fmt.Sprint(count), count-2)
	doomed := []string{"kill"}
	for id := 1; id < count; id++ {
		doomed = append(doomed, fmt.Sprint(id))
	}
	laptop.Ctl(doomed...)
	equal(t, "killed", len(laptop.tasks("--state", "killed")), count-1)
	equal(t, "the one that was spared", laptop.outcome(fmt.Sprint(count)), "succeeded (exit code 0)")
	equal(t, "runs", box.read("runs"), fmt.Sprintf("1\n%d\n", count))
	equal(t, "cancelled one by one", holds(s.store(), ".cancel."), false)
}
