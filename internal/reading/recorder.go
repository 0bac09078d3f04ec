package reading

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// gatherEnds lets the tasks that end together share one look at the events.
	gatherEnds = 50 * time.Millisecond
	// resumedEvents are read again by a new daemon: of the tasks that ended while
	// there was none, or just before the last one stopped.
	resumedEvents = 256
	// A caller has at most so many outcomes made before its answer, and no others than of short outputs.
	mostAwaited, awaitedBytes = 8, 4 << 20
)

// Ledger is where a Recorder hears of tasks, and keeps their outcomes.
type Ledger interface {
	Events(ctx context.Context, after int64, limit time.Duration) ([]task.Event, error)
	KeepOutcome(storage.Outcome) error
}

// A Recorder keeps the outcome of each task that builds or tests, whether or not anyone
// reads it. It fails silently, but for the log: an answer can do without history.
type Recorder struct {
	rd     *Reader
	ledger Ledger
	log    *slog.Logger
	trees  trees
	seen   atomic.Int64 // the last event that has been acted on

	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu     sync.Mutex // guards making, and is held to start a worker
	making map[int64]*making
}

// making is an outcome on its way. Once done is closed it is there, or nil if the task has none.
type making struct {
	done chan struct{}
	storage.Outcome
}

// StartRecorder has the reader keep outcomes, and compare with them, until Close.
func (rd *Reader) StartRecorder(ledger Ledger, log *slog.Logger) {
	rec := &Recorder{rd: rd, ledger: ledger, log: log, making: map[int64]*making{}}
	rec.ctx, rec.stop = context.WithCancel(context.Background())
	last, _ := rd.Store.LastEvent()
	rec.seen.Store(max(last-resumedEvents, 0))
	rd.Recorder = rec
	rec.workers.Go(rec.follow)
}

// Close returns once nothing more is read or written.
func (rec *Recorder) Close() {
	rec.mu.Lock()
	rec.stop()
	rec.mu.Unlock()
	rec.workers.Wait()
}

func (rec *Recorder) follow() {
	for {
		_, _ = rec.ledger.Events(rec.ctx, rec.seen.Load(), task.Forever) // ended meets its error again
		select {
		case <-time.After(gatherEnds):
		case <-rec.ctx.Done():
			return
		}
		for more := true; more && rec.ctx.Err() == nil; {
			records, last, err := rec.ended()
			if err != nil { // these go without outcomes until they are read
				last, _ = rec.rd.Store.LastEvent()
			}
			for i := range records {
				if p, concerned := planOf(&records[i]); concerned {
					rec.outcome(rec.ctx, p)
				}
			}
			more = rec.seen.Swap(last)+storage.ChunkSize <= last
			if task.Damaged.Is(err) {
				return
			}
		}
	}
}

// ended returns the next tasks that have ended unseen, oldest first, and the last event that it read.
func (rec *Recorder) ended() (records []storage.Record, last int64, err error) {
	ids, last, err := rec.rd.Store.RanAfter(rec.seen.Load())
	if err == nil {
		records, err = rec.rd.Store.Records(ids)
	}
	slices.Reverse(records)
	return records, last, err
}

// outcome returns a finished task's outcome, which is nil if it has none. It is made
// only once, and also for a caller that has left.
func (rec *Recorder) outcome(ctx context.Context, p plan) storage.Outcome {
	rec.mu.Lock()
	m := rec.making[p.ID]
	if m == nil && rec.ctx.Err() == nil {
		m = &making{done: make(chan struct{})}
		rec.making[p.ID] = m
		rec.workers.Go(func() {
			var err error
			if m.Outcome, err = rec.findOrMake(rec.ctx, p); err != nil && rec.ctx.Err() == nil {
				rec.log.Warn("no outcome is kept", "task", p.ID, "error", err)
			}
			rec.mu.Lock()
			delete(rec.making, p.ID)
			rec.mu.Unlock()
			close(m.done)
		})
	}
	rec.mu.Unlock()
	if m == nil {
		return storage.Outcome{}
	}
	select {
	case <-m.done:
		return m.Outcome
	case <-ctx.Done():
		return storage.Outcome{}
	}
}

// catchUp makes the outcomes of the runs that ended just before one in its scope.
func (rec *Recorder) catchUp(ctx context.Context, id int64, scope storage.Scope) {
	records, _, _ := rec.ended()
	records = slices.DeleteFunc(records, func(r storage.Record) bool { return r.ID >= id })
	for i := max(len(records)-mostAwaited, 0); i < len(records); i++ {
		if p, concerned := planOf(&records[i]); concerned && p.locate().scope == scope {
			rec.outcome(ctx, p)
		}
	}
}

// BeforeTelling makes the outcomes of tasks whose end a caller is about to learn. That
// caller may edit a file at once, and nothing would then show which files had run.
func (rec *Recorder) BeforeTelling(ctx context.Context, ids ...int64) {
	for i := 0; i < len(ids) && len(ids) <= mostAwaited; i++ {
		r, err := rec.rd.Store.Get(ids[i])
		if err != nil || !r.State.Final() || r.State == task.Imported || r.Elsewhere() || r.Output.V.Bytes > awaitedBytes {
			continue
		}
		if p, concerned := planOf(&r); concerned && p.line.Builds() {
			rec.outcome(ctx, p)
		}
	}
}
