package keeper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"taskd/internal/storage/output"
)

// ErrGone means that the connection to the keeper has ended.
var ErrGone = errors.New("the keeper is gone")

// Client is the daemon's connection to one keeper.
type Client struct {
	Hello
	wire *wire
	gone chan struct{}

	claims      atomic.Int64
	environment []byte // of the last start

	mu      sync.Mutex // guards the fields below
	seq     int64
	waiting map[int64]chan message
	late    map[int64]bool // the tasks whose output is open after their end
	// askedAt is when the first request went out that needs no time and has had no answer.
	askedAt time.Time
}

func greet(ctx context.Context, conn net.Conn) (*Client, error) {
	c := &Client{wire: newWire(conn), gone: make(chan struct{}), waiting: map[int64]chan message{}, late: map[int64]bool{}}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var first message
	if err := c.wire.in.Decode(&first); err != nil || first.Hello == nil {
		c.wire.close()
		return nil, fmt.Errorf("the keeper did not answer: %w", errors.Join(err, ErrGone))
	}
	c.Hello = *first.Hello
	for i := range c.Reports {
		if c.Reports[i].Late {
			c.noteLate(&c.Reports[i])
		}
	}
	return c, nil
}

// Listen passes on the keeper's notices until the connection ends. A notice is
// handled before any answer that was sent after it.
func (c *Client) Listen(handle func(Notice)) {
	defer close(c.gone)
	defer c.wire.close()
	for {
		var m message
		if c.wire.in.Decode(&m) != nil {
			return
		}
		if m.Report != nil {
			c.noteLate(m.Report)
		}
		if m.Seq == 0 {
			handle(m.Notice)
			continue
		}
		c.mu.Lock()
		c.askedAt = time.Time{}
		if reply := c.waiting[m.Seq]; reply != nil {
			reply <- m
		} else {
			m.discard()
		}
		c.mu.Unlock()
	}
}

// Close hangs up once all requests are sent. The keeper goes on with its tasks.
func (c *Client) Close() {
	_ = c.wire.conn.SetWriteDeadline(time.Now().Add(time.Second))
	c.wire.close()
}

// AwaitExit reports whether the keeper hung up before ctx ended.
func (c *Client) AwaitExit(ctx context.Context) bool {
	select {
	case <-c.gone:
		return true
	case <-ctx.Done():
		return false
	}
}

// ask sends r at once, and returns a function that waits for the answer.
func (c *Client) ask(r request) func(context.Context) (message, error) {
	reply := make(chan message, 1)
	c.mu.Lock()
	c.seq++
	r.Seq, c.waiting[c.seq] = c.seq, reply
	if c.askedAt.IsZero() && (r.Op == opUsage || r.Op == opSnapshot) {
		c.askedAt = time.Now()
	}
	c.mu.Unlock()
	c.wire.send(r)
	return func(ctx context.Context) (message, error) {
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.waiting, r.Seq)
			if len(reply) > 0 {
				(<-reply).discard()
			}
		}()
		select {
		case m := <-reply:
			if m.Error != nil {
				return m, m.Error
			}
			return m, nil
		case <-c.gone:
			return message{}, ErrGone
		case <-ctx.Done():
			return message{}, ctx.Err()
		}
	}
}

// discard releases what an answer holds that nobody waits for any more.
func (m message) discard() { output.RemoveLink(m.Link) }

func (c *Client) call(ctx context.Context, r request) error {
	_, err := c.ask(r)(ctx)
	return err
}

// Start asks for an attempt whose claim is committed.
// Calls must not overlap.
func (c *Client) Start(key Key, start Start) {
	if start.Environment != nil && bytes.Equal(start.Environment, c.environment) {
		start.Environment, start.SameEnvironment = nil, true
	} else {
		c.environment = start.Environment
	}
	send := c.wire.sendNow
	if start.AheadUntil != 0 {
		send = c.wire.send
	}
	send(request{Op: opStart, Key: key, Start: &start})
}

// Settled says that what the hello proved is committed. The keeper then proves it
// no more, since the tasks may run under new claims, which a restore would forget.
func (c *Client) Settled() {
	if c.Awaited != nil {
		c.wire.send(request{Op: opSettled})
	}
}

// Recall has the keeper give back its claims ahead. By the time it returns nil, each
// has been reported as returned, or as the next of an exit.
func (c *Client) Recall(ctx context.Context) error { return c.call(ctx, request{Op: opRecall}) }

// Ack lets the keeper forget an attempt whose exit or return is committed.
func (c *Client) Ack(key Key) { c.wire.send(request{Op: opAck, Key: key}) }

// SetRoom tells the keeper its share of the total quota.
func (c *Client) SetRoom(room Room) { c.wire.send(request{Op: opRoom, Room: &room}) }

// Usage asks at once. The function that it returns waits for the answer.
func (c *Client) Usage() func(context.Context) (Usage, error) {
	answer := c.ask(request{Op: opUsage})
	return func(ctx context.Context) (Usage, error) {
		m, err := answer(ctx)
		return m.Usage, err
	}
}

// Retire lets the keeper exit once its last attempt is acknowledged.
func (c *Client) Retire() { c.wire.send(request{Op: opRetire}) }

// Watch asks for one Grew notice when the output is longer than beyond.
func (c *Client) Watch(key Key, beyond int64) {
	c.wire.send(request{Op: opWatch, Key: key, Beyond: beyond})
}

// Snapshot returns the present state of those attempts that the keeper holds.
func (c *Client) Snapshot(ctx context.Context, keys []Key) ([]Report, error) {
	m, err := c.ask(request{Op: opSnapshot, Keys: keys})(ctx)
	return m.Reports, err
}

// Read describes the output file with this inode, as output.Writer.LayoutFor does.
func (c *Client) Read(ctx context.Context, key Key, inode uint64, marks bool) (report Report, link string, err error) {
	m, err := c.ask(request{Op: opRead, Key: key, Inode: inode, Marks: marks})(ctx)
	if err != nil {
		return report, "", err
	}
	return m.Reports[0], m.Link, nil
}

// Kill returns when the attempt's whole tree has ended.
func (c *Client) Kill(ctx context.Context, key Key, grace time.Duration) error {
	return c.call(ctx, request{Op: opKill, Key: key, Wait: grace})
}

// Signal sends one signal to the tree.
func (c *Client) Signal(ctx context.Context, key Key, sig syscall.Signal) error {
	return c.call(ctx, request{Op: opSignal, Key: key, Signal: sig})
}

// Pause stops or continues the tree, in the order of the calls. The function
// that it returns waits until that is done, and must be called.
func (c *Client) Pause(key Key, paused bool) func(context.Context) {
	answer := c.ask(request{Op: opPause, Key: key, Paused: paused})
	return func(ctx context.Context) { _, _ = answer(ctx) }
}

// Send writes to the attempt's input.
func (c *Client) Send(ctx context.Context, key Key, data []byte, eof bool, timeout time.Duration) error {
	return c.call(ctx, request{Op: opSend, Key: key, Data: data, EOF: eof, Wait: timeout})
}
