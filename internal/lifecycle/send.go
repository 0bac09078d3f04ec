package lifecycle

import (
	"context"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/keepers"
	"taskd/internal/task"
)

// Send writes to a task's input, and gives up when the task has not taken it all
// within timeout.
func (e *Engine) Send(ctx context.Context, ref task.Ref, data []byte, eof bool, timeout time.Duration) (task.Task, error) {
	r, err := e.store.Find(ref)
	if err != nil {
		return task.Task{}, err
	}
	if r.Input == "" && !r.State.Final() {
		return task.Task{}, task.Errorf(task.Conflict, "task %d has no input; start a task with --stdin or --pty to send to it", r.ID)
	}
	sent, err := e.Keepers.Command(ctx, &r, func(ctx context.Context, client *keeper.Client, key keeper.Key) error {
		return client.Send(ctx, key, data, eof, timeout)
	})
	switch {
	case err != nil:
		return task.Task{}, task.Errorf(task.AsError(err).Code, "task %d: %v", r.ID, err)
	case sent:
		return e.Status.Get(ctx, task.RefTo(r.ID))
	case r.State.Final():
		return task.Task{}, task.Errorf(task.Conflict, "task %d has ended (%s), so nothing was sent", r.ID, r.State)
	case !r.Claimed():
		return task.Task{}, task.Errorf(task.Conflict, "task %d is %s and has no process yet; send when it runs", r.ID, r.State)
	default:
		return task.Task{}, keepers.Unreachable(&r)
	}
}
