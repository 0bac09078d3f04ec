package lifecycle

import (
	"context"
	"slices"
	"syscall"
	"time"

	"taskd/internal/storage"
	"taskd/internal/task"
)

func only(id int64) task.Selection { return task.Selection{Tasks: []task.Ref{task.RefTo(id)}} }

// KillGuest returns once the task has ended.
func (e *Engine) KillGuest(ctx context.Context, id int64, grace time.Duration) error {
	_, err := e.Kill(ctx, only(id), grace)
	return err
}

// PauseGuest stops or continues a task.
func (e *Engine) PauseGuest(ctx context.Context, id int64, paused bool) error {
	_, err := e.SetPaused(ctx, only(id), paused)
	return err
}

// SignalGuest sends one signal to a task's tree.
func (e *Engine) SignalGuest(ctx context.Context, id int64, sig syscall.Signal) error {
	_, err := e.Signal(ctx, only(id), sig)
	return err
}

// RemoveGuests deletes those of the tasks that have finished.
func (e *Engine) RemoveGuests(ctx context.Context, ids []int64) error {
	slices.Sort(ids)
	_, err := e.Retention.Remove(ctx, ids)
	return err
}

// Refresh adds to records what their keepers know.
func (e *Engine) Refresh(ctx context.Context, records []storage.Record) {
	e.Keepers.Overlay(ctx, records)
	e.Keepers.OverlayOutputs(ctx, records)
}
