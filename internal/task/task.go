// Package task holds the plain types that the CLI, the API, MCP, the daemon and
// the keeper share, and the one place where each option is validated.
package task

import (
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Task is what callers see of a task. What is unknown is nil.
type Task struct {
	ID            int64      `json:"id"`
	State         State      `json:"state"`
	ExitCode      *int       `json:"exit_code"`
	Signal        *string    `json:"signal"`
	Argv          []string   `json:"argv"`
	Cwd           string     `json:"cwd"`
	Name          *string    `json:"name"`
	Group         *string    `json:"group"`
	Pid           *int       `json:"pid"`
	CreatedAt     time.Time  `json:"created_at"`
	StartedAt     *time.Time `json:"started_at"`
	EndedAt       *time.Time `json:"ended_at"`
	OutputPath    string     `json:"output_path"`
	OutputBytes   int64      `json:"output_bytes"`
	OutputLines   int64      `json:"output_lines"`
	DroppedBytes  int64      `json:"dropped_bytes"`
	OutputRemoved bool       `json:"output_removed"`
	Reason        *string    `json:"reason"` // Why, in words
	Why           *Reason    `json:"why,omitempty"`
	Priority      int        `json:"priority"`
	After         []int64    `json:"after,omitempty"`
	AfterAny      []int64    `json:"after_any,omitempty"`
	NotBefore     *time.Time `json:"not_before"`
	Retries       int        `json:"retries"`
	Attempt       int        `json:"attempt"`
	Attempts      []Attempt  `json:"attempts,omitempty"` // only of a task with retries
	Params        Params     `json:"params"`
	Batch         int64      `json:"batch,omitempty"` // the id of the batch's first task
	RetriedAs     int64      `json:"retried_as,omitempty"`
	Slot          *string    `json:"slot"`
	HookOf        *int64     `json:"hook_of"`
	On            *string    `json:"on"`
	Machine       *string    `json:"machine"`
	OtherCode     *OtherCode `json:"other_code,omitempty"`
	From          string     `json:"from,omitempty"`     // on a worker: the machine whose task it is
	Activity      *Activity  `json:"activity,omitempty"` // only where it was asked for
	// Through says, where a caller has asked for that, that the tasks up to this id have the same outcome.
	Through int64 `json:"through,omitempty"`
	// Snapshot is the copy of a work tree that it runs in.
	Snapshot *ShownSnapshot `json:"snapshot"`
	Settings
	Facts
}

// Attempt is the result of one finished run of a task.
type Attempt struct {
	Number      int        `json:"number"`
	State       State      `json:"state"`
	ExitCode    *int       `json:"exit_code"`
	Signal      *string    `json:"signal"`
	StartedAt   *time.Time `json:"started_at"`
	EndedAt     time.Time  `json:"ended_at"`
	OutputStart int64      `json:"output_start"`
	OutputEnd   int64      `json:"output_end"`
	OutputPath  string     `json:"output_path,omitempty"` // if that is on another machine than the task's
}

// Input is what a task reads from. The zero value is /dev/null.
type Input string

// The inputs that send can write to.
const (
	Pipe     Input = "stdin"
	Terminal Input = "pty"
)

// Event is one change of state. Seq only ever grows.
type Event struct {
	Seq    int64     `json:"seq"`
	TaskID int64     `json:"task_id"`
	State  State     `json:"state"`
	At     time.Time `json:"at"`
}

// Exit codes with a fixed meaning.
const (
	ExitStillRunning  = 75
	ExitTimedOut      = 124
	ExitOwnFailure    = 125
	ExitNotExecutable = 126
	ExitNotFound      = 127
	exitSignalBase    = 128
	MaxExitCode       = 255
)

// ExitStatus is what run and wait exit with for this task.
func (t Task) ExitStatus() int {
	switch {
	case t.State == Succeeded || t.State == Imported:
		return 0
	case !t.State.Final():
		return ExitStillRunning
	case t.State == TimedOut:
		return ExitTimedOut
	case t.Signal != nil:
		return exitSignalBase + int(signalNumber(*t.Signal))
	case t.ExitCode != nil && *t.ExitCode != 0:
		return *t.ExitCode
	case t.State == Killed:
		return exitSignalBase + int(syscall.SIGTERM)
	default:
		return ExitOwnFailure
	}
}

// Outcome is the state with its exit code, signal or reason.
func (t Task) Outcome() string {
	switch {
	case t.Signal != nil:
		return fmt.Sprintf("%s (signal %s)", t.State, *t.Signal)
	case t.ExitCode != nil:
		return fmt.Sprintf("%s (exit code %d)", t.State, *t.ExitCode)
	case t.Reason != nil:
		return fmt.Sprintf("%s (%s)", t.State, *t.Reason)
	default:
		return string(t.State)
	}
}

// SignalName returns a name such as SIGSEGV, or SIG40 for a signal without one.
func SignalName(sig syscall.Signal) string {
	if name := unix.SignalName(sig); name != "" {
		return name
	}
	return fmt.Sprintf("SIG%d", sig)
}
