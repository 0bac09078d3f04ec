package api

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"taskd/internal/storage/home"
	"taskd/internal/task"
)

const (
	connectTimeout = time.Minute
	// restartGrace leaves a service manager the time to restart its own daemon.
	restartGrace = 500 * time.Millisecond
	respawnDelay = 200 * time.Millisecond
	firstRedial  = time.Millisecond
	lastRedial   = 50 * time.Millisecond
	maxDeaths    = 5
	// socketTimeout outlasts a daemon that is stopping or is putting its socket back.
	socketTimeout = 15 * time.Second
)

// ErrNoDaemon is the answer where no daemon runs and none may be started.
var ErrNoDaemon = task.Errorf(task.Unavailable, "no daemon is running; start one with `taskd serve`, or unset TASKD_AUTOSTART")

// NewClient returns a client for the home that the environment names.
func NewClient() (*Client, error) {
	h, err := home.Locate()
	autostart := strings.ToLower(strings.TrimSpace(os.Getenv("TASKD_AUTOSTART")))
	off := slices.Contains([]string{"0", "false", "no", "off"}, autostart)
	return &Client{Home: h, Autostart: !off, startsInSandbox: autostart == "always"}, err
}

// connect reaches a daemon. After a loss it expects one to come back, unless folder, the
// home as it was before, has gone: an id means another task in another home.
func (c *Client) connect(ctx context.Context, reuse bool, folder *home.Folder, afterLoss bool) (*connection, error) {
	if reuse {
		if conn := c.takeIdle(); conn != nil {
			return conn, nil
		}
	}
	s := search{Client: c, began: time.Now(), afterLoss: afterLoss}
	if afterLoss {
		s.nextStart = s.began.Add(restartGrace)
	}
	for delay := firstRedial; ; delay = min(2*delay, lastRedial) {
		if folder != nil {
			if err := folder.Check(); err != nil {
				return nil, err
			}
		}
		conn, err := home.Dial(c.Home.Socket())
		switch {
		case err == nil:
			return &connection{conn, bufio.NewReader(conn)}, nil
		case !isAbsent(err) && !errors.Is(err, syscall.EAGAIN):
			return nil, c.unreachable(err)
		}
		if err := s.checkHolder(ctx, isAbsent(err)); err != nil {
			return nil, err
		}
		if isAbsent(err) && c.Autostart && !s.held && !time.Now().Before(s.nextStart) {
			if err := s.start(ctx); err != nil {
				return nil, err
			}
			continue
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// search is the state of a connect that found no daemon listening.
type search struct {
	*Client
	began, nextStart time.Time
	afterLoss        bool
	held             bool // a daemon has the home, though it takes no connection
	deaths           int
	told             bool
}

// checkHolder fails when there is no point in dialling again.
func (s *search) checkHolder(ctx context.Context, absent bool) error {
	var pid int
	pid, s.held = s.Home.Daemon()
	waited := time.Since(s.began)
	switch {
	case !s.held && absent && !s.Autostart && !s.afterLoss:
		return ErrNoDaemon
	case waited > connectTimeout || s.deaths == maxDeaths:
		return s.noAnswer()
	case waited < probeDelay:
		return nil
	}
	// A daemon that is starting or stopping has no socket either, so its lack proves little.
	problem, timeout := s.noAnswer(), connectTimeout
	switch {
	case s.held && isStopped(pid):
		problem, timeout = task.Errorf(task.Unavailable, "%s", stoppedProcess("daemon", pid)), stoppedTimeout
	case waited < probeTimeout:
		return nil
	case s.held && absent:
		problem, timeout = s.socketGone(pid), socketTimeout
	case s.held:
		problem = task.Errorf(task.Unavailable, "%s", s.silentDaemon())
	}
	if waited > timeout || overdue(ctx) {
		return problem
	}
	if !s.told {
		s.told = true
		s.notice(problem.Error())
	}
	return nil
}

func (s *search) start(ctx context.Context) error {
	died, err := s.startDaemon(ctx)
	if died {
		s.deaths++
	}
	s.nextStart = time.Now().Add(respawnDelay)
	return err
}

func (c *Client) noAnswer() error {
	return task.Errorf(task.Unavailable, "no daemon answers at %s; its log is %s, and `taskd serve` shows why it does not start", c.Home.Socket(), c.Home.Log())
}

func (c *Client) socketGone(pid int) error {
	daemon, end := "a daemon", "kill the `taskd serve` that holds "+c.Home.DaemonLock()
	if pid != 0 {
		daemon, end = fmt.Sprintf("the daemon (pid %d)", pid), fmt.Sprintf("end it with `kill %d`", pid)
	}
	return task.Errorf(task.Unavailable, "%s runs, but its socket %s is gone; %s, which running tasks outlive, and try again; its log is %s", daemon, c.Home.Socket(), end, c.Home.Log())
}

// unreachable explains a dial that failed for another reason than that nobody listens.
func (c *Client) unreachable(cause error) error {
	if !errors.Is(cause, fs.ErrPermission) {
		return c.Home.Unusable(cause)
	}
	// A file's mode gives EACCES. EPERM comes from a filter of system calls.
	name := sandbox()
	if name == "" && !errors.Is(cause, syscall.EPERM) {
		return c.Home.Unusable(cause)
	}
	return task.Errorf(task.Unavailable, "%s does not let this command connect to the daemon (%v); run the command outside the sandbox, "+
		"use the tools of `taskd mcp` instead, or have the sandbox allow this socket, which lets tasks run outside it", cmp.Or(name, "a sandbox"), cause)
}

func isAbsent(err error) bool {
	// A daemon that dies resets the connections that it had not yet accepted.
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.ENOTCONN)
}
