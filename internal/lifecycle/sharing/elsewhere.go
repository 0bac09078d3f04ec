package sharing

import (
	"context"
	"slices"
	"syscall"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// A pause returns when the workers have followed it, or after this time. They still do.
	pauseTimeout  = 5 * time.Second
	pauseInterval = 5 * time.Millisecond
)

// lookAtWorkers returns the tasks that are at a worker, and what those that answer say of them.
func (sh *Sharing) lookAtWorkers(ctx context.Context, records []storage.Record) (away []*storage.Record, reports map[string]task.Report) {
	for i := range records {
		if r := &records[i]; r.Phase == task.AtWorker || r.Elsewhere() && r.Facts.V.OutputOpen {
			away = append(away, r)
		}
	}
	if away == nil || sh.peers() == nil {
		return nil, nil
	}
	return away, sh.peers().Look(ctx, away)
}

// Overlay adds to records what their workers know.
func (sh *Sharing) Overlay(ctx context.Context, records []storage.Record) {
	away, reports := sh.lookAtWorkers(ctx, records)
	for _, r := range away {
		if report, known := reports[r.UID]; known && report.Attempt >= r.Attempt {
			if r.TakeProgress(&report); report.Reason.Code == task.FilesOnTheWay {
				r.Reason.V = report.Reason
			}
			if r.State.Final() && !report.Facts.OutputOpen {
				sh.closeAtWorker(r.ID, &report)
			}
		}
	}
}

// OverlayPlaces asks the hub how many tasks are ahead of each offer.
func (sh *Sharing) OverlayPlaces(ctx context.Context, records []storage.Record) {
	var uids []string
	for i := range records {
		if r := &records[i]; r.Phase == task.Offered && r.State == task.Queued {
			uids = append(uids, r.UID)
		}
	}
	if uids == nil || sh.peers() == nil {
		return
	}
	places := sh.peers().Ahead(ctx, uids)
	for i := range records {
		if ahead, known := places[records[i].UID]; known {
			records[i].Reason.V = task.Reason{Code: task.WaitsForWorker, Ahead: &ahead}
		}
	}
}

// Reoffer has an offered task withdrawn and offered anew, so that the hub learns of its priority.
func Reoffer(s *ledger.Step, r *storage.Record) error {
	r.Remote.V.Moved = true
	return s.Save(r)
}

// AwaitOffers gives the hub a moment to get the offers of tasks that were moved.
func (sh *Sharing) AwaitOffers(ids []int64) {
	isPending := func(r storage.Record) bool {
		return r.Phase == task.Offered && (r.Remote.V.Moved || !r.Remote.V.Stored)
	}
	for began := time.Now(); len(ids) > 0 && time.Since(began) < pauseTimeout && sh.follower.Load() != nil; {
		n := min(len(ids), storage.ChunkSize)
		if records, _ := sh.Store.Records(ids[:n]); slices.ContainsFunc(records, isPending) {
			time.Sleep(pauseInterval)
		} else {
			ids = ids[n:]
		}
	}
}

// closeAtWorker records the last word on an output that stayed open after its task's end.
func (sh *Sharing) closeAtWorker(id int64, report *task.Report) {
	_ = sh.Ledger.DoAside(func(s *ledger.Step) error { // after a failure, the worker is asked again
		r, err := s.Get(id)
		if err != nil {
			return err
		}
		r.TakeProgress(report)
		return s.Save(&r)
	})
}

// AwaitPauses waits until this machine and the workers that answer agree on which of the tasks are paused.
func (sh *Sharing) AwaitPauses(ctx context.Context, ids []int64) {
	if sh.peers() == nil || !sh.peers().Joined() {
		return
	}
	ids, _ = sh.Store.RunningElsewhere(ids) // after a failure, the workers still follow
	ctx, cancel := context.WithTimeout(ctx, pauseTimeout)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(pauseInterval) {
		records, _ := sh.Store.Records(ids)
		away, reports := sh.lookAtWorkers(ctx, records)
		ids = nil
		for _, r := range away {
			report, known := reports[r.UID]
			if known && !report.State.Final() && (report.State == task.Paused) != (r.State == task.Paused) {
				ids = append(ids, r.ID)
			}
		}
		if ids == nil {
			return
		}
	}
}

// HeldUp says why an unfinished task for another machine does not go on, if it does not.
func (sh *Sharing) HeldUp(r *storage.Record) task.Reason {
	if sh.peers() == nil {
		return task.Reason{}
	}
	return sh.peers().Explain(r)
}

// OutOfReach reports whether a kill has to wait for a machine that is away.
func (sh *Sharing) OutOfReach(r *storage.Record) bool { return exchange.OutOfReach(sh.HeldUp(r)) }

// Recall comes before the kill of these tasks, and resume after it is stored. None that it withdraws starts meanwhile.
func (sh *Sharing) Recall(ids []int64) (resume func()) {
	if sh.peers() == nil {
		return func() {}
	}
	return sh.peers().Recall(ids)
}

// AskToKill stores the wish. Whether the task is withdrawn or killed is decided at the hub.
func AskToKill(s *ledger.Step, r *storage.Record, grace time.Duration) error {
	r.Remote.V.KillGrace = new(task.Duration(grace))
	return s.Save(r)
}

// Inspect leaves the task as it is stored if its worker does not answer.
func (sh *Sharing) Inspect(ctx context.Context, r *storage.Record, t *task.Task) {
	if r.Remote.V.Worker == "" || sh.peers() == nil {
		return
	}
	if seen, err := sh.peers().Processes(ctx, r, nil); err == nil {
		t.Activity, t.LeftBehind = seen.Activity, seen.LeftBehind
	}
}

// KillLeftBehind ends what finished tasks have left behind on other machines.
func (sh *Sharing) KillLeftBehind(ctx context.Context, ids []int64, grace time.Duration) error {
	if sh.peers() == nil || !sh.peers().Joined() {
		return nil
	}
	return sh.Store.Each(ids, func(r *storage.Record) error {
		if left := r.Facts.V.LeftBehind; !r.Elsewhere() || !r.State.Final() || left == nil || left.Killed {
			return nil
		}
		seen, err := sh.peers().Processes(ctx, r, new(task.Duration(grace)))
		if err != nil {
			return task.Errorf(task.Conflict, "what task %d left behind on machine %s was not ended: %v", r.ID, r.Remote.V.Machine, err)
		}
		return sh.Ledger.Do(func(s *ledger.Step) error {
			now, err := s.Get(r.ID)
			if err != nil {
				return err
			}
			now.Facts.V.LeftBehind = seen.LeftBehind
			return s.Save(&now)
		})
	})
}

// RefuseOffered fails for a task whose kill has not yet reached it.
func (sh *Sharing) RefuseOffered(r *storage.Record) error {
	if !r.Offered() {
		return nil
	}
	return task.Errorf(task.Conflict, "task %d is still %s: %s; remove it once it has ended", r.ID, r.State, sh.Describe(sh.HeldUp(r)))
}

// TellRemoved passes a removal on to the workers that hold the output.
func (sh *Sharing) TellRemoved(records []storage.Record) {
	if sh.peers() != nil && slices.ContainsFunc(records, func(r storage.Record) bool { return r.Remote.V.Runs(r.UID) != nil }) {
		sh.peers().Removed()
	}
}

// Signal has a task's worker send one signal to its tree.
func (sh *Sharing) Signal(ctx context.Context, r *storage.Record, sig syscall.Signal) error {
	return sh.peers().Signal(ctx, r, sig)
}
