package main

import (
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

func waitVerb() *cli.Command {
	return verb{
		name: "wait", arguments: selectorUsage, most: anyNumber,
		summary: "wait for tasks to end, or for the output of one to match",
		details: "Exits as the lowest unsuccessful id did, or 75 when --timeout gives up.\n" +
			"With --until it exits 0 on a match, and 1 if the task ends first (125 if output is missing).",
		examples: []string{"taskctl wait 7 8", "taskctl wait web --until 'listening on' --timeout 30s"},
		flags: withSelectors(
			switchFlag("all", "wait for every unfinished task, and report the failures that no run or wait has"),
			textFlag("timeout", "give up after this `DURATION`; the tasks go on"),
			textFlag("until", "return once a line of the output matches `REGEX`"),
			textFlag("cursor", "with --until, search only what came after `CURSOR`")),
		action: wait,
	}.command()
}

func wait(in *invocation) error {
	query := api.WaitRequest{Selection: api.Selection{Tasks: in.refs(), Selector: in.selector()}, All: in.Bool("all"), Timeout: in.optionalDuration("timeout"), Until: in.String("until")}
	query.Cursor = in.integer("cursor", 0, task.Unbounded)
	switch {
	case in.err != nil:
		return in.err
	case query.Empty() && !query.All:
		return task.Errorf(task.Invalid, "name the tasks to wait for, or pass --all")
	case in.IsSet("until") && query.Until == "":
		return task.Errorf(task.Invalid, "--until is empty; give a regular expression")
	}
	ctx := interruptible(in.ctx)
	if query.Timeout != nil {
		ctx = api.Within(ctx, time.Duration(*query.Timeout))
	}
	var waited api.Waited
	var err error
	printed := in.outcomes()
	if query.Until == "" && !in.Bool("json") && takesEscapes(os.Stderr) {
		waited, err = waitWithProgress(ctx, in.client, query, printed.visitor())
	} else {
		waited, err = in.client.WaitEach(ctx, query, printed.visitor())
	}
	err = printed.end(err, fmt.Sprintf(`,"reason":%q,"seq":%d`, waited.Reason, waited.Seq))
	if err != nil && ctx.Err() != nil {
		return leftRunning(query.Tasks...)
	} else if err != nil {
		return err
	}
	if query.Until != "" {
		noteBatch(in.ref(), printed.last, readAll)
	}
	in.printNotes(printed.noted...)
	noteOtherCode(printed.noted)
	switch {
	case waited.Reason == api.Matched:
		return nil
	case waited.Reason == api.TimedOut:
		return exitStatus(task.ExitStillRunning)
	case query.Until != "":
		return noMatch(printed.last.ID, printed.last.MissingBytes())
	}
	return exitStatus(printed.status)
}
