package keeper

import (
	"os"
	"sync"
	"time"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

const (
	// A task takes a pipe, an output file, a pidfd and perhaps an input.
	filesPerTask = 4
	// These are the keeper's own, with those that a start or a kill has open for a moment.
	ownFiles = 28
)

// Capacity is how many tasks a keeper that this process starts has descriptors for.
var Capacity = sync.OnceValue(func() int { return max(1, (proc.FileLimit()-ownFiles)/filesPerTask) })

// Declined reports whether the attempt never started, and can go back to the queue.
// Its exit's Reason is then what the machine lacked.
func (r Report) Declined() bool { return r.Exit != nil && r.Exit.State == task.Queued }

// decline leaves no file, which would be taken for the trace of a run.
func (a *attempt) decline(lacking string) {
	if !a.resumed && a.output.Close().Stored == 0 {
		os.Remove(a.output.path)
	}
	a.finish(Exit{State: task.Queued, Reason: lacking, At: time.Now().UnixNano()})
}
