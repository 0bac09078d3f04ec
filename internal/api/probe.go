package api

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"syscall"
	"time"

	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// A late answer proves nothing: a wait, a view or a batch may take any time. So the
// client asks, on another connection, whether the daemon answers at all. It does that
// once soon after it has sent a request and again when a timeout has passed, since a
// heartbeat would wake every idle waiter.
const (
	probeDelay   = time.Second
	probeTimeout = 3 * time.Second
	// infoTimeout allows for a daemon that first waits for a keeper.
	infoTimeout = 10 * time.Second
	// stoppedTimeout is how long a call waits for a stopped process to be continued.
	stoppedTimeout = 4 * time.Second
	// answerMargin is the time that the answer to a timeout gets to arrive.
	answerMargin = 250 * time.Millisecond
)

type deadlineKey struct{}

// Within makes the calls under the returned context fail after timeout if the daemon
// does not answer. Unlike a context's deadline, it never cuts off one that is at work.
func Within(ctx context.Context, timeout time.Duration) context.Context {
	deadline := time.Now().Add(timeout).Add(answerMargin)
	if earlier, has := deadlineOf(ctx); has && earlier.Before(deadline) {
		return ctx
	}
	return context.WithValue(ctx, deadlineKey{}, deadline)
}

func deadlineOf(ctx context.Context) (deadline time.Time, has bool) {
	deadline, has = ctx.Value(deadlineKey{}).(time.Time)
	return deadline, has
}

func overdue(ctx context.Context) bool {
	deadline, has := deadlineOf(ctx)
	return has && time.Now().After(deadline)
}

func stoppedProcess(role string, pid int) string {
	return fmt.Sprintf("the %s (pid %d) is stopped and does not answer; continue it with `kill -CONT %[2]d`", role, pid)
}

func (c *Client) silentDaemon() string {
	pid, _ := c.Home.Daemon()
	if pid == 0 {
		return "the daemon does not answer; if that lasts, kill its `taskd serve`, which running tasks outlive"
	}
	return fmt.Sprintf("the daemon (pid %d) does not answer; if that lasts, end it with `kill -9 %[1]d`, which running tasks outlive", pid)
}

// finding is what a probe says of a call that has no answer yet.
type finding struct {
	message string // empty when all is well
	daemon  bool   // it is the daemon that does not answer
	stopped bool   // the process is stopped by a signal, so it is not merely slow
}

// watch returns an error when there is no point in waiting any longer for the answer
// on conn, and nil when there is nothing more to find out.
func (c *Client) watch(ctx context.Context, conn net.Conn, needsKeeper bool) error {
	pid := home.PeerPid(conn)
	deadline, hasDeadline := deadlineOf(ctx)
	var last finding
	for since := time.Now(); ; {
		found := c.probe(ctx, pid, needsKeeper)
		isNew := found != last
		if isNew {
			last, since = found, time.Now()
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case found.daemon && overdue(ctx), found.stopped && time.Since(since) >= stoppedTimeout:
			return task.Errorf(task.Unavailable, "%s", found.message)
		case isNew && found.message != "":
			c.notice(found.message)
		}
		pause := probeDelay
		switch {
		case found.daemon && hasDeadline:
			pause = min(pause, time.Until(deadline))
		case found.daemon || found.stopped:
		case hasDeadline:
			pause = max(pause, time.Until(deadline))
		default:
			return nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

func (c *Client) probe(ctx context.Context, pid int, needsKeeper bool) finding {
	if isStopped(pid) {
		return finding{stoppedProcess("daemon", pid), true, true}
	}
	// Every server of net/http answers this by itself, and takes no lock for it.
	if err := c.ask(ctx, "OPTIONS *", probeTimeout, nil); errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, syscall.EAGAIN) {
		return finding{message: c.silentDaemon(), daemon: true}
	}
	var info Info
	if !needsKeeper || c.ask(ctx, "GET /v1/info", infoTimeout, &info) != nil {
		return finding{}
	}
	stopped := info.StoppedKeepers()
	switch _, hasDeadline := deadlineOf(ctx); {
	case len(stopped) > 0:
		// The daemon keeps a timeout without a keeper, and its answer then says more. And
		// where another keeper runs, that may be the one with the task.
		return finding{message: stopped[0], stopped: len(stopped) == len(info.KeeperPids) && (!hasDeadline || overdue(ctx))}
	case info.Trouble != nil:
		return finding{message: *info.Trouble}
	}
	return finding{}
}

// StoppedKeepers has a message for each keeper that a signal has stopped.
func (info Info) StoppedKeepers() (messages []string) {
	for _, pid := range slices.Sorted(slices.Values(info.KeeperPids)) {
		if isStopped(pid) {
			messages = append(messages, stoppedProcess("keeper", pid))
		}
	}
	return messages
}

// ask sends a request without a body, once, and decodes the answer unless into is nil.
func (c *Client) ask(ctx context.Context, methodAndPath string, timeout time.Duration, into any) error {
	conn, err := home.Dial(c.Home.Socket())
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(timeout))
	if _, err := io.WriteString(conn, methodAndPath+" HTTP/1.1\r\nHost: taskd\r\n\r\n"); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil || into == nil {
		return err
	}
	return json.NewDecoder(response.Body).Decode(into)
}

func (c *Client) notice(message string) {
	if c.Notice != nil {
		c.Notice(message)
	}
}
