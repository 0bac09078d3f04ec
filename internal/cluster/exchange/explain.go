package exchange

import (
	"cmp"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// Outlook is what an owner knows of the other machines.
type Outlook struct {
	Fault   error     // why there is no session, if there is none
	Since   time.Time // and since when
	Roster  protocol.Roster
	Awaited Awaited
}

// Explain says why an unfinished task is held up, if it is.
func (o *Outlook) Explain(t *Task) task.Reason {
	why := o.Away(t)
	if why.Code == "" && t.Worker == "" {
		why = o.whyUnclaimed(t)
	}
	why.Killing = why.Code != "" && t.KillGrace != nil
	return why
}

func (o *Outlook) whyUnclaimed(t *Task) task.Reason {
	if o.Awaited[t.UID] {
		if awaited := o.Roster.Unreported(t.Pool); len(awaited) > 0 {
			return task.Reason{Code: task.WaitsForReports, Machine: awaited[0].Name, Count: len(awaited)}
		}
	}
	why := task.Reason{Code: task.WaitsForWorker, Pool: t.Pool, Machine: t.Only}
	if t.Reason.Code == task.WaitsForWorker {
		why.Ahead = t.Reason.Ahead
	}
	for _, m := range o.Roster.Workers(t.Pool) {
		switch {
		case t.Only != "" && m.Name != t.Only:
		case m.Online && m.Draining:
			why.Detail = "machine " + m.Name + " is draining"
		case m.Online:
			why.Count++
		default:
			why.Detail = cmp.Or(why.Detail, m.Fault)
		}
	}
	return why
}

// Away is empty if the hub can be reached, and so can the task's worker if it has one.
func (o *Outlook) Away(t *Task) task.Reason {
	switch m := o.Roster.Member(t.Worker); {
	case o.Fault != nil:
		return task.Reason{Code: task.HubIsAway, Since: o.Since.UTC(), Detail: o.Fault.Error()}
	case t.Worker == "" || m != nil && m.Online:
		return task.Reason{}
	case o.Roster.Revoked[t.Worker] != "":
		return task.Reason{Code: task.WorkerWasCutOff, Machine: t.Machine}
	case m == nil:
		return task.Reason{Code: task.WorkerIsAway, Machine: t.Machine}
	default:
		return task.Reason{Code: task.WorkerIsAway, Machine: t.Machine, Since: *cmp.Or(m.LastSeen, &time.Time{}), Detail: m.Fault}
	}
}

// OutOfReach reports whether a kill of a task that is held up so has to wait for a machine that is away.
func OutOfReach(why task.Reason) bool {
	return why.Code == task.HubIsAway || why.Code == task.WorkerIsAway || why.Code == task.WaitsForReports
}
