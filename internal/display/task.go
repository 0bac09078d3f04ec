// Package display words tasks for people. taskctl, top and the MCP server share it.
package display

import (
	"fmt"
	"time"

	"taskd/internal/task"
)

// State is a task's state with the exit code or signal of a failure, short enough for a column.
func State(t task.Task) string {
	switch {
	case t.State == task.Failed && t.Signal != nil:
		return "failed " + *t.Signal
	case t.State == task.Failed && t.ExitCode != nil:
		return fmt.Sprintf("failed (%d)", *t.ExitCode)
	}
	return string(t.State)
}

var stateStyles = map[task.State]Style{
	task.Running: Cyan, task.Paused: Yellow, task.Succeeded: Green,
	task.Failed: Red, task.TimedOut: Red, task.Lost: Red,
	task.Killed: Magenta, task.Skipped: Faint, task.Imported: Faint,
}

// StateStyle is the colour of a state.
func StateStyle(state task.State) Style { return stateStyles[state] }

const day = 24 * time.Hour

// Span gives a length of time in its two largest units.
func Span(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < day:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd%02dh", d/day, d%day/time.Hour)
}

// Age gives a length of time in its largest unit.
func Age(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}

// Took is how long a task ran or has been running, and empty if it has not started.
func Took(t task.Task, now time.Time) string {
	if t.StartedAt == nil {
		return ""
	}
	if t.EndedAt != nil {
		now = *t.EndedAt
	}
	return Span(now.Sub(*t.StartedAt))
}
