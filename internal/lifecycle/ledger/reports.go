package ledger

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/plan"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// applyNews takes in the reports first, since a settlement is a keeper's last
// word on all that it has not reported.
func (s *Step) applyNews() error {
	if err := s.applyReports(s.ledger.loop.reports); err != nil {
		return err
	}
	for _, settlement := range s.ledger.loop.settlements {
		if err := settlement(s); err != nil {
			return err
		}
	}
	return s.finishRecall()
}

// applyReports goes by the order of the claims, so an exit comes before what took its place.
func (s *Step) applyReports(reports map[heldBy]keeper.Report) error {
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

func (s *Step) applyHeld(held heldBy, report keeper.Report, slots map[heldBy]string) error {
	slot, tookPlace := slots[held]
	delete(slots, held)
	r, isHeld, err := s.held(held)
	switch {
	case !isHeld:
		return err
	case report.Returned:
		return s.unclaim(&r)
	case tookPlace || r.Phase == task.ClaimedAhead:
		r.Slot = slot
		err = s.startAhead(&r, report)
	}
	if report.Next != nil {
		slots[heldBy{held.keeperID, *report.Next}] = r.Slot
	}
	return cmp.Or(err, s.applyReport(&r, report))
}

func (s *Step) acknowledge(keeperID string, report keeper.Report) {
	if report.Exit == nil && !report.Returned && !report.Closed() {
		return
	}
	s.Then(func() {
		crashpoint.Reach("daemon-recorded-exit")
		if client := s.ledger.keepers.Connected(keeperID); client != nil {
			client.Ack(report.Key)
		}
	})
}

// applyReport records what the keeper said of the claimed attempt.
func (s *Step) applyReport(r *storage.Record, report keeper.Report) error {
	var reason task.Reason
	switch {
	case report.Declined():
		return s.takeBack(r, report.Exit.Reason)
	case report.Exit == nil:
	case report.Exit.Reason != "":
		reason = task.Reason{Code: task.KeeperSaid, Detail: report.Exit.Reason}
	case r.Keeper == s.ledger.loop.current.id:
		s.ledger.loop.planner.NoteEnd(r.Group, report.StartedAt, report.Exit.At)
	}
	return s.record(r, report, reason)
}

// record stores a start, or an exit with the reason for it.
func (s *Step) record(r *storage.Record, report keeper.Report, reason task.Reason) error {
	if report.Exit == nil && (report.Tree == nil || r.Process != "") {
		return nil
	}
	outputStart := r.Output.V.Bytes
	Overlay(r, report)
	mayRetry := r.Attempt <= r.Retries
	exit := report.Exit
	if exit == nil {
		r.Process = encodeTree(report.Tree)
		if !mayRetry {
			s.ReleaseEnvironment(r) // now, in case no daemon is there when it ends
		}
		return s.Save(r)
	}
	if r.Retries > 0 {
		r.Attempts.V = append(r.Attempts.V, task.Attempt{
			Number: r.Attempt, State: exit.State, ExitCode: exit.Code, Signal: task.OrNil(exit.Signal),
			StartedAt: storage.TimeOrNil(report.StartedAt), EndedAt: storage.TimeOf(exit.At), OutputStart: outputStart, OutputEnd: report.Output.Bytes,
		})
	}
	if mayRetry && (exit.State == task.Failed || exit.State == task.TimedOut) {
		r.Keeper, r.Process, r.Slot, r.Pid = "", "", "", 0
		r.Due = s.dueIn(plan.RetryDelay(r.Attempt) - time.Duration(max(s.Now-exit.At, 0)))
		return s.Move(r, task.Waiting, task.Queued, task.Reason{})
	}
	r.ExitCode, r.Signal = exit.Code, exit.Signal
	return s.End(r, exit.State, reason, exit.At)
}

// Overlay copies what a keeper knows better than the database.
func Overlay(r *storage.Record, report keeper.Report) {
	r.Facts.V, r.StartedAt = r.Facts.V.Then(report.Facts), cmp.Or(r.StartedAt, report.StartedAt)
	setOutput(r, report.Output)
	if report.Tree != nil {
		r.Pid = report.Tree.Pid
	}
}

func encodeTree(tree *proc.Tree) string {
	text, _ := json.Marshal(tree) // it holds nothing that JSON lacks
	return string(text)
}

// TreeOf returns nil until a start is recorded.
func TreeOf(r *storage.Record) (tree *proc.Tree) {
	_ = json.Unmarshal([]byte(r.Process), &tree)
	return tree
}
