package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"syscall"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// lookTimeout keeps a worker that has just gone silent from holding up a list.
	lookTimeout  = 2 * time.Second
	lookInterval = 2 * time.Millisecond
	// answerTimeout is what a worker has for an answer, beyond the wait that was asked for.
	answerTimeout = 2 * time.Minute
)

// reach ends the requests to a worker when its connection does.
type reach struct {
	connection uint64
	ctx        context.Context
	end        context.CancelFunc
}

func (l *Link) adoptRoster(c *connection, roster protocol.Roster) {
	before, workers := l.now().workers, map[string]reach{}
	for _, m := range roster.Members {
		if !m.Online || m.Role != task.Worker {
			continue
		}
		r := before[m.ID]
		if r.connection != m.Connection {
			r.connection = m.Connection
			r.ctx, r.end = context.WithCancel(c.ctx)
		}
		workers[m.ID] = r
	}
	l.update(func(s *status) { s.Roster, s.workers = roster, workers })
	for id, r := range before {
		if workers[id].connection != r.connection {
			r.end()
		}
	}
	l.Engine.Sharing.WakeRemote()
}

// Explain says why an unfinished task for another machine is held up, if it is.
func (l *Link) Explain(r *storage.Record) task.Reason {
	s := l.now()
	if errors.Is(s.Fault, errConnecting) {
		return task.Reason{}
	}
	why := s.Explain(new(r.AsOwned()))
	if transfers := l.transfers.Load(); transfers != nil && !exchange.OutOfReach(why) {
		return cmp.Or(transfers.Explain(r.UID), why)
	}
	return why
}

// toOwnClock is for a report that has only just been sent.
func toOwnClock(report *task.Report) {
	if report.SentAt != 0 {
		report.Shift(time.Since(time.Unix(0, report.SentAt)))
	}
}

// ask puts a request to a task's worker, which may take wait to answer. If no answer
// comes, the error is a task.Away.
func (l *Link) ask(ctx context.Context, r *storage.Record, verb string, wait time.Duration, request, answer any) error {
	s := l.settled(ctx)
	if why := s.Away(new(r.AsOwned())); why.Code != "" {
		return &task.Away{Why: why}
	}
	asking, cancel := context.WithTimeout(ctx, wait+answerTimeout)
	defer cancel()
	defer context.AfterFunc(s.workers[r.Remote.V.Worker].ctx, cancel)()
	err := s.conn.request(asking, protocol.ToWorker(r.Remote.V.Worker, s.conn.id, verb), request, answer)
	switch {
	case !isNoAnswer(err):
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return &task.Away{Why: task.Reason{Code: task.WorkerIsAway, Machine: r.Remote.V.Machine, Since: time.Now().UTC()}}
}

// askEach puts one request to each worker, about its share of the tasks.
func askEach(records []*storage.Record, ask func(one *storage.Record, uids []string)) {
	byWorker := map[string][]*storage.Record{}
	for _, r := range records {
		byWorker[r.Remote.V.Worker] = append(byWorker[r.Remote.V.Worker], r)
	}
	var asking sync.WaitGroup
	defer asking.Wait()
	for _, share := range byWorker {
		var uids []string
		for _, r := range share {
			uids = append(uids, r.UID)
		}
		asking.Go(func() { ask(share[0], uids) })
	}
}

// Look asks the workers that can be reached about their tasks.
func (l *Link) Look(ctx context.Context, records []*storage.Record) map[string]task.Report {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	var mu sync.Mutex
	all := map[string]task.Report{}
	askEach(records, func(one *storage.Record, uids []string) {
		var reports map[string]task.Report
		_ = l.ask(ctx, one, protocol.LookVerb, 0, uids, &reports) // the stored record stands in
		mu.Lock()
		defer mu.Unlock()
		for _, uid := range uids {
			if report, known := reports[uid]; known {
				toOwnClock(&report)
				all[uid] = report
			}
		}
	})
	return all
}

// Ahead asks the hub how many tasks start before each of these offers.
func (l *Link) Ahead(ctx context.Context, uids []string) (ahead map[string]int) {
	if c := l.now().conn; c != nil {
		ctx, cancel := context.WithTimeout(ctx, lookTimeout)
		defer cancel()
		_ = c.request(ctx, protocol.ToHub(c.id, protocol.AheadVerb), uids, &ahead) // then the tasks do not say
	}
	return ahead
}

// Removed has the session pass the removal on, and gives the workers that are online a moment to follow it.
func (l *Link) Removed() {
	l.removed.Store(true)
	l.raise()
	for began := time.Now(); time.Since(began) < lookTimeout; time.Sleep(lookInterval) {
		workers, err := l.store.RemovalWorkers()
		online := l.now().workers
		if err != nil || !slices.ContainsFunc(workers, func(id string) bool { return online[id].ctx != nil }) {
			return
		}
	}
}

// Processes has a task's worker look at them, and with a grace first end those that are left.
func (l *Link) Processes(ctx context.Context, r *storage.Record, grace *task.Duration) (seen task.Processes, err error) {
	if grace != nil {
		err = l.ask(ctx, r, protocol.ProcessesVerb, min(time.Duration(*grace), protocol.LongestAsk), protocol.Processes{UID: r.UID, Grace: grace}, &seen)
		return seen, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	err = l.ask(ctx, r, protocol.ProcessesVerb, 0, protocol.Processes{UID: r.UID}, &seen)
	return seen, err
}

// Signal is not kept for a worker that is away, since it could mean something else by then.
func (l *Link) Signal(ctx context.Context, r *storage.Record, sig syscall.Signal) error {
	err := l.ask(ctx, r, protocol.SignalVerb, 0, protocol.Signal{UID: r.UID, Name: task.SignalName(sig)}, nil)
	if _, away := errors.AsType[*task.Away](err); away {
		return task.Errorf(task.Conflict, "machine %s cannot be reached, so task %d may not have got the signal; a kill without a signal waits for it", r.Remote.V.Machine, r.ID)
	}
	if err != nil {
		return task.Errorf(task.AsError(err).Code, "on machine %s: %v", r.Remote.V.Machine, err)
	}
	return nil
}
