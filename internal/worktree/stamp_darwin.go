package worktree

import "time"

// clockTick is the step of the clock by which the kernel stamps files.
func clockTick() time.Duration { return time.Microsecond }
