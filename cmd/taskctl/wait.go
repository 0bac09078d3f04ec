package main

import (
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
	if query.Until == "" && !in.Bool("json") && takesEscapes(os.Stderr) {
		waited, err = waitWithProgress(ctx, in.client, query)
	} else {
		waited, err = in.client.Wait(ctx, query)
	}
	if err != nil && ctx.Err() != nil {
		return leftRunning(query.Tasks...)
	}
	if err == nil {
		err = in.print(waited, func() string { return outcomes(waited.Tasks) })
	}
	if err != nil {
		return err
	}
	if query.Until != "" {
		noteBatch(in.ref(), &waited.Tasks[0], readAll)
	}
	in.printNotes(waited.Tasks...)
	noteOtherCode(waited.Tasks)
	return waitStatus(waited, query.Until != "")
}

func waitStatus(waited api.Waited, forMatch bool) exitStatus {
	switch {
	case waited.Reason == api.Matched:
		return 0
	case waited.Reason == api.TimedOut:
		return task.ExitStillRunning
	case forMatch:
		return noMatch(waited.Tasks[0].ID, waited.Tasks[0].MissingBytes())
	}
	for i := range waited.Tasks {
		if status := waited.Tasks[i].ExitStatus(); status != 0 {
			return exitStatus(status)
		}
	}
	return 0
}
