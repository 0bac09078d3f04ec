package api

import (
	"context"

	"taskd/internal/task"
)

// Inspect is Status with a look at the task's processes: a running task has its
// Activity, and LeftBehind lists only those that are still there.
func (c *Client) Inspect(ctx context.Context, ref task.Ref) (task.Task, error) {
	t, err := call[task.Task](ctx, c, get(taskPath(ref, ""), parameters{}.text("activity", "true")))
	if task.Invalid.Is(err) {
		return c.Status(ctx, ref) // a daemon of an older release
	}
	return t, err
}
