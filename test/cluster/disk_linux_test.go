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

// canMount is false once it has run the test again in a mount namespace of its own.
func canMount(t *testing.T) bool {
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
		return false
	}
	return true
}

// smallDisk has 16 MiB.
func smallDisk(t *testing.T, path string) string {
	check(t, os.MkdirAll(path, 0o700))
	check(t, syscall.Mount("tmpfs", path, "tmpfs", 0, "mode=700,size=16m"))
	t.Cleanup(func() { check(t, syscall.Unmount(path, syscall.MNT_DETACH)) })
	return path
}

func TestFilesWaitForRoomOnEachMachine(t *testing.T) {
	if !canMount(t) {
		return
	}
	s := &site{testkit.StartHub(t), t}
	laptop, box := s.submitter("laptop"), s.worker("box", "gpu")
	p := testkit.NewProject(laptop.Home)
	p.Write("data", noise(3<<20))
	var ballasts []string
	for _, folder := range []string{laptop.Trees(), s.Dir + "/hub/trees", box.Trees(), p.Top + "/out"} {
		ballasts = append(ballasts, filepath.Join(smallDisk(t, folder), "ballast"))
		check(t, os.WriteFile(ballasts[len(ballasts)-1], make([]byte, 14<<20), 0o600))
	}
	submit := inProject("submit", "--on", "gpu", "--return", "out", "-c", "mkdir out; cp data out/copy")
	laptop.refused(submit, "is full")
	check(t, os.Remove(ballasts[0]))
	id := laptop.Ctl(submit...)
	for i, says := range []string{"the hub's disk is full", "machine box is fetching its snapshot, which is held up", "bringing its files back, which is held up"} {
		testkit.Eventually(t, "the task says: "+says, func() bool {
			reason := *laptop.awaitReason(id, task.FilesOnTheWay).Reason
			return strings.Contains(reason, says) && strings.Contains(reason, "is full")
		})
		check(t, os.Remove(ballasts[i+1]))
	}
	equal(t, "outcome", laptop.outcome(id), "succeeded (exit code 0)")
	equal(t, "returned", p.Sh("cmp data out/copy; ls -A out"), "copy")
}

func TestAFullDiskAtTheHubLosesNothing(t *testing.T) {
	if !canMount(t) {
		return
	}
	work := t.TempDir()
	disk := smallDisk(t, filepath.Join(work, "home"))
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
