package sharing

import (
	"cmp"
	"maps"
	"slices"

	"taskd/internal/lifecycle/ledger"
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
func (sh *Sharing) RecordNews(seen task.Position, news map[string]*News) error {
	return sh.Ledger.Do(func(s *ledger.Step) error {
		// Each is read when its turn comes: one task's end can change another's record.
		for _, uid := range slices.Sorted(maps.Keys(news)) {
			r, err := withUID(s, uid)
			if err == nil && r != nil && r.Offered() {
				err = applyRemoteNews(s, r, news[uid])
			}
			if err != nil {
				return err
			}
		}
		return s.SaveSeen(seen)
	})
}

func applyRemoteNews(s *ledger.Step, r *storage.Record, news *News) error {
	remote := &r.Remote.V
	remote.Stored = remote.Stored || news.Stored
	for i := range news.Reports {
		report := &news.Reports[i]
		if remote.Worker == "" {
			if err := noteClaim(s, r, report); err != nil {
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
			return noteEnd(s, r, &report.Report)
		}
	}
	switch {
	case news.Lost != nil:
		return endOffered(s, r, task.Lost, *news.Lost, s.Now)
	case !news.Withdrawn || remote.Worker != "":
	case remote.KillGrace != nil:
		return endOffered(s, r, task.Killed, task.Reason{}, s.Now)
	default:
		r.UID, r.Unsettled, remote.Epoch, remote.Stored = "", false, 0, false
		if err := s.Move(r, task.Waiting, r.State, r.Reason.V); err != nil {
			return err
		}
	}
	return s.SaveRemote(r)
}

func noteClaim(s *ledger.Step, r *storage.Record, report *WorkersReport) error {
	r.Remote.V.Worker, r.Remote.V.Machine = report.Worker, report.Name
	s.ReleaseEnvironment(r)
	if r.State != task.Queued {
		return s.Move(r, task.AtWorker, r.State, r.Reason.V)
	}
	if group, err := s.Group(r.Group); err == nil && group.Paused {
		r.Remote.V.WasPaused = true
		return s.Move(r, task.AtWorker, task.Paused, task.Reason{Code: task.PausedWithGroup})
	}
	return s.Move(r, task.AtWorker, task.Running, task.Reason{})
}

func noteEnd(s *ledger.Step, r *storage.Record, report *task.Report) (err error) {
	if report.Copy != nil {
		if r.Output.V.Stored, err = s.SaveCopy(r.ID, report.Copy); err != nil {
			return err
		}
	}
	r.ExitCode, r.Signal = report.ExitCode, report.Signal
	return endOffered(s, r, report.State, report.Reason, cmp.Or(report.EndedAt, s.Now))
}

func endOffered(s *ledger.Step, r *storage.Record, state task.State, reason task.Reason, at int64) error {
	r.Unsettled = false
	if err := s.UpdateRemote(r); err != nil {
		return err
	}
	return s.End(r, state, reason, at)
}
