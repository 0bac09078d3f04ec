package task

import "encoding/json"

// Facts are what the keeper learned of a task beside its result.
type Facts struct {
	CPUSeconds      *float64 `json:"cpu_seconds"`       // of all attempts
	PeakMemoryBytes *int64   `json:"peak_memory_bytes"` // of the largest process
	// PeakMemoryAtMost says that the task was too small for the kernel to tell its size.
	PeakMemoryAtMost bool        `json:"peak_memory_at_most,omitempty"`
	KilledBy         Killer      `json:"killed_by,omitempty"`
	LeftBehind       *LeftBehind `json:"left_behind,omitempty"`
	OutputFault      string      `json:"output_fault,omitempty"` // why output could not be stored
	NotInherited     []Shortfall `json:"not_inherited,omitempty"`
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
