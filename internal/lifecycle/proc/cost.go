package proc

import (
	"errors"
	"syscall"
	"time"
)

// launchPeak is more than this program takes before Launch makes it the task.
const launchPeak = 32 << 20

// Cost is what a tree has used.
type Cost struct {
	CPU  time.Duration
	Peak int64 // the resident bytes of its largest process
	// AtMost says that Peak may be the parent's own size: Linux counts that for
	// a child, which shares the parent's memory until its exec.
	AtMost bool
}

// Wait reaps the process that Start started.
func (t *Tree) Wait() (syscall.WaitStatus, error) {
	awaitExit(t.Pid)
	for {
		var status syscall.WaitStatus
		var used syscall.Rusage
		if _, err := syscall.Wait4(t.Pid, &status, 0, &used); !errors.Is(err, syscall.EINTR) {
			t.count(time.Duration(used.Utime.Nano()+used.Stime.Nano()), int64(used.Maxrss)*maxrssUnit) //nolint:unconvert // 32 bits on some systems
			return status, err
		}
	}
}

// measure comes before a signal. Wait learns only of children that their parents
// have waited for, and a shell that is killed waits for none.
func (t *Tree) measure(members []process) {
	var peak int64
	for _, p := range members {
		peak = max(peak, peakOf(p.pid))
	}
	t.count(cpuOf(members), peak)
}

func (t *Tree) count(cpu time.Duration, peak int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cost.CPU, t.cost.Peak = max(t.cost.CPU, cpu), max(t.cost.Peak, peak)
}

// Cost is called after Wait and before Release.
func (t *Tree) Cost() Cost {
	if t.Cgroup != "" {
		t.count(cgroupCost(t.Cgroup))
	}
	t.mu.Lock()
	cost := t.cost
	t.mu.Unlock()
	cost.AtMost = mayBeInherited(cost.Peak) || t.launched && cost.Peak <= launchPeak
	return cost
}
