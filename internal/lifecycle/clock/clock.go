// Package clock wakes its caller at a time of day, also across a suspend and a
// change of the clock, which Go's timers do not notice. It has no tick.
package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

// Uptime counts from the boot, suspends included. Nobody can set it.
func Uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(sinceBoot, &now) // it fails only for an unknown clock
	return time.Duration(now.Nano())
}
