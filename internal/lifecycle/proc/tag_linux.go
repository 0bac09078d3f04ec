package proc

import (
	"hash/fnv"
	"syscall"

	"golang.org/x/sys/unix"
)

// A task's processes carry its marker a second time, as their soft limit on file
// locks. Linux has not enforced that limit since 2.4.25, children inherit it, and
// anyone may read it. So it leads to a process that cleared its environment, or
// that hides it as ssh-agent does.

func tagFor(marker string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(marker))
	return hash.Sum64()>>2 | 1<<62
}

// tagChildren tags this process, for a child to inherit, until untag is called.
func tagChildren(marker string) {
	var limit syscall.Rlimit
	if syscall.Getrlimit(unix.RLIMIT_LOCKS, &limit) == nil {
		setLimit(unix.RLIMIT_LOCKS, syscall.Rlimit{Cur: tagFor(marker), Max: limit.Max})
	}
}

func untag() { liftLimit(unix.RLIMIT_LOCKS) }

// tagOf reads /proc, because prlimit refuses a process that has changed its group.
func tagOf(pid int) uint64 { return numberAfter(readProc(pid, "limits"), "Max file locks") }
