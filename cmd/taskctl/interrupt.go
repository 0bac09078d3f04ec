package main

import (
	"context"
	"os"
	"os/signal"

	"taskd/internal/task"
)

const exitInterrupted exitStatus = 130

// interruptible returns a context that Ctrl-C ends. A second Ctrl-C ends the program.
// The handler stays until the exit, since removing it waits for another thread.
func interruptible(parent context.Context) context.Context {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt)
	context.AfterFunc(ctx, stop)
	return ctx
}

// leftRunning says how to get back to tasks after Ctrl-C. No refs stands for all.
func leftRunning(refs ...task.Ref) error {
	const mostNamed = 10
	ids := task.Quote(task.Convert[string](refs)...)
	switch {
	case len(refs) == 1:
		notef("task %[1]s goes on; get back to it with `taskctl wait %[1]s` and `taskctl output %[1]s`, or end it with `taskctl kill %[1]s`", ids)
	case len(refs) == 0 || len(refs) > mostNamed:
		notef("the tasks go on; get back to them with `taskctl wait --all`, or end one with `taskctl kill ID`")
	default:
		notef("the tasks go on; get back to them with `taskctl wait %[1]s`, or end them with `taskctl kill %[1]s`", ids)
	}
	return exitInterrupted
}
