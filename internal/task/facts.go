package task

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Facts are what the keeper learned of a task beside its result.
type Facts struct {
	CPUSeconds      *float64 `json:"cpu_seconds"`       // of all attempts
	PeakMemoryBytes *int64   `json:"peak_memory_bytes"` // of the largest process
	// PeakMemoryAtMost says that the task was too small for the kernel to tell its size.
	PeakMemoryAtMost bool        `json:"peak_memory_at_most,omitempty"`
	KilledBy         Killer      `json:"killed_by,omitempty"`
	LeftBehind       *LeftBehind `json:"left_behind,omitempty"`
	OutputFault      string      `json:"output_fault,omitempty"` // why output could not be stored
	// OutputOpen says that a process which outlived the task can still add to its output.
	OutputOpen bool `json:"output_open,omitempty"`
	// LostBytes were stored and are no longer in the file. They count as dropped too.
	LostBytes    int64       `json:"lost_bytes,omitempty"`
	NotInherited []Shortfall `json:"not_inherited,omitempty"`
	Files        *Files      `json:"files,omitempty"` // of a task in a snapshot
}

// Then adds what is known of the next attempt. Its cost and what it left behind
// are known only at its end.
func (f Facts) Then(next Facts) Facts {
	f.KilledBy, f.OutputFault = next.KilledBy, cmp.Or(next.OutputFault, f.OutputFault)
	f.Files = cmp.Or(next.Files, f.Files)
	if next.NotInherited != nil {
		f.NotInherited = next.NotInherited
	}
	if next.CPUSeconds != nil {
		f.CPUSeconds = new(*cmp.Or(f.CPUSeconds, new(0.0)) + *next.CPUSeconds)
	}
	if next.PeakMemoryBytes != nil && (f.PeakMemoryBytes == nil || *next.PeakMemoryBytes > *f.PeakMemoryBytes) {
		f.PeakMemoryBytes, f.PeakMemoryAtMost = next.PeakMemoryBytes, next.PeakMemoryAtMost
	}
	if more := next.LeftBehind; more != nil {
		before := cmp.Or(f.LeftBehind, &LeftBehind{})
		f.LeftBehind = LeftBehindOf(slices.Concat(before.Processes, more.Processes), slices.Concat(before.Trees, more.Trees)...)
		f.LeftBehind.Count = before.Count + more.Count
	}
	return f
}

// Shown leaves out what only the daemon needs.
func (f Facts) Shown() Facts {
	if f.LeftBehind != nil {
		f.LeftBehind = new(*f.LeftBehind)
		f.LeftBehind.Trees = nil
	}
	return f
}

// MissingBytes counts the output that was removed, dropped or lost.
func (t Task) MissingBytes() int64 {
	if t.OutputRemoved {
		return t.OutputBytes
	}
	return t.DroppedBytes
}

// LeftBehind is the processes that outlived a task.
type LeftBehind struct {
	Count     int       `json:"count"`
	Processes []Process `json:"processes"` // the oldest
	Killed    bool      `json:"killed"`    // kill has ended them since
	// Trees lead the daemon to them, one for each attempt. Callers do not see it.
	Trees []json.RawMessage `json:"trees,omitempty"`
}

// LeftBehindOf is nil for no processes.
func LeftBehindOf(processes []Process, trees ...json.RawMessage) *LeftBehind {
	if len(processes) == 0 {
		return nil
	}
	return &LeftBehind{Count: len(processes), Processes: processes[:min(len(processes), MaxProcesses)], Trees: trees}
}

// Killer is who sent a SIGKILL that taskd did not.
type Killer string

// The killers.
const (
	OutOfMemory Killer = "out_of_memory"
	Outside     Killer = "outside"
)
