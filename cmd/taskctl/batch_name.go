package main

import (
	"context"
	"time"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/task"
)

const readAll = "summary and search read all of it"

// noteBatch tells of a verb that took the name of a batch for its newest task.
func noteBatch(ref task.Ref, t *task.Task, forAll string) {
	if note := display.OnlyOneOfBatch(ref, t); note != "" {
		notef("%s; %s", note, forAll)
	}
}

// lookForBatches is noteBatch for a verb whose answer lacks the tasks that its arguments name.
// timeout is the verb's own, or 0.
func (in *invocation) lookForBatches(forAll string, timeout time.Duration) error {
	ctx := in.ctx
	if timeout > 0 {
		ctx = api.Within(ctx, timeout)
	}
	for _, ref := range in.refs() {
		if err := in.noteIfBatch(ctx, ref, forAll); err != nil {
			return err
		}
	}
	return nil
}

func (in *invocation) noteIfBatch(ctx context.Context, ref task.Ref, forAll string) error {
	if !ref.IsName() {
		return nil
	}
	t, err := in.client.Status(ctx, ref)
	if err == nil {
		noteBatch(ref, &t, forAll)
	}
	return err
}
