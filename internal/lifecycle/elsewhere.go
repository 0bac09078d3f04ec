package lifecycle

import (
	"context"
	"time"

	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// A pause returns when the workers have followed it, or after this time. They still do.
	pauseTimeout  = 5 * time.Second
	pauseInterval = 5 * time.Millisecond
)

// atWorker reports whether another machine has claimed the task and not yet ended it.
func atWorker(r *storage.Record) bool { return r.Offered() && r.Remote.V.Worker != "" }

// lookAtWorkers returns the tasks that are at a worker, and what those that answer say of them.
func (e *Engine) lookAtWorkers(ctx context.Context, records []storage.Record) (away []*storage.Record, reports map[string]task.Report) {
	for i := range records {
		if r := &records[i]; atWorker(r) || r.Elsewhere() && r.Facts.V.OutputOpen {
			away = append(away, r)
		}
	}
	if away == nil || e.peers() == nil {
		return nil, nil
	}
	return away, e.peers().Look(ctx, away)
}

func (e *Engine) overlayWorkers(ctx context.Context, records []storage.Record) {
	away, reports := e.lookAtWorkers(ctx, records)
	for _, r := range away {
		if report, known := reports[r.UID]; known && report.Attempt >= r.Attempt {
			r.TakeProgress(&report)
			if r.State.Final() && !report.Facts.OutputOpen {
				e.closeAtWorker(r.ID, &report)
			}
		}
	}
}

// closeAtWorker records the last word on an output that stayed open after its task's end.
func (e *Engine) closeAtWorker(id int64, report *task.Report) {
	_ = e.doAside(func(s *step) error { // after a failure, the worker is asked again
		r, err := s.Get(id)
		if err != nil {
			return err
		}
		r.TakeProgress(report)
		return s.saveRemote(&r)
	})
}

// awaitWorkers lets a pause or resume take effect on other machines before it returns.
func (e *Engine) awaitWorkers(ctx context.Context, ids []int64) {
	if e.sharing.follower.Load() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, pauseTimeout)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(pauseInterval) {
		records, _ := e.store.Records(ids)
		away, reports := e.lookAtWorkers(ctx, records)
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

// heldUp says why an unfinished task for another machine does not go on, if it does not.
func (e *Engine) heldUp(r *storage.Record) task.Reason {
	if e.peers() == nil {
		return task.Reason{}
	}
	why := e.peers().Explain(r)
	why.Killing = why.Code != "" && r.Remote.V.KillGrace != nil
	return why
}

// outOfReach reports whether a kill has to wait for a machine that is away.
func (e *Engine) outOfReach(r *storage.Record) bool {
	code := e.heldUp(r).Code
	return code == task.HubIsAway || code == task.WorkerIsAway || code == task.WaitsForReports
}

// askToKill stores the wish. Whether the task is withdrawn or killed is decided at the hub.
func (s *step) askToKill(r *storage.Record, grace time.Duration) error {
	r.Remote.V.KillGrace = new(task.Duration(grace))
	return s.saveRemote(r)
}

// inspectAtWorker leaves the task as it is stored if its worker does not answer.
func (e *Engine) inspectAtWorker(ctx context.Context, r *storage.Record, t *task.Task) {
	if r.Remote.V.Worker == "" || e.peers() == nil {
		return
	}
	if seen, err := e.peers().Processes(ctx, r, nil); err == nil {
		t.Activity, t.LeftBehind = seen.Activity, seen.LeftBehind
	}
}

// killLeftAtWorkers is killLeftBehind for the finished tasks of other machines.
func (e *Engine) killLeftAtWorkers(ctx context.Context, ids []int64, grace time.Duration) error {
	if e.peers() == nil || !e.peers().Joined() {
		return nil
	}
	return e.store.Each(ids, func(r *storage.Record) error {
		if left := r.Facts.V.LeftBehind; !r.Elsewhere() || !r.State.Final() || left == nil || left.Killed {
			return nil
		}
		seen, err := e.peers().Processes(ctx, r, new(task.Duration(grace)))
		if err != nil {
			return task.Errorf(task.Conflict, "what task %d left behind on machine %s was not ended: %v", r.ID, r.Remote.V.Machine, err)
		}
		return e.do(func(s *step) error {
			now, err := s.Get(r.ID)
			if err != nil {
				return err
			}
			now.Facts.V.LeftBehind = seen.LeftBehind
			return s.save(&now)
		})
	})
}

// refuseOffered fails for a task whose kill has not yet reached it.
func (e *Engine) refuseOffered(r *storage.Record) error {
	if !r.Offered() {
		return nil
	}
	return task.Errorf(task.Conflict, "task %d is still %s: %s; remove it once it has ended", r.ID, r.State, e.options.Describe(e.heldUp(r)))
}

// presentRemote adds what differs for a task that is shared with another machine.
func presentRemote(t *task.Task, r *storage.Record) {
	remote := &r.Remote.V
	if !r.Elsewhere() {
		t.From = r.Guest.V.Machine
		return
	}
	t.Machine, t.OtherCode, t.DroppedBytes, t.OutputPath = task.OrNil(remote.Machine), remote.OtherCode(), remote.Dropped+t.LostBytes, remote.OutputPath
}

// tellRemoved passes a removal on to the workers that hold the output.
func (e *Engine) tellRemoved(records []storage.Record) {
	var ranElsewhere []*storage.Record
	for i := range records {
		if r := &records[i]; r.Elsewhere() && r.Remote.V.Worker != "" {
			ranElsewhere = append(ranElsewhere, r)
		}
	}
	if ranElsewhere != nil && e.peers() != nil {
		e.peers().Removed(ranElsewhere)
	}
}
