package cluster

import (
	"context"
	"slices"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
)

// Drain has a worker take nothing new, or with off take tasks again. It gives the hub a moment to show that.
func (l *Link) Drain(ctx context.Context, off bool) (api.Machines, error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	member := l.now().member
	if member.Role != task.Worker {
		return api.Machines{}, task.Errorf(task.Conflict, "this machine is no worker, so it takes no tasks of others; to hold its own queue, use `taskctl group pause`")
	}
	member.Draining = !off
	if err := member.save(l.Home); err != nil {
		return api.Machines{}, err
	}
	l.update(func(s *status) { s.member = member })
	l.noteChanged(nil)
	shows := func(m task.Machine) bool { return m.Name == member.Name && m.Draining == member.Draining }
	for began := time.Now(); ; time.Sleep(lookInterval) {
		if answer := l.Machines(ctx); !answer.Link.Connected || slices.ContainsFunc(answer.Machines, shows) || time.Since(began) > lookTimeout {
			return answer, nil
		}
	}
}
