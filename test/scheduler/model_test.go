package scheduler_test

import (
	"cmp"
	"slices"

	"taskd/internal/task"
)

// model is the queue as the manual describes it.
type model struct {
	maxRunning int
	groups     map[string]*group
	jobs       []*job // a job's id is its index plus one
}

type group struct {
	parallel int
	paused   bool
}

type job struct {
	id              int64
	group           string
	priority        int
	after           []*job
	state           task.State
	started         bool
	pausedWithGroup bool
}

func (m *model) where(holds func(*job) bool) []*job {
	return slices.DeleteFunc(slices.Clone(m.jobs), func(j *job) bool { return !holds(j) })
}

func (j *job) holdsSlot() bool { return j.started && !j.state.Final() }

// settle skips what can no longer run, and starts what has room.
func (m *model) settle() {
	for _, j := range m.jobs { // dependencies come first, so one pass goes all the way down
		if !j.state.Final() && slices.ContainsFunc(j.after, func(d *job) bool { return d.state.Final() && d.state != task.Succeeded }) {
			j.state = task.Skipped
		}
	}
	queued := m.where(func(j *job) bool { return j.state == task.Queued })
	slices.SortStableFunc(queued, func(a, b *job) int { return cmp.Compare(b.priority, a.priority) })
	for _, j := range queued {
		if m.mayStart(j) {
			j.state, j.started = task.Running, true
		}
	}
}

func (m *model) mayStart(j *job) bool {
	if len(m.where((*job).holdsSlot)) >= m.maxRunning || slices.ContainsFunc(j.after, func(d *job) bool { return d.state != task.Succeeded }) {
		return false
	}
	g := m.groups[j.group]
	return g == nil || !g.paused && len(m.where(func(o *job) bool { return o.group == j.group && o.holdsSlot() })) < g.parallel
}

func (j *job) setPaused(paused, withGroup bool) {
	j.pausedWithGroup = paused && withGroup
	switch {
	case paused:
		j.state = task.Paused
	case j.started:
		j.state = task.Running
	default:
		j.state = task.Queued
	}
}

func (m *model) setGroupPaused(name string, paused bool) {
	m.groups[name].paused = paused
	for _, j := range m.where(func(j *job) bool { return j.group == name && !j.state.Final() }) {
		if paused && j.state == task.Running || !paused && j.pausedWithGroup {
			j.setPaused(paused, true)
		}
	}
}
