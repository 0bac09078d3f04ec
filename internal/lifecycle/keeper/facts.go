package keeper

import (
	"context"
	"os"
	"syscall"
	"time"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

// killedChildCode is how a shell exits when SIGKILL has ended its command.
const killedChildCode = 128 + int(syscall.SIGKILL)

// killerOf is asked at the exit, since the kernel's count may be shared with others.
func killerOf(tree *proc.Tree, exit Exit, sentKill bool) task.Killer {
	sigkill := exit.Signal == task.SignalName(syscall.SIGKILL) || exit.Code != nil && *exit.Code == killedChildCode
	unexplained := sigkill && exit.State == task.Failed && !sentKill
	switch {
	case tree.OutOfMemory(unexplained):
		return task.OutOfMemory
	case unexplained:
		return task.Outside
	}
	return ""
}

// account notes what the tree cost and what is left of it, before its release.
func (a *attempt) account(tree *proc.Tree, killer task.Killer) {
	cost := tree.Cost()
	var left *task.LeftBehind
	if survivors := tree.Survivors(); len(survivors) > 0 {
		left = task.LeftBehindOf(survivors, tree.Encode())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	facts := &a.state.Facts
	facts.CPUSeconds, facts.PeakMemoryBytes, facts.PeakMemoryAtMost = new(cost.CPU.Seconds()), &cost.Peak, cost.AtMost
	facts.KilledBy, facts.LeftBehind = killer, left
}

// activity is nil for an attempt without a process. It is the keeper that looks,
// because Linux may show a process's system call to its ancestors only.
func (a *attempt) activity() *task.Activity {
	report := a.report()
	if report.Tree == nil || report.Exit != nil {
		return nil
	}
	var input os.FileInfo
	if a.input != nil {
		input = a.input.theirs
	}
	activity := report.Tree.Activity(input)
	running := time.Since(a.began)
	activity.RunningSeconds = running.Round(time.Millisecond).Seconds()
	activity.SilentSeconds = max(running-time.Duration(a.lastOutput.Load()), 0).Round(time.Millisecond).Seconds()
	return &activity
}

// Activity says what the attempt's processes are doing. It is nil if it has none.
func (c *Client) Activity(ctx context.Context, key Key) (*task.Activity, error) {
	m, err := c.ask(request{Op: opActivity, Key: key})(ctx)
	return m.Activity, err
}
