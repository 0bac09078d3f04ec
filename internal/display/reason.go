package display

import (
	"fmt"

	"taskd/internal/task"
)

// Reason says why a task waits, was skipped or is lost. Programs read some of these
// sentences in the field reason, so they stay as they are.
func Reason(r task.Reason) string {
	switch r.Code {
	case task.WaitsForTasks:
		if r.Count > 1 {
			return fmt.Sprintf("waiting for task %d and %d more", r.Task, r.Count-1)
		}
		return fmt.Sprintf("waiting for task %d", r.Task)
	case task.WaitsForRetry:
		return fmt.Sprintf("attempt %d of %d is due in %v", r.Count, r.Limit, r.In)
	case task.WaitsForTime:
		return fmt.Sprintf("it is due in %v", r.In)
	case task.GroupIsPaused:
		return fmt.Sprintf("group %s is paused", r.Group)
	case task.GroupIsFull:
		if r.Group == task.HookGroup {
			return fmt.Sprintf("%d hooks are running, which is the limit", r.Limit)
		}
		return fmt.Sprintf("group %s is at its limit of %d", r.Group, r.Limit)
	case task.WaitsForSlots:
		if r.Count > r.Limit {
			return fmt.Sprintf("it takes %d slots, and group %s has only %d", r.Count, r.Group, r.Limit)
		} else if r.Count > 1 {
			return fmt.Sprintf("waiting for %d of the %d slots of group %s", r.Count, r.Limit, r.Group)
		}
		return fmt.Sprintf("waiting behind a task that takes more slots of group %s", r.Group)
	case task.TooManyFailures:
		return fmt.Sprintf("its batch was stopped at its limit of %s", Count(r.Limit, "failure"))
	case task.AllAreRunning:
		return fmt.Sprintf("max_running is at its limit of %d", r.Limit)
	case task.MachineIsFull:
		return fmt.Sprintf("the limit on %s has no room for more than %d running", r.Detail, r.Limit)
	case task.PausedWithGroup:
		return "its group is paused"
	case task.DependencyFailed:
		return fmt.Sprintf("it needed task %d, which ended as %s", r.Task, r.State)
	case task.EndNotRecorded:
		return "it has ended, and its result will be recorded when this is over: " + r.Detail
	case task.KeeperIsSilent:
		return fmt.Sprintf("the keeper (pid %d) does not answer; if it is stopped, continue it with `kill -CONT %[1]d`", r.Pid)
	case task.KeeperDied:
		return "its keeper died or the machine went down, so its result is unknown"
	case task.RanBeforeRestore:
		return "it ran after the backup from which the database was restored, so its result is unknown"
	case task.OutputFileExists:
		return fmt.Sprintf("%s shows a run that the database does not know of, as after a restore, so it was not started again", r.Detail)
	}
	return remoteReason(r)
}
