package proc

import (
	"errors"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// Below this limit on processes, tasks may well use them all.
	fewProcesses = 4096
	spareThreads = 12
)

// OpenFiles is the Shortage of descriptors.
const OpenFiles = "open files (ulimit -n)"

// Shortage names what was lacking if an error of Start may pass by itself, and is
// empty otherwise. After such an error the program has not begun to run.
func Shortage(err error) string {
	switch {
	case errors.Is(err, syscall.EMFILE):
		return OpenFiles
	case errors.Is(err, syscall.ENFILE):
		return "the system's open files"
	case errors.Is(err, syscall.EAGAIN):
		return "processes (ulimit -u, or the cgroup's pids.max)"
	case errors.Is(err, syscall.ENOSPC):
		return "the system's terminals"
	}
	return ""
}

// FileLimit is how many descriptors this process may have.
func FileLimit() int {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur, 1<<30))
}

// ReserveThreads starts threads while that is still possible, under a low limit on
// processes. Go keeps idle threads, and dies when it cannot start one.
func ReserveThreads() {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(unix.RLIMIT_NPROC, &limit)
	processes := min(limit.Cur, cgroupProcessLimit())
	if processes >= fewProcesses {
		return
	}
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 2))
	var all sync.WaitGroup
	// A quarter for the daemon and one for the keeper leave half to the tasks.
	count := int(min(spareThreads, processes/4))
	all.Add(count)
	for range count {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			all.Done()
			all.Wait()
		}()
	}
	all.Wait()
}
