package main

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

func outputVerb() *cli.Command {
	return verb{
		name: "output", arguments: "ID", least: 1, most: 1,
		summary:  "print a view of a task's output",
		details:  "To poll, pass each answer's cursor to the next call.\n--raw and --follow exit 125 if some of the output is missing.",
		examples: []string{"taskctl output last --view auto", "taskctl output 7 --cursor 5120 --wait 30s --json", "taskctl output 7 --lines 120:180"},
		flags: append(budgetFlags(), baselineFlag(), encodingFlag(),
			textFlag("cursor", "show only what came after `CURSOR`"),
			textFlag("wait", "wait up to this `DURATION` for something new, or for the task's end"),
			textFlag("lines", "show the lines `A:B`, counted from 1"),
			switchFlag("follow", "stream the stored bytes, without limit, until the task ends", "f"),
			switchFlag("raw", "print the stored bytes, without limit")),
		action: output,
	}.command()
}

func output(in *invocation) error {
	query := api.OutputQuery{Cursor: in.integer("cursor", 0, task.Unbounded), Wait: in.duration("wait"), Lines: in.String("lines")}
	lines := option(in, "lines", task.ParseLineRange)
	if in.Bool("raw") || in.Bool("follow") {
		return streamOutput(in, query)
	}
	query.Budget, query.Encoding = in.budget(), option(in, "encoding", task.ParseEncoding)
	if in.err == nil {
		query.Baseline, in.err = in.baseline()
	}
	if in.err != nil {
		return in.err
	}
	view, err := in.client.Output(in.ctx, in.ref(), query)
	if err != nil {
		return err
	}
	err = in.print(view, func() string { return view.Content })
	noteBatch(in.ref(), view.Task, readAll)
	if lines.First > view.Task.OutputLines {
		notef("task %d has only %s", view.Task.ID, count(view.Task.OutputLines, "line"))
	}
	if in.IsSet("cursor") && !in.Bool("json") {
		endLineOnTerminal(view.Content)
		printCursor(view.Cursor)
	}
	return err
}

func printCursor(cursor int64) { fmt.Fprintln(os.Stderr, "cursor:", cursor) }

func streamOutput(in *invocation, query api.OutputQuery) error {
	in.exclude("raw", "json", "lines", "encoding", "baseline")
	in.exclude("follow", "json", "lines", "encoding", "baseline")
	if in.err != nil {
		return in.err
	}
	if err := in.lookForBatches(readAll, query.Wait); err != nil {
		return err
	}
	stream := &api.Stream{Cursor: query.Cursor, Follow: in.Bool("follow"), Wait: query.Wait}
	whole, err := in.stream(in.ctx, in.ref(), stream)
	if in.IsSet("cursor") && err == nil {
		printCursor(stream.Cursor)
	}
	if err == nil && !whole {
		return exitStatus(task.ExitOwnFailure)
	}
	return err
}
