package main

import (
	"errors"

	"taskd/internal/task"
)

var (
	queueSubmit = &row{"queue/submit", "submitting a task, with 100,000 queued", "with 100", inSeconds, ratioAtMost(1.5)}
	queueStart  = &row{"queue/start", "starting a task, with 100,000 queued", "with 100", inSeconds, ratioAtMost(1.5)}

	queueFamily = family{"queue", []*row{queueSubmit, queueStart}, measureQueue}
)

const (
	manyTasks  = 100_000
	fewTasks   = 100
	queueGroup = "queue"
)

// queue is a group with one task running and a constant number waiting behind it.
type queue struct {
	*taskd
	length int
	ids    []int64 // the running task, then the queued ones in their order
}

func newQueue(l *lab, length int) (*queue, error) {
	d, err := l.taskd("")
	if err != nil {
		return nil, err
	}
	ids, err := d.submitMany(queueGroup, 1, length+1, sleeper)
	return &queue{d, length, ids}, err
}

func (q *queue) submit() (int64, error) {
	spec := q.shell(sleeper)
	spec.Group = queueGroup
	t, err := q.api.Submit(q.ctx, spec)
	return t.ID, err
}

func (q *queue) submitTrial() trial {
	var id int64
	return timed(func() (err error) {
		id, err = q.submit()
		return err
	}).then(func() error { return q.kill(q.ctx, task.RefTo(id)) })
}

// startTrial makes room for the first in line, and ends when that has a process.
func (q *queue) startTrial() trial {
	return timed(func() error {
		if _, err := q.api.SetGroup(q.ctx, queueGroup, task.GroupChange{Parallel: 2}); err != nil {
			return err
		}
		for {
			// No event says that a task has its pid.
			t, err := q.api.Status(q.ctx, task.RefTo(q.ids[1]))
			if err != nil || t.Pid != nil {
				return err
			}
			if err := expect("the state of the first in line", t.State, task.Running); err != nil {
				return err
			}
		}
	}).then(func() error {
		_, limitErr := q.api.SetGroup(q.ctx, queueGroup, task.GroupChange{Parallel: 1})
		killErr := q.kill(q.ctx, task.RefTo(q.ids[0]))
		id, err := q.submit()
		q.ids = append(q.ids[1:], id)
		return errors.Join(limitErr, killErr, err)
	})
}

func measureQueue(l *lab) error {
	long, err := newQueue(l, l.scaled(manyTasks))
	if err != nil {
		return err
	}
	short, err := newQueue(l, fewTasks)
	if err != nil {
		return err
	}
	if err := l.compare(queueSubmit, shortRounds, long.submitTrial(), short.submitTrial()); err != nil {
		return err
	}
	if err := l.compare(queueStart, shortRounds/2, long.startTrial(), short.startTrial()); err != nil {
		return err
	}
	return errors.Join(long.expectTasks(task.Queued, long.length), short.expectTasks(task.Queued, short.length))
}
