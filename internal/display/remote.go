package display

import (
	"fmt"
	"time"

	"taskd/internal/task"
)

// remoteReason words the reasons of a task for another machine.
func remoteReason(r task.Reason) string {
	var text string
	switch r.Code {
	case task.WaitsForWorker:
		text = waitsForWorker(r)
	case task.PassedOn:
		text = "its next attempt was left to another machine"
	case task.PausedOnWorker:
		text = fmt.Sprintf("it was paused on machine %s", r.Machine)
	case task.WaitsForReports:
		text = fmt.Sprintf("the hub has lost it, and machine %s has yet to say whether it has it", r.Machine)
	case task.WaitsForClaim:
		text = "the hub has yet to confirm that it is this machine's to run"
	case task.HubIsAway:
		text = fmt.Sprintf("no link to the hub%s: %s", since(r.Since), r.Detail)
	case task.WorkerIsAway:
		text = fmt.Sprintf("machine %s is unreachable%s%s", r.Machine, since(r.Since), because(r.Detail))
	case task.WorkerRefused:
		text = "this machine cannot run it: " + r.Detail
		if r.Machine != "" {
			text = fmt.Sprintf("machine %s cannot run it: %s", r.Machine, r.Detail)
		}
	case task.WorkerWasCutOff:
		text = fmt.Sprintf("machine %s was revoked or has left, so its result is unknown", r.Machine)
	case task.WorkerForgot:
		text = fmt.Sprintf("machine %s claimed it and has no record of it, so its result is unknown", r.Machine)
	case task.HubForgot:
		text = "the hub lost its store and no worker has reported the task, so it was not offered again"
	case task.OwnerWasCutOff:
		text = "this machine was revoked or has left its hub, so the result is unknown"
	default:
		text = r.Detail
	}
	if r.Killing {
		return "its kill is on the way; " + text
	}
	return text
}

func waitsForWorker(r task.Reason) string {
	switch {
	case r.Count == 0 && r.Machine != "":
		return fmt.Sprintf("waiting for machine %s, which takes no tasks now%s", r.Machine, because(r.Detail))
	case r.Count == 0:
		return fmt.Sprintf("waiting for pool %s, which has no worker online%s", r.Pool, because(r.Detail))
	}
	text := "waiting for room on a worker of pool " + r.Pool
	if r.Machine != "" {
		text = "waiting for room on machine " + r.Machine
	}
	if r.Ahead != nil {
		text += fmt.Sprintf(", with %d ahead", *r.Ahead)
	}
	return text
}

func because(detail string) string {
	if detail == "" {
		return ""
	}
	return ": " + detail
}

func since(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return " since " + at.UTC().Format(time.RFC3339)
}

// OtherCode says how a worker's checkout differs from the submitter's. It is empty if it does not.
func OtherCode(t task.Task) string {
	if t.OtherCode == nil || t.Machine == nil {
		return ""
	}
	here, there := t.OtherCode.Submitter, t.OtherCode.Worker
	prefix := "machine " + *t.Machine
	switch {
	case there == nil:
		return prefix + " may have other code: its folder is not in a git work tree"
	case here.Commit == "" || there.Commit == "":
		return prefix + " may have other code: git could not tell the commit on both machines"
	case here.Commit != there.Commit:
		return fmt.Sprintf("%s has other code: it is at commit %.12s, and the submitter at %.12s", prefix, there.Commit, here.Commit)
	case there.Changes == "":
		return prefix + " has other code: it lacks the submitter's uncommitted changes"
	case here.Changes == "":
		return prefix + " has other code: it has uncommitted changes, and the submitter has none"
	}
	return prefix + " has other code: its uncommitted changes differ from the submitter's"
}
