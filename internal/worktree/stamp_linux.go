package worktree

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is the step of the clock by which the kernel stamps files.
var clockTick = sync.OnceValue(func() time.Duration {
	var step unix.Timespec
	_ = unix.ClockGetres(unix.CLOCK_REALTIME_COARSE, &step) // every kernel that Go runs on has it
	return time.Duration(step.Nano())
})
