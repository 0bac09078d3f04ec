package exchange

import (
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// Guest is what a worker's database holds of another machine's task.
type Guest struct {
	task.Guest
	ID        int64 // 0 if the task was removed, and only its result is still owed
	Group     string
	Slots     int  // that it takes of its group, if that has any
	Started   bool // it counts among its group's running tasks
	Unsettled bool // its exchange is not over
	Report    task.Report
	// AwaitsTree says that its snapshot is not yet here. Changed follows once it is, or cannot be had.
	AwaitsTree bool
}

// Arrival is an offered task, as it is to run on this worker.
type Arrival struct {
	task.Definition
	Environment task.Environment
	UID         string
	Attempts    []task.Attempt          // on other workers
	Output      *protocol.EarlierOutput // of those
	Guest       task.Guest
	// CannotStart says that its program is missing here. If no other worker can have it, it fails as any task does by that.
	CannotStart bool
}

// Admit asks for one commit, with the changes in this order. The strings are UIDs.
type Admit struct {
	Seen   task.Position
	Drop   []string  // their claims have lost
	Settle []string  // their owners have the results
	PassOn []string  // those that still wait for a retry end as PassedOn says
	Start  []string  // their claims have won; see Release
	Hold   []Arrival // they are about to be claimed. One that has been here before stays as it is.
}

func (Admit) action() {}

// Release returns a held guest's facts once its claim has won. With an end, it fails instead of starting.
func Release(held task.Guest, state task.State) (released task.Guest, end *Move) {
	if held.Refusal != "" && !state.Final() {
		end = &Move{task.Failed, task.Reason{Code: task.WorkerRefused, Detail: held.Refusal}}
	}
	held.Held, held.Refusal = false, ""
	return held, end
}

// PassedOn is the end of a guest whose next attempt is for another worker. It is nil unless the guest waits for one.
func PassedOn(g task.Guest, state task.State, attempt int) *Move {
	if state != task.Queued || attempt <= g.Before {
		return nil
	}
	return &Move{task.Failed, task.Reason{Code: task.PassedOn}}
}

// CutOff adds a guest of a worker that no longer belongs to the hub. One that may have started goes on.
func (a *Admit) CutOff(uid string, held bool) {
	if held {
		a.Drop = append(a.Drop, uid)
	} else {
		a.Settle = append(a.Settle, uid)
	}
}
