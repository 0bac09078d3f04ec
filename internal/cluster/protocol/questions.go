package protocol

import (
	"time"

	"taskd/internal/task"
)

// The verbs of ToWorker, with what each takes and answers.
const (
	ReadVerb      = "read"      // Question, Answer
	LookVerb      = "look"      // UIDs, a task.Report by each
	SignalVerb    = "signal"    // Signal
	ProcessesVerb = "processes" // Processes, task.Processes
)

// Signal is for a task's tree.
type Signal struct {
	UID  string `json:"uid"`
	Name string `json:"signal"` // the numbers differ between systems
}

// Processes asks for a look at those of a task.
type Processes struct {
	UID   string         `json:"uid"`
	Grace *task.Duration `json:"grace,omitempty"` // of a kill that comes first
}

// Question is about a task's output. Package reading explains its fields.
type Question struct {
	UID     string        `json:"uid"`
	Limit   time.Duration `json:"limit,omitempty"`
	Beyond  *int64        `json:"beyond,omitempty"`
	Read    *int64        `json:"read,omitempty"`
	Match   *int64        `json:"match,omitempty"`
	Search  *ViewOptions  `json:"search,omitempty"`
	View    *ViewOptions  `json:"view,omitempty"`
	Cause   *int          `json:"cause,omitempty"`
	Pattern string        `json:"pattern,omitempty"`
	Around  int           `json:"around,omitempty"`
	Last    bool          `json:"last,omitempty"` // asks for the last match of Pattern

	NoBaseline   bool   `json:"no_baseline,omitempty"`
	BaselineUID  string `json:"baseline_uid,omitempty"`
	BaselineName string `json:"baseline_name,omitempty"`
	BaselineText []byte `json:"baseline_text,omitempty"`
}

// Answer has the fields that its question is about.
type Answer struct {
	Report   task.Report `json:"report"`
	Offset   int64       `json:"offset,omitempty"`
	Data     []byte      `json:"data,omitempty"`
	Matched  bool        `json:"matched,omitempty"`
	TimeIsUp bool        `json:"time_is_up,omitempty"`
	Found    Found       `json:"found,omitzero"`
	View     View        `json:"view,omitzero"`
	Compared bool        `json:"compared,omitempty"`
	Baseline int64       `json:"baseline,omitempty"`
	Key      string      `json:"key,omitempty"`
}
