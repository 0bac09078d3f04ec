package cluster_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

const inNamespace = "TASKD_TEST_IN_NAMESPACE"

// TestAFullDiskAtTheHubLosesNothing runs itself again in a mount namespace of its own.
func TestAFullDiskAtTheHubLosesNothing(t *testing.T) {
	t.Parallel()
	if os.Getenv(inNamespace) == "" {
		if output, err := exec.CommandContext(t.Context(), "unshare", "-Urm", "true").CombinedOutput(); err != nil && os.Getenv("CI") == "" {
			t.Skipf("no mount namespace for this user: %s", output)
		}
		again := exec.CommandContext(t.Context(), "unshare", "-Urm", must(os.Executable()), "-test.v", "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), inNamespace+"=1")
		if output, err := again.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	work := t.TempDir()
	disk := filepath.Join(work, "home")
	check(t, os.Mkdir(disk, 0o700))
	check(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "mode=700,size=16m"))
	t.Cleanup(func() { check(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	s := &site{testkit.StartHubIn(testkit.HomeIn(t, work)), t}
	laptop, box, token := s.submitter("laptop"), s.worker("box", "gpu"), s.Invite("worker")
	id := laptop.gated("gpu")

	ballast := filepath.Join(disk, "ballast")
	if os.WriteFile(ballast, make([]byte, 17<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	// It is longer than what is left of the store's last page.
	later := laptop.Ctl("submit", "--on", "gpu", "-c", "echo later #"+strings.Repeat("x", 20_000))
	testkit.Eventually(t, "the task says why it waits", func() bool {
		return strings.Contains(*laptop.awaitReason(later, task.HubIsAway).Reason, "the hub's disk is full")
	})
	s.machine("late").refused([]string{"join", token}, "the hub's disk is full")
	box.write("gate", "")
	box.Try("wait", "1")
	check(t, os.Remove(ballast))
	finish(t, laptop, box, id)
	equal(t, "the later task", laptop.outcome(later), "succeeded (exit code 0)")
	s.machine("late").Ctl("join", token)
}
