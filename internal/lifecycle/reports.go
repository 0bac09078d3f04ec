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
	startDelay  = 50 * time.Millisecond
	gatherDelay = time.Millisecond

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
	switch {
	case report.Next != nil:
		// Its place is filled, so the reports behind it may share its commit.
		if !e.inbox.gathering {
			e.inbox.gathering = true
			e.loop.startsDue.Reset(gatherDelay)
		}
	case report.Exit != nil:
		crashpoint.Reach("daemon-heard-exit")
		e.loop.wake.raise()
	case report.Returned || report.Late:
		e.loop.wake.raise()
	case first:
		crashpoint.Reach("daemon-heard-start")
		e.loop.startsDue.Reset(startDelay)
	}
}

// takeReports moves the reports that have come in during a step to the loop, and returns them.
func (e *Engine) takeReports() map[heldBy]keeper.Report {
	e.mu.Lock()
	defer e.mu.Unlock()
	reports := e.inbox.reports
	e.inbox.reports, e.inbox.gathering = nil, false
	maps.Copy(e.loop.reports, reports)
	return reports
}

// applyNews takes in the reports first, since a settlement is a keeper's last
// word on all that it has not reported.
func (s *step) applyNews() error {
	if err := s.applyReports(s.engine.loop.reports); err != nil {
		return err
	}
	for _, settlement := range s.engine.loop.settlements {
		if err := settlement(s); err != nil {
			return err
		}
	}
	return nil
}

// applyReports goes by the order of the claims, so an exit comes before what took its place.
func (s *step) applyReports(reports map[heldBy]keeper.Report) error {
	var late []heldBy
	slots := map[heldBy]string{} // of the claims ahead that have started
	byClaim := func(a, b heldBy) int { return cmp.Or(cmp.Compare(a.Claim, b.Claim), cmp.Compare(a.Task, b.Task)) }
	for _, held := range slices.SortedFunc(maps.Keys(reports), byClaim) {
		if held.Late {
			late = append(late, held)
			continue
		}
		if err := s.applyHeld(held, reports[held], slots); err != nil {
			return err
		}
		s.acknowledge(held.keeperID, reports[held])
	}
	for _, held := range slices.SortedFunc(maps.Keys(slots), byClaim) {
		if err := s.applyHeld(held, keeper.Report{Key: held.Key}, slots); err != nil {
			return err
		}
	}
	for _, held := range late { // after the exits that left them open
		if err := s.applyLate(held.keeperID, reports[held]); err != nil {
			return err
		}
		s.acknowledge(held.keeperID, reports[held])
	}
	return nil
}

func (s *step) applyHeld(held heldBy, report keeper.Report, slots map[heldBy]string) error {
	slot, tookPlace := slots[held]
	delete(slots, held)
	r, err := s.Get(held.Task)
	switch {
	case err != nil && !task.NotFound.Is(err):
		return err
	case r.Keeper != held.keeperID || keyOf(&r) != held.Key:
		return nil
	case report.Returned:
		return s.unclaim(&r)
	case tookPlace || r.ClaimedAhead():
		r.Slot = slot
		err = s.startAhead(&r, report)
	}
	if report.Next != nil {
		slots[heldBy{held.keeperID, *report.Next}] = r.Slot
	}
	return cmp.Or(err, s.applyReport(&r, report))
}

// startAhead records that a claim ahead has started. If it has ended too, one write does for both.
func (s *step) startAhead(r *storage.Record, report keeper.Report) error {
	if !r.ClaimedAhead() {
		return s.save(r)
	}
	promote(r)
	if report.Exit == nil || report.Declined() || r.Retries > 0 {
		return s.save(r)
	}
	return s.AddEvent(r.ID, task.Running)
}

func (s *step) acknowledge(keeperID string, report keeper.Report) {
	if report.Exit == nil && !report.Returned && !report.Closed() {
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
	var reason task.Reason
	switch {
	case report.Declined():
		return s.takeBack(r, report.Exit.Reason)
	case report.Exit == nil:
	case report.Exit.Reason != "":
		reason = task.Reason{Code: task.KeeperSaid, Detail: report.Exit.Reason}
	case r.Keeper == s.engine.loop.current.id:
		s.engine.loop.ahead.noteEnd(r.Group, report)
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
	r.Facts.V, r.StartedAt = r.Facts.V.Then(report.Facts), cmp.Or(r.StartedAt, report.StartedAt)
	setOutput(r, report.Output)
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
