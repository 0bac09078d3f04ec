package task

import "slices"

// Phase says who has a task. Callers see only its State.
type Phase string

// The phases of a task.
const (
	Waiting      Phase = "waiting"   // nobody
	ClaimedAhead Phase = "ahead"     // a keeper, which may start it when another ends
	Claimed      Phase = "claimed"   // a keeper, or it is about to
	Offered      Phase = "offered"   // the hub, where a worker may take it at any time
	AtWorker     Phase = "at_worker" // a worker
	Ended        Phase = "ended"
)

// phases holds the states that each phase allows, and the phases that may follow it.
var phases = map[Phase]struct {
	states []State
	next   []Phase
}{
	Waiting:      {[]State{Queued, Paused}, []Phase{ClaimedAhead, Claimed, Offered, Ended}},
	ClaimedAhead: {[]State{Queued}, []Phase{Waiting, Claimed, Ended}},
	Claimed:      {[]State{Running, Paused}, []Phase{Waiting, Ended}},
	Offered:      {[]State{Queued, Paused}, []Phase{Waiting, AtWorker, Ended}},
	AtWorker:     {[]State{Running, Paused}, []Phase{Waiting, Ended}},
	Ended:        {FinalStates(), nil},
}

// Standing is a task's phase with its state.
type Standing struct {
	Phase Phase
	State State
}

// CanBecome reports whether the change to next is legal.
func (s Standing) CanBecome(next Standing) bool {
	return (s.State == next.State || s.State.CanBecome(next.State)) &&
		(s.Phase == next.Phase || slices.Contains(phases[s.Phase].next, next.Phase)) &&
		slices.Contains(phases[next.Phase].states, next.State)
}
