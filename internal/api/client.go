package api

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

const (
	maxIdleConnections = 4
	// A request that kills each daemon it reaches must not be sent for ever.
	maxQuickLosses = 20
	quickLoss      = time.Second
)

// Client talks to the daemon of one home. It starts the daemon when there is none,
// and rides out a restart. It is safe for concurrent use.
//
// It writes requests to the socket itself: a durable submit was measured at 4.8 ms
// this way, and at 6.6 ms through http.Client.
type Client struct {
	Home      home.Home
	Autostart bool
	// Notice, if set, is told why a call that goes on waiting gets no answer.
	Notice func(message string)

	startsInSandbox bool

	mu   sync.Mutex // guards idle
	idle []*connection
}

type connection struct {
	net.Conn
	reader *bufio.Reader
}

// request is one call of a route.
type request struct {
	method, path string
	query        parameters
	body         any // a reader is sent as it is, and anything else as JSON
	// unrepeatable is set where a second delivery could do the work twice.
	unrepeatable bool
	// needsKeeper is set where the answer waits for something that a task's keeper does.
	needsKeeper bool
	// minimal asks for runs of tasks.
	minimal bool
	// since is the number of the API that brought the route, or 0 for the first.
	since int
	// prepare runs before each delivery.
	prepare func(*request)
}

// lostError means that the daemon went away before its answer was complete.
type lostError struct{ cause error }

func (e lostError) Error() string { return e.cause.Error() }

// Close hangs up the idle connections.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.idle {
		conn.Close()
	}
	c.idle = nil
}

// call delivers r and decodes its answer.
func call[Answer any](ctx context.Context, c *Client, r request) (answer Answer, err error) {
	err = c.deliver(ctx, r, func(response *http.Response) error {
		data, err := io.ReadAll(response.Body)
		if err != nil {
			return lostError{err}
		}
		return json.Unmarshal(data, &answer)
	})
	return answer, err
}

// deliver sends r until a daemon has answered it, and hands a good answer to read.
func (c *Client) deliver(ctx context.Context, r request, read func(*http.Response) error) error {
	if err := checkSegments(r.path); err != nil {
		return err
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var folder *home.Folder
	for losses := 0; ; losses++ {
		conn, err := c.connect(ctx, !r.unrepeatable && losses == 0, folder, losses > 0)
		if err != nil {
			return err
		}
		if losses == 0 {
			if folder, err = home.Hold(c.Home.Dir); err == nil {
				defer folder.Close()
			}
		}
		if r.prepare != nil {
			r.prepare(&r)
		}
		sent := time.Now()
		unwatch := c.watchLater(ctx, conn, r, giveUp)
		err = c.exchange(ctx, conn, r, read)
		unwatch()
		lost, isLost := errors.AsType[lostError](err)
		switch {
		case !isLost:
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case time.Since(sent) > quickLoss && !r.unrepeatable:
			losses = 0
		case r.unrepeatable || losses == maxQuickLosses:
			return task.Errorf(task.Unavailable, "the daemon went away before it answered (%v); check whether the request took effect, and see %s", lost, c.Home.Log())
		}
	}
}

// watchLater costs an answer that comes at once no more than a timer.
func (c *Client) watchLater(ctx context.Context, conn *connection, r request, giveUp func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(probeDelay, func() {
		err := c.watch(ctx, conn.Conn, r.needsKeeper)
		if err != nil && r.changes() {
			giveUp(fmt.Errorf("%w; the request may then still take effect", err))
		} else if err != nil {
			giveUp(err)
		}
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

func (r request) changes() bool {
	return r.method != http.MethodGet && r.path != "/v1/wait" && r.path != "/v1/select"
}

func (c *Client) exchange(ctx context.Context, conn *connection, r request, read func(*http.Response) error) error {
	reusable := false
	stillOpen := context.AfterFunc(ctx, func() { conn.Close() })
	defer func() { c.release(conn, stillOpen() && reusable) }()

	outgoing, err := c.encode(r)
	if err != nil {
		return err
	}
	// The daemon may refuse a large request before it has all arrived, so an
	// answer is looked for after a failed write too.
	written := outgoing.Write(conn)
	if unix, ok := conn.Conn.(*net.UnixConn); ok && written != nil {
		_ = unix.CloseWrite()
	}
	crashpoint.Reach("client-sent")
	response, err := http.ReadResponse(conn.reader, outgoing)
	if err != nil {
		return lostError{err}
	}
	crashpoint.Reach("client-answered")
	if response.StatusCode >= http.StatusBadRequest {
		return failureIn(response, r)
	}
	if err := read(response); err != nil {
		return err
	}
	reusable = response.Body.Close() == nil && written == nil && !response.Close
	return nil
}

func (c *Client) encode(r request) (*http.Request, error) {
	body, isStream := r.body.(io.Reader)
	if !isStream && r.body != nil {
		data, err := json.Marshal(r.body)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(data)
	}
	outgoing, err := http.NewRequest(r.method, "http://taskd"+r.path, body) //nolint:noctx // exchange watches the context
	if err != nil {
		return nil, err
	}
	outgoing.URL.RawQuery = url.Values(r.query).Encode()
	outgoing.Header.Set(HeaderConfig, url.PathEscape(c.Home.Config))
	if r.minimal {
		outgoing.Header.Set("Prefer", PreferRuns)
	}
	return outgoing, nil
}

func failureIn(response *http.Response, r request) error {
	var failure Failure
	if err := json.NewDecoder(response.Body).Decode(&failure); err != nil || failure.Error == nil {
		return fmt.Errorf("the daemon answered %s", response.Status)
	}
	if response.Header.Get("Retry-After") != "" {
		return lostError{failure.Error}
	}
	return explainAge(failure.Error, r, response.Header)
}

func (c *Client) takeIdle() *connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.idle) == 0 {
		return nil
	}
	conn := c.idle[len(c.idle)-1]
	c.idle = c.idle[:len(c.idle)-1]
	return conn
}

func (c *Client) release(conn *connection, reusable bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if reusable && len(c.idle) < maxIdleConnections {
		c.idle = append(c.idle, conn)
	} else {
		conn.Close()
	}
}
