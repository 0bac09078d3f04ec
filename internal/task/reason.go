package task

import "time"

// ReasonCode says why a task waits, was skipped or is lost.
type ReasonCode string

// The reasons, with the fields of Reason that each sets.
const (
	WaitsForTasks    ReasonCode = "waits_for_tasks"   // Task, the newest of Count
	WaitsForRetry    ReasonCode = "waits_for_retry"   // In; attempt Count of Limit
	WaitsForTime     ReasonCode = "waits_for_time"    // In
	GroupIsPaused    ReasonCode = "group_is_paused"   // Group
	GroupIsFull      ReasonCode = "group_is_full"     // Group, Limit
	WaitsForSlots    ReasonCode = "waits_for_slots"   // Group; Count of its Limit
	TooManyFailures  ReasonCode = "max_fails"         // Limit
	AllAreRunning    ReasonCode = "max_running"       // Limit
	MachineIsFull    ReasonCode = "machine_is_full"   // Limit; Detail, what it lacks
	PausedWithGroup  ReasonCode = "paused_with_group" // resuming the group continues it
	DependencyFailed ReasonCode = "dependency_failed" // Task, State
	DaemonInTrouble  ReasonCode = "daemon_in_trouble" // Detail
	EndNotRecorded   ReasonCode = "end_not_recorded"  // Detail
	KeeperIsSilent   ReasonCode = "keeper_is_silent"  // Pid
	KeeperDied       ReasonCode = "keeper_died"
	RanBeforeRestore ReasonCode = "ran_before_restore"
	OutputFileExists ReasonCode = "output_file_exists" // Detail, the path
	KeeperSaid       ReasonCode = "keeper_said"        // Detail
)

// Reason is a code with its facts. Package display words it.
type Reason struct {
	Code    ReasonCode `json:"code"`
	Task    int64      `json:"task,omitempty"`
	State   State      `json:"state,omitempty"`
	Group   string     `json:"group,omitempty"`
	Count   int        `json:"count,omitempty"`
	Limit   int        `json:"limit,omitempty"`
	In      Duration   `json:"in,omitempty"`
	Pid     int        `json:"pid,omitempty"`
	Pool    string     `json:"pool,omitempty"`
	Machine string     `json:"machine,omitempty"`
	Ahead   *int       `json:"ahead,omitempty"` // the tasks of the pool that start before it
	Since   time.Time  `json:"since,omitzero"`
	Killing bool       `json:"killing,omitempty"` // a kill waits for the same
	Detail  string     `json:"detail,omitempty"`
}
