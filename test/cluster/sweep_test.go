package cluster_test

import (
	"strings"
	"testing"

	"taskd/internal/task"
)

func TestASweepOnWorkersIsReadWhole(t *testing.T) {
	_, laptop, box := trio(t)
	// The owner's copy holds all of the first output, the match of the second, and not that of the third.
	laptop.Ctl("submit", "--on", "gpu", "--name", "lr", "--each", "n=3,2,1", "-c", "test $n != 2 || seq 20000; echo loss=$n; test $n != 1 || seq 20000")
	laptop.Ctl("wait", "lr")
	equal(t, "search", laptop.Ctl("search", "lr", "loss"), "1 n=3: 1:loss=3\n2 n=2: 20001:loss=2\n3 n=1: 1:loss=1")
	contains(t, laptop.Ctl("summary", "lr", "--metric", `loss=(\S+)`), "1  task 3 n=1\n2  task 2 n=2\n3  task 1 n=3")
	followed := laptop.Try("run", "--follow", "--on", "gpu", "-c", "echo far; exit 4")
	equal(t, "followed", followed.Stdout, "far\n")
	equal(t, "its exit", followed.Code, 4)

	box.cutOff()
	laptop.awaitOnline(box, false)
	contains(t, laptop.Ctl("summary", "lr", "--metric", `loss=(\S+)`), "\n2  task 2 n=2\n3  task 1 n=3\n1 whose output is missing or out of reach: 3")
	contains(t, laptop.Ctl("search", "lr", "loss"), "1 n=3: 1:loss=3\n[Truncated. Not searched", "in 2 of the tasks, first in task 2")
	equal(t, "no match in a part", laptop.Try("search", "lr", "loss=1").Code, task.ExitOwnFailure)
}

func TestSelectorsTakeAPoolAndAMachine(t *testing.T) {
	s, laptop, box := trio(t)
	s.worker("other", "gpu")
	laptop.Ctl("run", "--", "true")
	laptop.Ctl("run", "--on", "box", "--", "true")
	laptop.Ctl("run", "--on", "other", "--", "true")
	laptop.Ctl("submit", "--on", "gpu", "--delay", "1h", "--", "true")
	only := func(id int64, args ...string) {
		t.Helper()
		if tasks := laptop.tasks(args...); len(tasks) != 1 || tasks[0].ID != id {
			t.Errorf("%v: got %v, want task %d", args, tasks, id)
		}
	}
	only(2, "--machine", "box")
	only(3, "--on", "other")
	only(4, "--on", "gpu")
	equal(t, "both", len(laptop.tasks("--on", "gpu", "--machine", "box")), 0)
	equal(t, "on the worker", len(box.tasks("--machine", "laptop")), 0)
	contains(t, strings.Join(words(laptop.Ctl("list", "--machine", "box")), " "), "POOL MACHINE", "box box true")
	contains(t, laptop.Ctl("kill", "--on", "gpu"), "4 killed")
	laptop.refused(words("wait --on gpus"), "no task was sent to pool")
	laptop.refused(words("kill --machine boxx"), "no task has gone to machine")
}

func TestSummaryNamesTheMachineOfAConfinedCause(t *testing.T) {
	s, laptop, _ := trio(t)
	s.worker("other", "gpu")
	fail := func(on, text string) { laptop.Try("run", "--on", on, "-c", "echo error: "+text+"; exit 1") }
	fail("box", "no driver")
	fail("box", "no driver")
	equal(t, "with no other machine", strings.Contains(laptop.Ctl("summary"), "all on"), false)
	fail("box", "bad input")
	fail("other", "bad input")
	fail("other", "a fluke")
	summary := laptop.Ctl("summary")
	contains(t, summary, ": 1 2\n  all on machine box\n")
	equal(t, "confined causes", strings.Count(summary, "all on"), 1)
}
