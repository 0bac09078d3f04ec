package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

// NotifyFlag makes `taskd serve` write a Failure to its link once it listens or
// has given up. Its error is null in the first case.
const NotifyFlag = "notify"

// startNotice is how long a daemon may take to start before the caller hears of it.
const startNotice = 5 * probeDelay

// startDaemon returns once the new daemon listens, has lost the race to another,
// or has died without a word.
func (c *Client) startDaemon(ctx context.Context) (died bool, err error) {
	if name := sandbox(); name != "" && !c.startsInSandbox {
		return false, task.Errorf(task.Unavailable, "no daemon can be reached at %s, and none is started inside %s, since it and its tasks would be confined to it and could end with it; "+
			"start one outside the sandbox with `taskctl info` or `taskd service install`, or set TASKD_AUTOSTART=always if this sandbox lasts", c.Home.Socket(), name)
	}
	program, err := DaemonProgram()
	if err != nil {
		return false, task.Errorf(task.Unavailable, "no daemon is running, and taskd is neither beside this program nor on PATH; install both programs in one folder")
	}
	ours, theirs, err := proc.SocketPair()
	if err != nil {
		return false, err
	}
	defer ours.Close()
	pid, err := proc.Detach(program, []string{"serve", "--" + NotifyFlag}, c.daemonEnvironment(), theirs)
	theirs.Close()
	if err != nil {
		return false, task.Errorf(task.Unavailable, "cannot start the daemon: %v", err)
	}
	link, err := net.FileConn(ours) // unlike the file, it lets a close end a read
	if err != nil {
		return false, err
	}
	defer link.Close()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer context.AfterFunc(ctx, func() { link.Close() })()
	go func() { giveUp(c.watchStart(ctx, pid)) }()
	var outcome Failure
	died = json.NewDecoder(link).Decode(&outcome) != nil
	if outcome.Error != nil && outcome.Error.Code != task.Conflict {
		return false, outcome.Error
	}
	return died, context.Cause(ctx)
}

// watchStart returns when ctx ends or the start should be given up. A start that is
// only slow, as with a large database to migrate, is waited for.
func (c *Client) watchStart(ctx context.Context, pid int) error {
	for waited := probeDelay; ; waited += probeDelay {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(probeDelay):
		}
		slow := fmt.Sprintf("the daemon (pid %d) is still starting; its log is %s", pid, c.Home.Log())
		switch {
		case isStopped(pid) && (waited >= stoppedTimeout || overdue(ctx)):
			return task.Errorf(task.Unavailable, "%s", stoppedProcess("daemon", pid))
		case waited >= startNotice && overdue(ctx):
			return task.Errorf(task.Unavailable, "%s", slow)
		case waited == startNotice:
			c.notice(slow)
		}
	}
}

// DaemonProgram is the taskd that a client starts.
func DaemonProgram() (string, error) {
	if self, err := os.Executable(); err == nil {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), "taskd")); err == nil {
			return beside, nil
		}
	}
	return exec.LookPath("taskd")
}

// daemonEnvironment leaves out the caller's secrets, which the daemon would hold for
// months, and the marker by which a kill of the calling task would reach it.
func (c *Client) daemonEnvironment() []string {
	env := slices.DeleteFunc(proc.BasicVariables("TASKD_", "XDG_", "GORACE", "GOCOVERDIR"), func(entry string) bool {
		return strings.HasPrefix(entry, proc.MarkerVariable+"=")
	})
	return task.SetVariable(task.SetVariable(env, "TASKD_HOME", c.Home.Dir), "TASKD_CONFIG", c.Home.Config)
}
