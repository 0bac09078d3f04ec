package exchange

import (
	"time"

	"taskd/internal/cluster/protocol"
)

// A worker keeps failing a batch after so many failures in a row: before any of its tasks has passed there, and after.
const (
	failuresAtFirst = 3
	failuresLater   = 8
)

// An owner has this long to withdraw a batch once it has the failures that stop it.
const stopTimeout = 10 * time.Second

type batchKey struct {
	owner string
	batch int64
}

// batchRecord is how a batch has gone on each worker. It lasts while the stream has a task of it.
type batchRecord struct {
	entries int
	workers map[string]*form

	maxFails, failures int
	unheard            int // failures that the owner has yet to commit
	heardAt            time.Time
}

// isStopped holds a batch back that has reached its max_fails, also while its owner sleeps. Only
// the owner can skip its tasks, and if that does not follow, it counts differently and they go on.
func (b *batchRecord) isStopped(now time.Time) bool {
	if b == nil || b.maxFails == 0 || b.failures < b.maxFails {
		return false
	}
	if b.unheard == 0 && now.Sub(b.heardAt) >= stopTimeout {
		b.failures = 0
	}
	return b.failures > 0
}

// noteFailures takes each message of one of the batch's tasks.
func (b *batchRecord) noteFailures(e *entry, m *protocol.Message, now time.Time) {
	switch {
	case b == nil:
	case m.Kind == protocol.Offer && m.Route != nil:
		// An owner that offers more of a batch which it knows to have stopped is retrying it.
		if b.maxFails = m.Route.MaxFails; b.failures >= b.maxFails && b.unheard == 0 {
			b.failures = 0
		}
	case m.Kind == protocol.End && m.Passed != nil && !*m.Passed && !m.Again && !e.failed:
		e.failed, b.failures, b.unheard = true, b.failures+1, b.unheard+1
	case m.Kind == protocol.Done && e.failed:
		e.failed, b.unheard, b.heardAt = false, b.unheard-1, now
	}
}

// form is how it has gone on one.
type form struct {
	passed   bool
	failures int // since its last pass
	running  int
}

func (b *batchRecord) of(worker string) *form {
	if b.workers[worker] == nil {
		b.workers[worker] = &form{}
	}
	return b.workers[worker]
}

// noteRun takes a claim or an end, given whether the task ran there before it.
func (b *batchRecord) noteRun(worker string, ran, runs bool, passed *bool) {
	if b == nil {
		return
	}
	f := b.of(worker)
	if runs && !ran {
		f.running++
	} else if ran && !runs {
		f.running--
	}
	if passed != nil && *passed {
		f.passed, f.failures = true, 0
	} else if passed != nil {
		f.failures++
	}
}

func (b *batchRecord) keepsFailingOn(worker string) bool {
	if b == nil || b.workers[worker] == nil {
		return false
	}
	f := b.workers[worker]
	return f.failures >= failuresLater || !f.passed && f.failures >= failuresAtFirst
}

// goesWellOn counts a worker whose first tasks still run, since a bad one fails many in that time.
func (b *batchRecord) goesWellOn(worker string) bool {
	f := b.workers[worker]
	return f != nil && (f.passed && f.failures < failuresAtFirst || f.running > 0 && f.failures == 0)
}
