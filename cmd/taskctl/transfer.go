package main

import (
	"context"
	"time"

	"taskd/internal/format"
	"taskd/internal/task"
)

// A transfer is looked at and told of this often.
const transferInterval = 3 * time.Second

// noteTransfers tells how far a task's snapshot or files are, until stop is called.
func (in *invocation) noteTransfers(ctx context.Context, t task.Task) (stop func()) {
	if t.Snapshot == nil || t.On == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for said := ""; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(transferInterval):
			}
			if now, err := in.client.Status(ctx, task.RefTo(t.ID)); err == nil && now.Why != nil && now.Why.Code == task.FilesOnTheWay && now.Why.Detail != said {
				said = now.Why.Detail
				notef("task %d: %s", t.ID, format.Printable(said))
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
