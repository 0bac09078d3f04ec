package task

import (
	"slices"
	"strings"
)

// State is where a task stands.
type State string

// The states of a task.
const (
	Queued    State = "queued"
	Running   State = "running"
	Paused    State = "paused"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Killed    State = "killed"
	TimedOut  State = "timed_out"
	Skipped   State = "skipped"
	Lost      State = "lost"
	Imported  State = "imported"
)

// States lists every state.
var States = []State{Queued, Running, Paused, Succeeded, Failed, Killed, TimedOut, Skipped, Lost, Imported}

// Unfinished lists the states that are not final.
var Unfinished = []State{Queued, Running, Paused}

// FinalStates lists the states that are.
func FinalStates() []State {
	return slices.DeleteFunc(slices.Clone(States), func(s State) bool { return !s.Final() })
}

// transitions holds every legal change. A state without a row is final.
// Running goes back to Queued for a retry, and a task that is paused before it
// starts goes back to Queued when it is resumed. A queued task is lost if it
// has run before a restore of the database, and fails if its worker refuses it.
var transitions = map[State][]State{
	Queued:  {Running, Paused, Killed, Skipped, Lost, Failed},
	Running: {Succeeded, Failed, Killed, TimedOut, Lost, Paused, Queued},
	Paused:  {Succeeded, Failed, Killed, TimedOut, Lost, Running, Queued, Skipped},
}

// CanBecome reports whether the change from s to next is legal.
func (s State) CanBecome(next State) bool { return slices.Contains(transitions[s], next) }

// Final reports whether a task in this state is over.
func (s State) Final() bool { return transitions[s] == nil }

// ParseStates reads state names, each of which may be a list joined by commas.
func ParseStates(names []string) ([]State, error) {
	var states []State
	for _, list := range names {
		for name := range strings.SplitSeq(list, ",") {
			state := State(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_"))
			if !slices.Contains(States, state) {
				return nil, Errorf(Invalid, "unknown state %q; use one of %v", name, States)
			}
			if !slices.Contains(states, state) {
				states = append(states, state)
			}
		}
	}
	return states, nil
}

// Removed is no state of a task, but the event that says it is gone.
const Removed State = "removed"
