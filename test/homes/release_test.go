package homes_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// releaseIn returns a function that runs an earlier commit's taskctl in the home.
func releaseIn(h *testkit.Home, commit string) func(args ...string) string {
	bin := testkit.Release(h.T, commit)
	return func(args ...string) string {
		cmd := h.Command("taskctl", args...)
		cmd.Path = filepath.Join(bin, "taskctl")
		output, _ := cmd.Output()
		return strings.TrimSpace(string(output))
	}
}

func TestAReleasesKeeperAndTasksGoOn(t *testing.T) {
	testkit.Long(t)
	for _, commit := range []string{testkit.Format1, testkit.Format2} {
		t.Run(commit, func(t *testing.T) { upgradeInMidTask(t, commit) })
	}
}

func upgradeInMidTask(t *testing.T, commit string) {
	h := testkit.NewHome(t)
	release := releaseIn(h, commit)
	expect := func(what string, got, want any) {
		t.Helper()
		if got != want {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	must(t, os.WriteFile(filepath.Join(h.Work, "jobs"), []byte("exit 3\ntrue\n"), 0o600))
	build := "seq 2000; test ! -e broken || { echo 'error: it is broken'; exit 1; }"
	passed := release("submit", "-c", build)
	release("submit", "--batch=jobs", "--name=both")
	release("wait", "--all")
	running := release("submit", "--stdin", "--timeout=1h", "-c", "echo ready; read word; echo $word; exit 5")
	doomed := release("submit", "-c", "echo ready; sleep 999")
	dependant := release("submit", "--after", running, "--", "true")
	release("wait", running, "--until=ready")
	release("wait", doomed, "--until=ready")
	oldKeeper := h.Keeper()
	h.Ctl("shutdown")

	expect("the old keeper is attached", slices.Contains(h.Info().KeeperPids, oldKeeper), true)
	expect("the timeout", h.Status(running).Timeout.String(), "1h0m0s")
	h.Ctl("pause", doomed)
	expect("kill", h.Ctl("kill", doomed), doomed+" killed (signal SIGTERM)")
	h.Ctl("send", running, "heard")
	expect("the exit code", h.Try("wait", running).Code, 5)
	expect("the output", h.Ctl("output", running), "ready\nheard")
	expect("the dependant", h.Status(dependant).Outcome(), "skipped (it needed task "+running+", which ended as failed)")
	expect("what failed before the upgrade counts as reported", h.Try("wait", "--all").Code, 0)
	expect("the batch's name", h.Try("wait", "both").Code, 3)
	must(t, os.WriteFile(filepath.Join(h.Work, "broken"), nil, 0o600))
	baseline := testkit.JSON[api.Output](h, "run", "--view=brief", "-c", build).Baseline
	expect("the baseline", baseline != nil && string(task.RefTo(*baseline)) == passed, true)
	expect("the release's taskctl at this daemon", release("run", "--", "echo", "still"), "still")
}
