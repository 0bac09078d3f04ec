package lifecycle

import (
	"cmp"
	"maps"
	"slices"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// News is what an owner has learned of an offered task. Hearing it again changes nothing.
type News struct {
	Stored    bool // the hub has the offer
	Withdrawn bool // no worker has the task, and none can take it
	Reports   []WorkersReport
	Lost      *task.Reason
}

// WorkersReport is a claim, a start or an end.
type WorkersReport struct {
	Worker, Name string
	task.Report
}

// Fits reports whether a report can be stored as a task's end, or else as its progress.
func (r *WorkersReport) Fits(end bool) bool {
	return r.State.Final() == end && (!end || task.Running.CanBecome(r.State))
}

// RecordNews commits news by UID, with the position in the hub's stream that it came from.
func (e *Engine) RecordNews(seen task.Position, news map[string]*News) error {
	return e.do(func(s *step) error {
		// Each is read when its turn comes: one task's end can change another's record.
		for _, uid := range slices.Sorted(maps.Keys(news)) {
			r, err := s.withUID(uid)
			if err == nil && r != nil && r.Offered() {
				err = s.applyRemoteNews(r, news[uid])
			}
			if err != nil {
				return err
			}
		}
		return s.SaveSeen(seen)
	})
}

func (s *step) applyRemoteNews(r *storage.Record, news *News) error {
	remote := &r.Remote.V
	remote.Stored = remote.Stored || news.Stored
	for i := range news.Reports {
		report := &news.Reports[i]
		if remote.Worker == "" {
			if err := s.noteClaim(r, report); err != nil {
				return err
			}
		}
		if remote.Worker != report.Worker {
			continue
		}
		if report.Attempt >= r.Attempt {
			r.TakeProgress(&report.Report)
		}
		if report.State.Final() {
			return s.noteEnd(r, &report.Report)
		}
	}
	switch {
	case news.Lost != nil:
		return s.endOffered(r, task.Lost, *news.Lost, s.now)
	case !news.Withdrawn || remote.Worker != "":
	case remote.KillGrace != nil:
		return s.endOffered(r, task.Killed, task.Reason{}, s.now)
	default:
		r.UID, r.Unsettled, remote.Epoch, remote.Stored = "", false, 0, false
	}
	return s.saveRemote(r)
}

func (s *step) noteClaim(r *storage.Record, report *WorkersReport) error {
	r.Remote.V.Worker, r.Remote.V.Machine = report.Worker, report.Name
	s.releaseEnvironment(r)
	if r.State != task.Queued {
		return nil
	}
	if group, err := s.Group(r.Group); err == nil && group.Paused {
		r.Remote.V.WasPaused = true
		return s.move(r, task.Paused, task.Reason{Code: task.PausedWithGroup})
	}
	return s.move(r, task.Running, task.Reason{})
}

func (s *step) noteEnd(r *storage.Record, report *task.Report) (err error) {
	if report.Copy != nil {
		if r.Output.V.Stored, err = s.SaveCopy(r.ID, report.Copy); err != nil {
			return err
		}
	}
	r.ExitCode, r.Signal = report.ExitCode, report.Signal
	return s.endOffered(r, report.State, report.Reason, cmp.Or(report.EndedAt, s.now))
}

func (s *step) endOffered(r *storage.Record, state task.State, reason task.Reason, at int64) error {
	r.Unsettled = false
	if err := s.UpdateRemote(r); err != nil {
		return err
	}
	return s.end(r, state, reason, at)
}
