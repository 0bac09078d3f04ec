package ledger

import (
	"time"

	"taskd/internal/lifecycle/plan"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// dueIn ends after a span of time, whatever is done to the clock.
func (s *Step) dueIn(delay time.Duration) storage.Due {
	return storage.Due{At: s.Now + int64(delay), Boot: proc.BootID(), Uptime: int64(s.uptime + delay)}
}

// DueOf returns when the spec's tasks may start.
func (s *Step) DueOf(spec *task.Spec) (storage.Due, error) {
	switch {
	case time.Duration(spec.Delay) > task.MaxDelay:
		return storage.Due{}, task.Errorf(task.Invalid, "delay: %v is more than 100 years; give a shorter one", spec.Delay)
	case spec.Delay != 0:
		return s.dueIn(time.Duration(spec.Delay)), nil
	case !spec.At.IsZero():
		// The caller's check came a moment earlier, and must not be failed by that moment.
		const transit = 2 * time.Second
		return storage.Due{At: spec.At.UnixNano()}, task.CheckStart("at", spec.At, s.began.Add(-transit))
	}
	return storage.Due{}, nil
}

// releaseDelays makes the tasks that are due ready, and sets the alarm for the next.
func (s *Step) releaseDelays() (err error) {
	loop, now := &s.ledger.loop, s.dueIn(0)
	before := loop.bootedAt
	if time.Duration(now.At-now.Uptime-before).Abs() > storage.ClockTolerance {
		loop.bootedAt = now.At - now.Uptime
		s.OnRollback(func() { loop.bootedAt = before })
		if err := s.FollowClock(now, plan.LastRetryDelay); err != nil {
			return err
		}
	}
	s.wakeAt, err = s.ReleaseDelays(s.Now)
	return err
}
