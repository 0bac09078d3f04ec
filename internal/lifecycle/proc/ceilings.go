package proc

import (
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"taskd/internal/task"
)

const leastNice = -20

// Ceilings returns what this process can give a child at most. It finds out by
// trying, since root in a container often lacks the privilege, and other users
// may have it.
var Ceilings = sync.OnceValue(func() task.Ceilings {
	ceilings := task.Ceilings{Nice: lowestNiceness(), Rlimits: map[string]uint64{}}
	for name, resource := range rlimits {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Max == unix.RLIM_INFINITY {
			continue
		}
		if setLimit(resource, syscall.Rlimit{Cur: limit.Cur, Max: limit.Max + 1}) {
			setLimit(resource, limit)
		} else {
			ceilings.Rlimits[name] = limit.Max
		}
	}
	return ceilings
})

func lowestNiceness() int {
	runtime.LockOSThread() // on Linux, niceness belongs to a thread
	defer runtime.UnlockOSThread()
	own := niceness()
	for nice := leastNice; nice < own; nice++ {
		if syscall.Setpriority(syscall.PRIO_PROCESS, 0, nice) == nil {
			_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, own)
			return nice
		}
	}
	return own
}

// setLimit is a raw call, because syscall.Setrlimit makes Go forget the limit on
// open files that its children should get.
func setLimit(resource int, limit syscall.Rlimit) bool {
	_, _, errno := syscall.RawSyscall(syscall.SYS_SETRLIMIT, uintptr(resource), uintptr(unsafe.Pointer(&limit)), 0)
	return errno == 0
}
