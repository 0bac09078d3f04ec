package exchange

import (
	"cmp"
	"time"

	"taskd/internal/task"
)

// Task is what the owner's database holds of a task for another machine.
type Task struct {
	ID          int64
	UID         string // empty until it is offered, and again once its offer is withdrawn
	Pool        string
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
	Claimed *Move // the state in which a claim leaves it, if it has only now been claimed
	// Progress is the worker's latest word, and Result its last.
	Progress, Result *task.Report
	End              *Move
	EndedAt          int64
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
		if said.State.Final() && said.ToReturn != "" {
			c.Remote.Returning = cmp.Or(c.Remote.Returning, said)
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
	default:
		c.UID, c.Remote.Epoch, c.Remote.Stored = "", 0, false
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
