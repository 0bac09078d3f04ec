package task

// MaxProcesses bounds the processes and the ports that are listed for a task.
const MaxProcesses = 20

// Process is one of a task's processes. Its arguments are left out, since a
// shell may have expanded a secret into them.
type Process struct {
	Pid  int    `json:"pid"`
	Name string `json:"name"`
}

// Activity is what the system says of a running task at the time of asking.
type Activity struct {
	RunningSeconds float64 `json:"running_seconds"`
	SilentSeconds  float64 `json:"silent_seconds"` // since its last output, or its start
	CPUSeconds     float64 `json:"cpu_seconds"`    // so far, of the processes that it has and those they waited for
	// UsesCPU also holds for a process that is waiting for a free core.
	UsesCPU        bool      `json:"uses_cpu"`
	ProcessCount   int       `json:"process_count"`
	Processes      []Process `json:"processes"`        // the oldest
	Ports          []int     `json:"ports"`            // TCP, listening
	BlockedOnInput *bool     `json:"blocked_on_input"` // nil where the system does not tell

	// From history, and left out where it tells nothing.
	UsualSeconds  float64 `json:"usual_seconds,omitempty"`
	FailuresSoFar int     `json:"failures_so_far,omitempty"`
}
