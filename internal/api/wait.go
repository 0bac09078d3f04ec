package api

import (
	"context"
	"slices"
	"time"

	"taskd/internal/task"
)

// Wait returns when the tasks have ended, the output has matched or the time is up.
// Names, selectors and All mean the tasks that they mean at the call, also across a restart.
func (c *Client) Wait(ctx context.Context, q WaitRequest) (Waited, error) {
	r := throughKeeper(post("/v1/wait", &q))
	if q.Timeout != nil {
		ctx = Within(ctx, time.Duration(*q.Timeout))
		left := countdown(time.Duration(*q.Timeout))
		r.prepare = func(*request) { q.Timeout = new(task.Duration(left())) }
	}
	switch {
	case q.Until != "" && len(q.Tasks) == 1:
		ref, err := c.Pin(ctx, q.Tasks[0])
		if err != nil {
			return Waited{}, err
		}
		q.Tasks = []task.Ref{ref}
	case q.All || !onlyIDs(q.Selection):
		now, err := c.Peek(ctx, q)
		if err != nil || now.Reason != TimedOut && !slices.ContainsFunc(now.Tasks, isUnsuccessful) {
			return now, err
		}
		q.Selection, q.All = Selection{Tasks: RefsOf(now.Tasks)}, false
		if now.Reason == Ended { // asked for by their ids and with no timeout, they count as reported
			q.Timeout, r.prepare = nil, nil
		}
	}
	return call[Waited](ctx, c, r)
}

func isUnsuccessful(t task.Task) bool { return t.ExitStatus() != 0 }

// Peek answers a wait at once, whatever its timeout. It leaves the failures unreported:
// were its answer lost, the next try with All would not find them.
func (c *Client) Peek(ctx context.Context, q WaitRequest) (Waited, error) {
	q.Timeout = new(task.Duration)
	return call[Waited](ctx, c, post("/v1/wait", q))
}

// AwaitStart returns once the task has left the queue.
func (c *Client) AwaitStart(ctx context.Context, ref task.Ref) error {
	for {
		now, err := c.Peek(ctx, WaitRequest{Selection: Selection{Tasks: []task.Ref{ref}}})
		if err != nil || now.Reason == Ended || now.Tasks[0].Attempt > 0 {
			return err
		}
		if _, err := c.Events(ctx, now.Seq, time.Hour); err != nil {
			return err
		}
	}
}

// RefsOf refers to tasks by their ids.
func RefsOf(tasks []task.Task) []task.Ref {
	refs := make([]task.Ref, len(tasks))
	for i := range tasks {
		refs[i] = task.RefTo(tasks[i].ID)
	}
	return refs
}

// onlyIDs reports whether a selection means the same tasks whenever it is sent.
func onlyIDs(selection Selection) bool {
	return !selection.Narrows() && !slices.ContainsFunc(selection.Tasks, func(ref task.Ref) bool {
		_, isID := ref.ID()
		return !isID
	})
}
