package exchange

import (
	"cmp"
	"slices"
	"time"

	"taskd/internal/task"
)

// Task is what the owner's database holds of a task for another machine.
type Task struct {
	ID          int64
	UID         string // empty until it is offered, and again once its offer is withdrawn
	Pool        string
	Only        string // the name of the one machine that it is for, if any
	Batch       int64
	State       task.State
	Reason      task.Reason
	GroupPaused bool
	Attempt     int
	CreatedAt   int64
	task.Remote
}

// Offered reports whether a worker has the task, or may take it at any time. It is false for nil.
func (t *Task) Offered() bool { return t != nil && t.UID != "" && !t.State.Final() }

// News is what an owner has learned of an offered task. Hearing it again changes nothing.
type News struct {
	Stored    bool // the hub has the offer
	Withdrawn bool // no worker has the task, and none can take it
	Reports   []Report
	Lost      *task.Reason
}

// Report is a claim, a start or an end, with its times by the owner's clock.
type Report struct {
	Worker, Name string
	task.Report
}

// Move is a change of a task's state.
type Move struct {
	State  task.State
	Reason task.Reason
}

// Change is what news makes of a task.
type Change struct {
	UID     string
	Remote  task.Remote
	Claimed *Move // its state at the worker, if it has only now been claimed, or was paused or resumed there
	// Progress is the worker's latest word, and Result its last.
	Progress, Result *task.Report
	// Again is its state once its worker has passed it on. It then waits to be offered anew.
	Again   *Move
	End     *Move
	EndedAt int64
}

// Hear decides what news means for an offered task.
func (t Task) Hear(news *News, now int64) Change {
	c := Change{UID: t.UID, Remote: t.Remote}
	c.Remote.Stored = t.Stored || news.Stored
	for i := range news.Reports {
		report := &news.Reports[i]
		if c.Remote.Worker == "" {
			t.noteClaim(&c, report)
		}
		if c.Remote.Worker != report.Worker {
			continue
		}
		said := t.plausible(report.Report, now)
		if said.Attempt >= t.Attempt {
			c.Progress, t.Attempt = said, said.Attempt
		}
		t.notePause(&c, said.State == task.Paused)
		if said.State.Final() && said.ToReturn != "" {
			c.Remote.Returning = cmp.Or(c.Remote.Returning, said)
		} else if said.Reason.Code == task.PassedOn {
			return t.passOn(c, said, now)
		} else if said.State.Final() {
			c.Remote.Returning = nil
			c.Result, c.End, c.EndedAt = said, &Move{said.State, said.Reason}, cmp.Or(said.EndedAt, now)
			return c
		}
	}
	switch {
	case news.Lost != nil:
		c.End, c.EndedAt, c.Remote.Returning = &Move{task.Lost, *news.Lost}, now, nil
	case !news.Withdrawn || c.Remote.Worker != "":
	case t.KillGrace != nil:
		c.End, c.EndedAt = &Move{State: task.Killed}, now
	case t.Skipped != nil:
		c.End, c.EndedAt = &Move{task.Skipped, *t.Skipped}, now
	default:
		c.UID, c.Remote.Epoch, c.Remote.Stored, c.Remote.Moved = "", 0, false, false
	}
	return c
}

func (t *Task) noteClaim(c *Change, report *Report) {
	c.Remote.Worker, c.Remote.Machine = report.Worker, report.Name
	switch {
	case t.State != task.Queued:
		c.Claimed = &Move{t.State, t.Reason}
	case t.GroupPaused:
		c.Claimed, c.Remote.WasPaused = &Move{task.Paused, task.Reason{Code: task.PausedWithGroup}}, true
	default:
		c.Claimed = &Move{State: task.Running}
	}
}

func (t *Task) passOn(c Change, said *task.Report, now int64) Change {
	if c.Remote.Returning = nil; t.KillGrace != nil {
		c.Result, c.End, c.EndedAt = said, &Move{State: task.Killed}, now
		return c
	}
	if c.Again = cmp.Or(c.Claimed, &Move{t.State, t.Reason}); c.Again.State == task.Running {
		c.Again = &Move{State: task.Queued}
	}
	attempts := slices.Clone(said.Attempts)
	for i := range attempts {
		attempts[i].OutputPath = cmp.Or(attempts[i].OutputPath, said.OutputPath)
	}
	r := &c.Remote
	r.Earlier, r.Skipped = r.Runs(t.UID), nil
	r.Epoch, r.Stored, r.Moved, r.WasPaused, r.Worker, r.Machine = 0, false, false, false, "", ""
	c.UID = ""
	c.Progress = &task.Report{Attempt: said.Attempt, Attempts: attempts, StartedAt: said.StartedAt, Bytes: said.Bytes, Newlines: said.Newlines, OpenLine: said.OpenLine, Copy: said.Copy}
	return c
}

// notePause follows a pause on the worker, and its end. One that the owner has asked for stands.
func (t *Task) notePause(c *Change, pausedThere bool) {
	switch now := cmp.Or(c.Claimed, &Move{t.State, t.Reason}); {
	case pausedThere && now.State == task.Running:
		c.Claimed = &Move{task.Paused, task.Reason{Code: task.PausedOnWorker, Machine: c.Remote.Machine}}
	case !pausedThere && now.Reason.Code == task.PausedOnWorker:
		c.Claimed = &Move{State: task.Running}
	}
}

// plausible moves times that lie before the submit or in the future to now. They are left
// by a clock that was set between a task's end and its report.
func (t *Task) plausible(report task.Report, now int64) *task.Report {
	if latest := cmp.Or(report.EndedAt, report.StartedAt); latest != 0 && (latest > now || latest < t.CreatedAt-int64(task.SkewTolerance)) {
		report.Shift(time.Duration(now - latest))
	}
	return &report
}

// Returned is the news of a task whose files have come back, or never will.
func (t *Task) Returned(result task.Report) *News {
	result.ToReturn = ""
	return &News{Reports: []Report{{t.Worker, t.Machine, result}}}
}

// CutOff is the news of each offered task once its owner no longer belongs to the hub.
func CutOff() *News { return &News{Lost: &task.Reason{Code: task.OwnerWasCutOff}} }
