package lifecycle

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// A start gets no commit of its own unless its task lasts this long. The
	// keeper's journal holds it meanwhile.
	startDelay = 50 * time.Millisecond

	firstRetryDelay = time.Second
	lastRetryDelay  = 5 * time.Minute
)

// receive hands a keeper's report to the loop.
func (e *Engine) receive(keeperID string, report keeper.Report) {
	e.mu.Lock()
	defer e.mu.Unlock()
	first := e.inbox.reports == nil
	if first {
		e.inbox.reports = map[heldBy]keeper.Report{}
	}
	// A start that was asked for may arrive behind its exit.
	if held := (heldBy{keeperID, report.Key}); e.inbox.reports[held].Exit == nil {
		e.inbox.reports[held] = report
	}
	if report.Exit != nil {
		crashpoint.Reach("daemon-heard-exit")
		e.loop.wake.raise()
	} else if first {
		crashpoint.Reach("daemon-heard-start")
		e.loop.startsDue.Reset(startDelay)
	}
}

// applyNews takes in the reports first, since a settlement is a keeper's last
// word on all that it has not reported.
func (s *step) applyNews() error {
	reports := s.engine.loop.reports
	for _, held := range slices.SortedFunc(maps.Keys(reports), func(a, b heldBy) int { return cmp.Compare(a.Task, b.Task) }) {
		r, err := s.Get(held.Task)
		if err == nil && r.Keeper == held.keeperID && keyOf(&r) == held.Key {
			err = s.applyReport(&r, reports[held])
		}
		if err != nil && !task.NotFound.Is(err) {
			return err
		}
		s.acknowledge(held.keeperID, reports[held])
	}
	for _, settlement := range s.engine.loop.settlements {
		if err := settlement(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) acknowledge(keeperID string, report keeper.Report) {
	if report.Exit == nil {
		return
	}
	s.then(func() {
		crashpoint.Reach("daemon-recorded-exit")
		if client := s.engine.client(keeperID); client != nil {
			client.Ack(report.Key)
		}
	})
}

// applyReport records what the keeper said of the claimed attempt.
func (s *step) applyReport(r *storage.Record, report keeper.Report) error {
	if report.Declined() {
		return s.takeBack(r, report.Exit.Reason)
	}
	var reason task.Reason
	if report.Exit != nil && report.Exit.Reason != "" {
		reason = task.Reason{Code: task.KeeperSaid, Detail: report.Exit.Reason}
	}
	return s.record(r, report, reason)
}

// record stores a start, or an exit with the reason for it.
func (s *step) record(r *storage.Record, report keeper.Report, reason task.Reason) error {
	if report.Exit == nil && (report.Tree == nil || r.Process != "") {
		return nil
	}
	outputStart := r.Output.V.Bytes
	overlay(r, report)
	mayRetry := r.Attempt <= r.Retries
	exit := report.Exit
	if exit == nil {
		r.Process = encodeTree(report.Tree)
		if !mayRetry {
			s.releaseEnvironment(r) // now, in case no daemon is there when it ends
		}
		return s.save(r)
	}
	if r.Retries > 0 {
		r.Attempts.V = append(r.Attempts.V, task.Attempt{
			Number: r.Attempt, State: exit.State, ExitCode: exit.Code, Signal: task.OrNil(exit.Signal),
			StartedAt: timeOrNil(report.StartedAt), EndedAt: timeOf(exit.At), OutputStart: outputStart, OutputEnd: report.Output.Bytes,
		})
	}
	if mayRetry && (exit.State == task.Failed || exit.State == task.TimedOut) {
		r.Keeper, r.Process, r.Slot, r.Pid = "", "", "", 0
		r.Due = s.dueIn(retryDelay(r.Attempt) - time.Duration(max(s.now-exit.At, 0)))
		return s.move(r, task.Queued, task.Reason{})
	}
	r.ExitCode, r.Signal = exit.Code, exit.Signal
	return s.end(r, exit.State, reason, exit.At)
}

// overlay copies what a keeper knows better than the database.
func overlay(r *storage.Record, report keeper.Report) {
	r.Output.V, r.Facts.V, r.StartedAt = report.Output, r.Facts.V.Then(report.Facts), cmp.Or(r.StartedAt, report.StartedAt)
	if report.Tree != nil {
		r.Pid = report.Tree.Pid
	}
}

// retryDelay doubles with each failed attempt.
func retryDelay(failed int) time.Duration {
	return min(firstRetryDelay<<min(failed-1, 16), lastRetryDelay)
}

func encodeTree(tree *proc.Tree) string {
	text, _ := json.Marshal(tree) // it holds nothing that JSON lacks
	return string(text)
}

// treeOf returns nil until a start is recorded.
func treeOf(r *storage.Record) (tree *proc.Tree) {
	_ = json.Unmarshal([]byte(r.Process), &tree)
	return tree
}
