package cluster_test

import (
	"os"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestLateOutputOnAWorkerReachesTheOwner(t *testing.T) {
	_, laptop, box := trio(t)
	laptop.Ctl("run", "--on", "gpu", "-c", "(until test -e gate; do sleep 0.01; done; echo late; sleep 999) & echo early")
	box.write("gate", "")
	testkit.Eventually(t, "the owner reads it", func() bool { return laptop.Ctl("output", "1", "--raw") == "early\nlate" })
	equal(t, "bytes", laptop.Status("1").OutputBytes, 11)
	laptop.Ctl("kill", "1")
	testkit.Eventually(t, "the output is closed", func() bool { return !laptop.Status("1").OutputOpen })
	equal(t, "view", laptop.Ctl("output", "1"), "early\nlate")
}

func TestOutputThatAWorkerLacksIsNoSuccess(t *testing.T) {
	_, laptop, box := trio(t)
	laptop.Ctl("run", "--on", "gpu", "--", "seq", "100000")
	if err := os.Truncate(box.Output(1), 4); err != nil {
		t.Fatal(err)
	}
	cut := laptop.Try("output", "1", "--raw")
	equal(t, "what is left", cut.Stdout, "1\n2\n")
	equal(t, "its exit code", cut.Code, task.ExitOwnFailure)
	equal(t, "search", laptop.Try("search", "1", "^50000$").Code, task.ExitOwnFailure)

	box.Ctl("clean")
	copied := laptop.Try("output", "1", "--raw")
	equal(t, "the owner's copy is given", strings.HasSuffix(copied.Stdout, "\n100000\n"), true)
	equal(t, "its exit code", copied.Code, task.ExitOwnFailure)
}
