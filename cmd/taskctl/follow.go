package main

import (
	"context"
	"os"
	"slices"

	"taskd/internal/api"
	"taskd/internal/task"
)

// stream prints a task's stored bytes, and reports whether none of them were missing.
func (in *invocation) stream(ctx context.Context, ref task.Ref, stream *api.Stream) (whole bool, err error) {
	if slices.ContainsFunc([]string{"view", "max-chars", "max-lines"}, in.IsSet) {
		notef("--raw and --follow give every byte, so a view or limit has no effect")
	}
	whole = true
	stream.To, stream.OnGap = os.Stdout, func(size int64) {
		whole = false
		notef("%d bytes are missing here: they were removed, dropped or lost", size)
	}
	err = in.client.Stream(ctx, ref, stream)
	return whole, err
}

// followToEnd prints the output as it comes, and returns the task with no view.
func (in *invocation) followToEnd(ctx context.Context, ref task.Ref) (api.Output, error) {
	if _, err := in.stream(ctx, ref, &api.Stream{Follow: true}); err != nil {
		return api.Output{}, err
	}
	// The wait also has a failure count as reported.
	waited, err := in.client.Wait(ctx, api.WaitRequest{Selection: api.Selection{Tasks: []task.Ref{ref}}})
	if err != nil {
		return api.Output{}, err
	}
	return api.Output{Task: &waited.Tasks[0]}, nil
}
