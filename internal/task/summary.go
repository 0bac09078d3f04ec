package task

// Summary says how a set of tasks is going, and what went wrong.
type Summary struct {
	Total     int64            `json:"total"`
	Counts    map[State]int64  `json:"counts"`
	TimeLeft  *Duration        `json:"time_left"` // nil when none runs, or those that ended give no measure
	Failures  []FailureGroup   `json:"failures"`  // the largest first
	OtherCode []OtherCodeGroup `json:"other_code,omitempty"`
	// MissingResults are the tasks of whose results some are not where --return said.
	MissingResults []int64 `json:"missing_results,omitempty"`
}

// FailureGroup is the tasks that failed for one cause.
type FailureGroup struct {
	IDs     []int64  `json:"ids"`
	Params  []Params `json:"params"`  // of each id
	Outcome string   `json:"outcome"` // of each
	Content string   `json:"content"` // quoted from the first one's output
	// Machine is set where all of them ran on one worker, though other tasks ran elsewhere.
	Machine string `json:"machine,omitempty"`
}
