package display

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"taskd/internal/task"
)

// Activity says in one line why a task is still running. It is empty for a task
// whose activity was not asked for, or that has no process.
func Activity(t task.Task) string {
	a := t.Activity
	if a == nil {
		return ""
	}
	parts := []string{seconds(a.RunningSeconds) + " so far", "silent for " + seconds(a.SilentSeconds)}
	if a.UsualSeconds > 0 {
		parts[0] += ", usually " + seconds(a.UsualSeconds)
	}
	if a.FailuresSoFar > 0 {
		parts[0] += ", with " + english.Plural(a.FailuresSoFar, "failure", "")
	}
	if a.UsesCPU {
		parts = append(parts, fmt.Sprintf("using CPU (%s in all)", seconds(a.CPUSeconds)))
	} else {
		parts = append(parts, "using no CPU")
	}
	if a.ProcessCount > 0 {
		parts = append(parts, processes(a.ProcessCount, a.Processes))
	}
	if len(a.Ports) > 0 {
		ports := make([]string, len(a.Ports))
		for i, port := range a.Ports {
			ports[i] = strconv.Itoa(port)
		}
		parts = append(parts, "listening on "+english.PluralWord(len(ports), "port", "")+" "+strings.Join(ports, ", "))
	}
	if a.BlockedOnInput != nil && *a.BlockedOnInput {
		parts = append(parts, "blocked reading its input")
	}
	return strings.Join(parts, "; ")
}

func seconds(n float64) string { return Span(time.Duration(n * float64(time.Second))) }

// Cost gives a task's CPU time and peak memory, and is empty until they are known.
func Cost(t task.Task) string {
	if t.CPUSeconds == nil || t.PeakMemoryBytes == nil {
		return ""
	}
	peak := humanize.IBytes(uint64(*t.PeakMemoryBytes))
	if t.PeakMemoryAtMost {
		peak = "at most " + peak
	}
	return fmt.Sprintf("%s of CPU, %s of memory", seconds(*t.CPUSeconds), peak)
}
