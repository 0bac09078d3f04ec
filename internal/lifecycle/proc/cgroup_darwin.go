package proc

import (
	"errors"
	"math"
	"syscall"
	"time"

	"taskd/internal/task"
)

// DelegatedCgroup is empty: macOS has no cgroups.
func DelegatedCgroup(bool) string { return "" }

// EnableMemory says that macOS cannot limit a tree's memory.
func EnableMemory(string) error {
	return task.Errorf(task.Invalid, "a memory limit needs a cgroup, which macOS does not have; leave the limit out")
}

// OutOfMemory is false: macOS does not tell a parent why it killed.
func (t *Tree) OutOfMemory(bool) bool { return false }

func sharedOOMKills() uint64     { return 0 }
func cgroupProcessLimit() uint64 { return math.MaxUint64 }

// The functions below are never reached.

func startInCgroup(string, int64, *syscall.SysProcAttr, func() (int, error)) (int, error) {
	return 0, errors.ErrUnsupported
}
func cgroupMembers(string) []process           { return nil }
func cgroupCost(string) (time.Duration, int64) { return 0, 0 }
func killCgroup(string)                        {}
func removeCgroup(string)                      {}
