package api

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// NotifyFlag makes `taskd serve` write a Failure to its link once it listens or
// has given up. Its error is null in the first case.
const NotifyFlag = "notify"

const (
	connectTimeout = time.Minute
	// restartGrace leaves a service manager the time to restart its own daemon.
	restartGrace = 500 * time.Millisecond
	respawnDelay = 200 * time.Millisecond
	firstRedial  = time.Millisecond
	lastRedial   = 50 * time.Millisecond
	maxDeaths    = 5
)

// ErrNoDaemon is the answer where no daemon runs and none may be started.
var ErrNoDaemon = task.Errorf(task.Unavailable, "no daemon is running; start one with `taskd serve`, or unset TASKD_AUTOSTART")

// NewClient returns a client for the home that the environment names.
func NewClient() (*Client, error) {
	h, err := home.Locate()
	off := slices.Contains([]string{"0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(os.Getenv("TASKD_AUTOSTART"))))
	return &Client{Home: h, Autostart: !off}, err
}

// connect reaches a daemon. After a loss it expects one to come back.
func (c *Client) connect(ctx context.Context, reuse, afterLoss bool) (*connection, error) {
	if reuse {
		if conn := c.takeIdle(); conn != nil {
			return conn, nil
		}
	}
	began, deaths := time.Now(), 0
	nextSpawn := began
	if afterLoss {
		nextSpawn = began.Add(restartGrace)
	}
	for delay := firstRedial; ; delay = min(2*delay, lastRedial) {
		conn, err := home.Dial(c.Home.Socket())
		switch {
		case err == nil:
			return &connection{conn, bufio.NewReader(conn)}, nil
		case !isAbsent(err) && !errors.Is(err, syscall.EAGAIN):
			return nil, c.Home.Unusable(err)
		case isAbsent(err) && !c.Autostart && !afterLoss:
			return nil, ErrNoDaemon
		case time.Since(began) > connectTimeout || deaths == maxDeaths:
			return nil, task.Errorf(task.Unavailable, "no daemon answers at %s; its log is %s, and `taskd serve` shows why it does not start", c.Home.Socket(), c.Home.Log())
		case isAbsent(err) && c.Autostart && !time.Now().Before(nextSpawn):
			died, err := c.startDaemon(ctx)
			if err != nil {
				return nil, err
			}
			if died {
				deaths++
			}
			nextSpawn = time.Now().Add(respawnDelay)
			continue
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func isAbsent(err error) bool {
	// A daemon that dies resets the connections that it had not yet accepted.
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.ENOTCONN)
}

// startDaemon returns once the new daemon listens, has lost the race to another,
// or has died without a word.
func (c *Client) startDaemon(ctx context.Context) (died bool, err error) {
	program, err := daemonProgram()
	if err != nil {
		return false, task.Errorf(task.Unavailable, "no daemon is running, and taskd is neither beside this program nor on PATH; install both programs in one folder")
	}
	ours, theirs, err := proc.SocketPair()
	if err != nil {
		return false, err
	}
	defer ours.Close()
	_, err = proc.Detach(program, []string{"serve", "--" + NotifyFlag}, c.daemonEnvironment(), theirs)
	theirs.Close()
	if err != nil {
		return false, task.Errorf(task.Unavailable, "cannot start the daemon: %v", err)
	}
	defer context.AfterFunc(ctx, func() { ours.Close() })()
	var outcome Failure
	died = json.NewDecoder(ours).Decode(&outcome) != nil
	if outcome.Error != nil && outcome.Error.Code != task.Conflict {
		return false, outcome.Error
	}
	return died, context.Cause(ctx)
}

func daemonProgram() (string, error) {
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
