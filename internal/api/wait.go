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
	var tasks []task.Task
	waited, err := c.WaitEach(ctx, q, collect(&tasks))
	waited.Tasks = tasks
	return waited, err
}

// WaitEach is Wait for any number of tasks. Its answer holds none of them.
func (c *Client) WaitEach(ctx context.Context, q WaitRequest, v Visitor) (_ Waited, err error) {
	r := throughKeeper(post("/v1/wait", &q))
	if timeout := q.Timeout; timeout != nil {
		ctx = Within(ctx, time.Duration(*timeout))
		left := countdown(time.Duration(*timeout))
		// Only a wait that was asked to takes no time, since that leaves failures unreported.
		r.prepare = func(*request) { q.Timeout = new(max(task.Duration(left()), min(*timeout, 1))) }
	}
	if err := c.PinWait(ctx, &q); err != nil {
		return Waited{}, err
	}
	return c.each(ctx, r, v)
}

// PinWait has a wait name its tasks by their ids.
func (c *Client) PinWait(ctx context.Context, q *WaitRequest) error {
	switch {
	case q.Until != "" && len(q.Tasks) == 1:
		ref, err := c.Pin(ctx, q.Tasks[0])
		q.Tasks = []task.Ref{ref}
		return err
	case q.Until == "" && q.Cursor == 0 && (q.All || !onlyIDs(q.Selection)):
		selected, err := call[Selected](ctx, c, since(3, post("/v1/select", SelectRequest{q.Selection, q.All})))
		q.Selection, q.All, q.Ranges = Selection{}, false, selected.Ranges
		return err
	}
	return nil
}

// Peek answers a wait at once, whatever its timeout. It leaves the failures unreported.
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
