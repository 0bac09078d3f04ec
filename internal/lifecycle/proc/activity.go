package proc

import (
	"os"
	"slices"
	"time"

	"taskd/internal/task"
)

const (
	cpuSample = 100 * time.Millisecond
	// Only the oldest processes of a tree have their descriptors and threads read.
	maxExamined = 256
)

// Activity looks at the tree for a tenth of a second, and leaves the times of the
// task to the caller. input is what the task reads from, or nil for /dev/null.
func (t *Tree) Activity(input os.FileInfo) task.Activity {
	members := t.members()
	before, began := cpuOf(members), time.Now()
	time.Sleep(cpuSample)
	var living []process
	for _, p := range members {
		if now, ok := inspect(p.pid); ok && now.started == p.started && !now.zombie {
			living = append(living, now)
		}
	}
	used := max(cpuOf(living)-before, 0)
	activity := task.Activity{CPUPercent: int(100 * used / time.Since(began)), ProcessCount: len(living)}
	activity.UsesCPU = used > 0 || slices.ContainsFunc(living, func(p process) bool { return p.runnable })
	activity.Processes = listed(living)[:min(len(living), task.MaxProcesses)]
	examined := living[:min(len(living), maxExamined)]
	ports := slices.Compact(slices.Sorted(slices.Values(listeningPorts(examined))))
	activity.Ports = append([]int{}, ports[:min(len(ports), task.MaxProcesses)]...)
	activity.BlockedOnInput = new(false)
	if input != nil {
		activity.BlockedOnInput = blockedOn(input, examined)
	}
	return activity
}
