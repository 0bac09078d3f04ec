package proc

import (
	"runtime/debug"
	"time"
)

// RestDelay is how long a process keeps its memory for more work.
const RestDelay = 5 * time.Second

// ReturnMemory gives back what a burst of work has left unused.
func ReturnMemory() {
	// It takes two collections to empty a sync.Pool.
	debug.FreeOSMemory()
	debug.FreeOSMemory()
}
