package lifecycle

import (
	"cmp"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	firstShortagePause = time.Second
	lastShortagePause  = 16 * time.Second
)

// shortage holds the number of running tasks where it was when the machine had no
// room for one more. No event tells of its end, so it lapses after a pause.
type shortage struct {
	of      string
	running int
	pause   time.Duration
	until   time.Time
}

// maxRunning is how many tasks may run now, and what those beyond it wait for.
func (e *Engine) maxRunning() task.Reason {
	why := task.Reason{Code: task.AllAreRunning, Limit: e.limits.Load().MaxRunning}
	if capacity := keeper.Capacity(); capacity < why.Limit {
		why = task.Reason{Code: task.MachineIsFull, Limit: capacity, Detail: proc.OpenFiles}
	}
	if short := e.shortage.Load(); short != nil && short.running < why.Limit && time.Now().Before(short.until) {
		why = task.Reason{Code: task.MachineIsFull, Limit: short.running, Detail: short.of}
	}
	return why
}

// takeBack queues a task again that its keeper could not start for lack of something.
func (s *step) takeBack(r *storage.Record, lacking string) error {
	if err := s.unclaim(r); err != nil {
		return err
	}
	groups, err := s.Groups()
	next := shortage{of: lacking, running: running(groups), pause: firstShortagePause}
	switch last := s.engine.shortage.Load(); {
	case last == nil || s.began.Sub(last.until) > lastShortagePause:
	case s.began.Before(last.until):
		next.pause = last.pause
	default:
		next.pause = min(2*last.pause, lastShortagePause)
	}
	next.until = s.began.Add(next.pause)
	s.engine.shortage.Store(&next)
	return err
}

func (s *step) wakeAfterShortage() {
	if short := s.engine.shortage.Load(); short != nil && short.until.After(s.began) {
		s.wakeIn = min(cmp.Or(s.wakeIn, task.Forever), short.until.Sub(s.began))
	}
}
