package main

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

func sendVerb() *cli.Command {
	return verb{
		name: "send", arguments: "ID [TEXT]", least: 1, most: 2,
		summary: "write to the input of a task that has --stdin or --pty",
		details: "TEXT is sent with a newline. Without TEXT, standard input is sent as it is;\n" +
			"with --eof, only if it is a pipe or a file.",
		examples: []string{"taskctl send last y", "taskctl send sorter --eof < names.txt"},
		flags: []cli.Flag{
			switchFlag("eof", "then close the task's input"),
			switchFlag("no-newline", "send TEXT without a newline", "n"),
			textFlag("timeout", "give up when the task does not read for this `DURATION` (default: 10s)"),
		},
		action: send,
	}.command()
}

func send(in *invocation) error {
	query := api.SendRequest{EOF: in.Bool("eof"), Timeout: in.optionalDuration("timeout")}
	if in.err != nil {
		return in.err
	}
	ctx := in.ctx
	pinning := ctx
	if query.Timeout != nil {
		pinning = api.Within(ctx, time.Duration(*query.Timeout))
	}
	ref, err := in.client.Pin(pinning, in.ref())
	if err != nil {
		return err
	}
	if in.NArg() == 2 {
		query.Data = task.Text(in.Args().Get(1))
		if !in.Bool("no-newline") {
			query.Data += "\n"
		}
	}
	var t task.Task
	if in.NArg() == 2 || query.EOF && !inputIsRedirected() {
		t, err = in.client.Send(ctx, ref, query)
	} else {
		t, err = sendInput(ctx, in.client, ref, query)
	}
	if err != nil {
		return err
	}
	noteBatch(in.ref(), &t, "give an id for another")
	return in.print(t, func() string { return "" })
}

// sendInput passes standard input on as it arrives.
func sendInput(ctx context.Context, client *api.Client, ref task.Ref, last api.SendRequest) (t task.Task, err error) {
	buffer := make([]byte, api.MaxSendBytes)
	for delivered := 0; ; {
		n, readErr := os.Stdin.Read(buffer)
		switch {
		case errors.Is(readErr, io.EOF) && t.ID != 0 && !last.EOF:
			return t, nil
		case errors.Is(readErr, io.EOF):
			return client.Send(ctx, ref, last)
		case readErr != nil:
			return t, readErr
		}
		if t, err = client.Send(ctx, ref, api.SendRequest{Data: task.Text(buffer[:n]), Timeout: last.Timeout}); err != nil {
			if delivered > 0 {
				err = task.Errorf(task.AsError(err).Code, "after the first %d bytes, which were delivered: %v", delivered, err)
			}
			return t, err
		}
		delivered += n
	}
}

func inputIsRedirected() bool {
	info, err := os.Stdin.Stat()
	return err == nil && (info.Mode().IsRegular() || info.Mode()&os.ModeNamedPipe != 0)
}

// passInputOn feeds a task as a shell's pipe would: for as long as it takes, and
// without complaint when the task ends before it has read everything.
func passInputOn(ctx context.Context, client *api.Client, ref task.Ref) {
	err := client.AwaitStart(ctx, ref)
	if err == nil {
		_, err = sendInput(ctx, client, ref, api.SendRequest{EOF: true, Timeout: new(task.Duration(math.MaxInt64))})
	}
	if err != nil && ctx.Err() == nil && !task.Conflict.Is(err) {
		notef("task %[1]s did not get all of its input: %[2]v; `taskctl send %[1]s --eof` closes it", ref, err)
	}
}
