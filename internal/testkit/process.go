package testkit

import (
	"os"
	"syscall"
	"testing"
)

// Kill sends SIGKILL to a process that the test started, and returns once it is dead.
func Kill(t testing.TB, pid int) {
	t.Helper()
	process := find(t, pid)
	_ = process.Kill() // it may be dead already
	_ = process.Release()
	Eventually(t, "a killed process is gone", func() bool { return !Alive(pid) })
}

// Suspend stops a process that the test started, until the test ends at the latest.
// It waits for every thread: SIGSTOP goes to one, and the others work on until that
// one gets a processor.
func Suspend(t testing.TB, pid int) (resume func()) {
	t.Helper()
	process := find(t, pid)
	if err := process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	resume = func() { _ = process.Signal(syscall.SIGCONT) } // it may have ended since
	t.Cleanup(resume)
	Eventually(t, "a suspended process has stopped", func() bool { return stopped(pid) })
	return resume
}

func find(t testing.TB, pid int) *os.Process {
	t.Helper()
	process, err := os.FindProcess(pid)
	if pid <= 1 || err != nil {
		t.Fatalf("%d is not a process of this test", pid)
	}
	return process
}
