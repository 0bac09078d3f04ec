package keeper

import (
	"context"
	"os"
	"time"
)

// A late output is one that processes still hold open after their attempt has ended.
// The keeper stays for it, holds it to the quotas and answers reads of it. It reports
// the final layout once the last of those processes has gone.

// keepReading goes on with the pipe of an attempt that is ending.
func (c *capture) keepReading(pipe *os.File) {
	k := c.keeper
	k.locked(func() {
		if c.pipes == nil {
			c.pipes = map[*os.File]bool{}
		}
		c.pipes[pipe] = true
	})
	go func() {
		_ = pipe.SetReadDeadline(time.Time{})
		drain(pipe, c.take)
		pipe.Close()
		k.locked(func() {
			delete(c.pipes, pipe)
			k.closeIfUnused(c)
		})
	}()
}

func (c *capture) hasPipes() bool {
	c.keeper.mu.Lock()
	defer c.keeper.mu.Unlock()
	return len(c.pipes) > 0
}

// keepOpen makes the output of an attempt that has ended a late one. It needs k.mu.
func (k *keeper) keepOpen(c *capture, after Key) {
	c.key, k.late[c.task] = after, c
	c.key.Late = true
	c.late.Store(true)
	k.syncer.Add(c.path)
	if k.abandoned {
		c.closePipes()
	}
	k.closeIfUnused(c)
}

// closePipes needs the keeper's mu.
func (c *capture) closePipes() {
	for pipe := range c.pipes {
		go pipe.Close() // it waits for a read under way, which may need mu
	}
}

// closeIfUnused needs k.mu.
func (k *keeper) closeIfUnused(c *capture) {
	if k.late[c.task] != c || len(c.pipes) > 0 {
		return
	}
	c.closing = make(chan struct{})
	go func() {
		defer close(c.closing)
		c.Close()
		c.Sync()
		k.locked(func() {
			c.closed = true
			k.journal.append(c.report(), k.reports)
			k.tell(c.report())
		})
	}()
}

// report needs the keeper's mu.
func (c *capture) report() Report {
	report := Report{Key: c.key, Output: c.Layout()}
	report.Facts.OutputFault = c.Fault()
	if !c.closed {
		report.Output.OpenAt = c.keeper.ID
	}
	return report
}

// resume hands a task's late output to its next attempt. It is nil if there is none that is open.
func (k *keeper) resume(id int64) *capture {
	k.mu.Lock()
	c := k.late[id]
	if c == nil || c.closing == nil && !c.discarded {
		defer k.mu.Unlock()
		if c != nil {
			delete(k.late, id)
			c.late.Store(false)
		}
		return c
	}
	key, closing := c.key, c.closing
	k.mu.Unlock()
	if closing != nil {
		<-closing
		k.forgetLate(key)
	}
	return nil
}

func (k *keeper) forgetLate(key Key) {
	k.locked(func() {
		if c := k.late[key.Task]; c != nil && c.key == key && c.closed {
			delete(k.late, key.Task)
			k.release(c)
		}
	})
}

// release takes a late output out of the usage, once. It needs k.mu.
func (k *keeper) release(c *capture) {
	if !c.discarded {
		c.discarded = true
		k.usage.add(Usage{Held: -c.Stored()})
	}
}

func (k *keeper) findLate(id int64) *capture {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.late[id]
}

// serveLate answers a request for a late output.
func (k *keeper) serveLate(r request, reply *message) error {
	c := k.findLate(r.Task)
	if c == nil {
		return errUnknownAttempt
	}
	if r.Op == opDiscard {
		c.Discard()
		k.locked(func() { k.release(c) })
		return nil
	}
	report := k.flushLate(c)
	openAt := report.Output.OpenAt
	report.Output, reply.Link = c.LayoutFor(r.Inode)
	report.Output.OpenAt = openAt
	if !r.Marks {
		report.Output.Marks = nil
	}
	reply.Reports = []Report{report}
	return nil
}

func (k *keeper) flushLate(c *capture) Report {
	c.Flush()
	c.Restore()
	k.mu.Lock()
	defer k.mu.Unlock()
	return c.report()
}

// LateKey names a task's late output in a request, whichever attempt it came from.
func LateKey(id int64) Key { return Key{Task: id, Late: true} }

// Closed reports whether this is the last word on a late output.
func (r Report) Closed() bool { return r.Late && r.Output.OpenAt == "" }

// Discard has the keeper remove a late output. Its processes live on, and what they write goes nowhere.
func (c *Client) Discard(ctx context.Context, id int64) {
	_ = c.call(ctx, request{Op: opDiscard, Key: LateKey(id)}) // once it is sent, it is done in time
}

// LateOutputs counts the outputs for which the keeper stays.
func (c *Client) LateOutputs() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.late)
}

func (c *Client) noteLate(report *Report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if report.Closed() {
		delete(c.late, report.Task)
	} else if report.Output.OpenAt != "" {
		c.late[report.Task] = true
	}
}
