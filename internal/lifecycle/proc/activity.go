package proc

import (
	"os"
	"slices"
	"time"

	"taskd/internal/task"
)

const (
	cpuLooks     = 10
	cpuLookPause = 10 * time.Millisecond
	// Only the oldest processes of a tree have their descriptors and threads read.
	maxExamined = 256
)

// Activity leaves the times of the task to the caller. input is what the task reads
// from, or nil for /dev/null.
func (t *Tree) Activity(input os.FileInfo) task.Activity {
	members := t.members()
	cpu := cpuOf(members)
	activity := task.Activity{CPUSeconds: cpu.Seconds(), UsesCPU: t.usesCPU(members, cpu), ProcessCount: len(members)}
	activity.Processes = listed(members)[:min(len(members), task.MaxProcesses)]
	examined := members[:min(len(members), maxExamined)]
	ports := slices.Compact(slices.Sorted(slices.Values(listeningPorts(examined))))
	activity.Ports = append([]int{}, ports[:min(len(ports), task.MaxProcesses)]...)
	activity.BlockedOnInput = new(false)
	if input != nil {
		activity.BlockedOnInput = blockedOn(input, examined)
	}
	return activity
}

// usesCPU has to watch only a tree that sleeps now, but has worked since the last look.
func (t *Tree) usesCPU(members []process, cpu time.Duration) bool {
	isRunnable := func(p process) bool { return p.runnable }
	worked := time.Duration(t.cpuAtLastLook.Swap(int64(cpu))) != cpu
	if runs := slices.ContainsFunc(members, isRunnable); runs || !worked {
		return runs
	}
	for range cpuLooks {
		time.Sleep(cpuLookPause)
		var living []process
		for _, p := range members {
			if now, ok := inspect(p.pid); ok && now.started == p.started {
				living = append(living, now)
			}
		}
		if cpuOf(living) > cpu || slices.ContainsFunc(living, isRunnable) {
			return true
		}
	}
	return false
}
