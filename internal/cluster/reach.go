package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"syscall"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// lookTimeout keeps a worker that has just gone silent from holding up a list.
	lookTimeout = 2 * time.Second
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
	l.update(func(s *status) { s.roster, s.workers = roster, workers })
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
	switch {
	case errors.Is(s.fault, errConnecting):
		return task.Reason{}
	case s.conn == nil || r.Remote.V.Worker != "":
		return s.whyAway(r)
	case s.awaited[r.UID] != "":
		if awaited := s.roster.Unreported(r.On); len(awaited) > 0 {
			return task.Reason{Code: task.WaitsForReports, Machine: awaited[0].Name, Count: len(awaited)}
		}
	}
	online := slices.DeleteFunc(s.roster.Workers(r.On), func(m *protocol.Member) bool { return !m.Online })
	return task.Reason{Code: task.WaitsForWorker, Pool: r.On, Count: len(online)}
}

// whyAway is empty if the task's worker can be reached.
func (s *status) whyAway(r *storage.Record) task.Reason {
	remote := &r.Remote.V
	if s.conn == nil {
		return task.Reason{Code: task.HubIsAway, Since: s.since.UTC(), Detail: s.fault.Error()}
	}
	if _, online := s.workers[remote.Worker]; online {
		return task.Reason{}
	}
	if s.roster.Revoked[remote.Worker] != "" {
		return task.Reason{Code: task.WorkerWasCutOff, Machine: remote.Machine}
	}
	why := task.Reason{Code: task.WorkerIsAway, Machine: remote.Machine}
	if m := s.roster.Member(remote.Worker); m != nil && m.LastSeen != nil {
		why.Since = *m.LastSeen
	}
	return why
}

// ask puts a request to a task's worker, which may take wait to answer. If no answer
// comes, the error is a task.Away.
func (l *Link) ask(ctx context.Context, r *storage.Record, verb string, wait time.Duration, request, answer any) error {
	s := l.settled(ctx)
	if why := s.whyAway(r); why.Code != "" {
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
		_ = l.ask(ctx, one, lookVerb, 0, uids, &reports) // the stored record stands in
		mu.Lock()
		defer mu.Unlock()
		for _, uid := range uids {
			if report, known := reports[uid]; known {
				all[uid] = report
			}
		}
	})
	return all
}

// Removed does not insist: a worker's own retention removes what this misses.
func (l *Link) Removed(records []*storage.Record) {
	ctx, cancel := context.WithTimeout(context.Background(), lookTimeout)
	defer cancel()
	askEach(records, func(one *storage.Record, uids []string) { _ = l.ask(ctx, one, removeVerb, 0, uids, nil) })
}

// Processes has a task's worker look at them, and with a grace first end those that are left.
func (l *Link) Processes(ctx context.Context, r *storage.Record, grace *task.Duration) (seen task.Processes, err error) {
	if grace != nil {
		err = l.ask(ctx, r, processesVerb, min(time.Duration(*grace), protocol.LongestAsk), processesRequest{r.UID, grace}, &seen)
		return seen, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	err = l.ask(ctx, r, processesVerb, 0, processesRequest{UID: r.UID}, &seen)
	return seen, err
}

// Signal is not kept for a worker that is away, since it could mean something else by then.
func (l *Link) Signal(ctx context.Context, r *storage.Record, sig syscall.Signal) error {
	// By name, since the numbers differ between systems.
	err := l.ask(ctx, r, signalVerb, 0, signalRequest{r.UID, task.SignalName(sig)}, nil)
	if _, away := errors.AsType[*task.Away](err); away {
		return task.Errorf(task.Conflict, "machine %s cannot be reached, so task %d may not have got the signal; a kill without a signal waits for it", r.Remote.V.Machine, r.ID)
	}
	if err != nil {
		return task.Errorf(task.AsError(err).Code, "on machine %s: %v", r.Remote.V.Machine, err)
	}
	return nil
}
