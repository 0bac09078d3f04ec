// Package api holds the types that cross the daemon's socket, and the client that
// taskctl and the MCP server share. It imports neither SQLite nor the server.
package api

import (
	"taskd/internal/config"
	"taskd/internal/format"
	"taskd/internal/task"
)

// Headers of our own.
const (
	HeaderVersion  = "Taskd-Version" // the daemon's release
	HeaderAPI      = "Taskd-Api"     // the daemon's Number
	HeaderConfig   = "Taskd-Config"  // the caller's config file, percent-encoded
	HeaderOffset   = "Taskd-Offset"  // where in the output a raw answer starts
	TrailerMore    = "Taskd-More"    // a contiguous raw answer stopped at a gap
	HeaderMissing  = "Taskd-Missing" // the bytes that the whole output lacks as a raw answer starts
	TrailerSkipped = "Taskd-Skipped" // the missing bytes that a raw answer passed over
)

// PreferRuns, in the header Prefer, lets one task of an answer stand for a run; see task.Task.Through.
const PreferRuns = "return=minimal"

// Limits on a request.
const (
	MaxRequestBytes  = 8 << 20
	MaxBatchBytes    = 128 << 20 // also for the ids of a wait or a removal
	MaxSendBytes     = 1 << 20
	MaxListLimit     = 1_000_000
	DefaultListLimit = 50
	MaxSearchContext = 1000
)

// Failure is the body of every answer that is an error.
type Failure struct {
	Error *task.Error `json:"error"`
}

// Output is a view with the task that it was taken from.
type Output struct {
	format.View
	Task     *task.Task `json:"task"`     // nil for input that condense did not keep
	Baseline *int64     `json:"baseline"` // the task that the output was compared with
}

// Found is the result of a search.
type Found struct {
	format.SearchResult
	Task  task.Task         `json:"task"` // of a batch, the one that the reference names
	Batch *task.BatchSearch `json:"batch,omitempty"`
}

// Page is a part of the list of tasks.
type Page struct {
	Tasks []task.Task `json:"tasks"`
	Total int64       `json:"total"`
	Next  *int64      `json:"next"`
	Seq   int64       `json:"seq"` // the events after this one keep the page current
}

// Tasks is the answer to a change of several tasks.
type Tasks struct {
	Tasks []task.Task `json:"tasks"`
}

// Batch holds the ids of a batch, in the order of its commands or combinations.
type Batch struct {
	IDs      []int64             `json:"ids"`
	Snapshot *task.ShownSnapshot `json:"snapshot,omitempty"` // that was taken for them
}

// Selection names tasks.
type Selection = task.Selection

// Summary says how some tasks are going. Content says it in words, within the character limit.
type Summary struct {
	task.Summary
	task.Ranking
	Content string `json:"content"`
}

// MoveRequest changes where waiting tasks stand in the queue.
type MoveRequest struct {
	Selection
	task.Move
}

// SelectRequest asks which tasks a wait would be for.
type SelectRequest struct {
	Selection
	All bool `json:"all,omitempty"`
}

// Selected is the answer. A wait for its ranges means the same tasks whenever it is sent.
type Selected struct {
	Ranges Ranges `json:"ranges"`
}

// WaitRequest waits for tasks to end, or for the output of one to match.
type WaitRequest struct {
	Selection
	All     bool           `json:"all,omitempty"`
	Ranges  Ranges         `json:"ranges,omitzero"`   // in place of the above
	Timeout *task.Duration `json:"timeout,omitempty"` // nil waits for ever
	Until   string         `json:"until,omitempty"`
	Cursor  int64          `json:"cursor,omitempty"` // where Until starts to search
}

// Why a wait returned.
const (
	Ended    = "ended"
	Matched  = "matched"
	TimedOut = "timeout"
)

// Waited is the answer to a wait. Its tasks are in ascending order.
type Waited struct {
	Tasks  []task.Task `json:"tasks"`
	Reason string      `json:"reason"`
	Seq    int64       `json:"seq"` // the newest event when the wait began
}

// KillRequest ends tasks or, with Signal, only signals them.
type KillRequest struct {
	Selection
	Grace  *task.Duration `json:"grace,omitempty"`
	Signal string         `json:"signal,omitempty"`
}

// RemoveRequest deletes tasks with their output.
type RemoveRequest struct {
	Selection
	Force bool `json:"force,omitempty"`
}

// CleanRequest deletes the finished tasks that pass its filters.
type CleanRequest struct {
	OlderThan task.Duration `json:"older_than,omitempty"`
	States    []string      `json:"states,omitempty"`
	Group     string        `json:"group,omitempty"`
	DryRun    bool          `json:"dry_run,omitempty"`
}

// Removed says what was deleted, or would be.
type Removed struct {
	IDs    []int64 `json:"removed"`
	Bytes  int64   `json:"freed_bytes"`
	DryRun bool    `json:"dry_run"`
}

// RetryRequest submits finished tasks again.
type RetryRequest struct {
	Selection
	task.Rerun
}

// SendRequest writes to a task's input.
type SendRequest struct {
	Data    task.Text      `json:"data,omitempty"`
	EOF     bool           `json:"eof,omitempty"`
	Timeout *task.Duration `json:"timeout,omitempty"`
}

// Groups lists the groups by name.
type Groups struct {
	Groups []task.Group `json:"groups"`
}

// Events are changes of state. Seq is where to resume.
type Events struct {
	Events []task.Event `json:"events"`
	Seq    int64        `json:"seq"`
}

// Info describes a daemon.
type Info struct {
	Pid        int                  `json:"pid"`
	KeeperPids []int                `json:"keeper_pids"`
	Version    string               `json:"version"`
	Home       string               `json:"home"`
	Socket     string               `json:"socket"`
	Config     string               `json:"config"`
	Service    bool                 `json:"service"`
	Cgroup     *string              `json:"cgroup"`
	Trouble    *string              `json:"trouble"` // what keeps the daemon from working fully
	Tasks      map[task.State]int64 `json:"tasks"`
	LastID     int64                `json:"last_id"` // the highest id that was given out
	Goroutines int                  `json:"goroutines"`
	Ceilings   *task.Ceilings       `json:"ceilings"` // the loosest limits that it can give a task
}

// Integrity is the result of reading the whole database.
type Integrity struct {
	Fault *string `json:"fault"`
}

// Stopped names the daemon that a shutdown ended.
type Stopped struct {
	Pid *int `json:"pid"` // nil when none was running
}

// Settings are the effective values of the config.
type Settings struct {
	File   string         `json:"file"`
	Values []config.Value `json:"values"`
}
