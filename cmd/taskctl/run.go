package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/task"
)

func runVerb() *cli.Command {
	return verb{
		name: "run", arguments: commandUsage, most: anyNumber,
		summary:  "run a command, print a view of its output, and exit as it did",
		details:  "Ctrl-C leaves the task running. With --stdin or --pty, a pipe or file on standard input is passed on.",
		examples: []string{"taskctl run -- go test ./...", "taskctl run --view auto --timeout 10m -c 'make && make check'"},
		flags:    append(slices.DeleteFunc(specFlags(), isForBatches), baselineFlag(), switchFlag("follow", "print all of the output as it comes, instead of a view at the end", "f")),
		action:   run,
	}.command()
}

func isForBatches(flag cli.Flag) bool { return flag.Names()[0] == "max-fails" }

func run(in *invocation) error {
	budget := in.budget()
	in.exclude("follow", "json", "baseline")
	spec, err := in.spec()
	if err != nil {
		return err
	}
	baseline, err := in.baseline()
	if err != nil {
		return err
	}
	passesInput := spec.Input != "" && inputIsRedirected()
	if passesInput && spec.Retries > 0 {
		return task.Errorf(task.Invalid, "standard input can be read only once, so it does not go with --retries; redirect inside the command, as in -c 'CMD <FILE'")
	}
	ctx := interruptible(in.ctx)
	// Ctrl-C does not cut the submit short, or the user would not learn the id.
	submitted, err := in.client.Submit(in.ctx, spec)
	if err != nil {
		return err
	}
	ref := task.RefTo(submitted.ID)
	noteAll(display.Travels(submitted.Snapshot))
	noteHeldUp(submitted)
	defer in.noteTransfers(ctx, submitted)()
	if passesInput {
		go passInputOn(ctx, in.client, ref)
	}
	var output api.Output
	if in.Bool("follow") {
		output, err = in.followToEnd(ctx, ref)
	} else {
		output, err = in.client.Output(ctx, ref, api.OutputQuery{Budget: budget, UntilEnd: true, Baseline: baseline})
	}
	if err != nil && ctx.Err() != nil {
		return leftRunning(ref)
	} else if err != nil {
		return task.Errorf(task.AsError(err).Code, "task %s was accepted, but its result cannot be read: %v", ref, err)
	}
	if err := in.print(output, func() string { return output.Content }); err != nil {
		return err
	}
	if warning := display.OtherCode(*output.Task); warning != "" {
		endLineOnTerminal(output.Content)
		notef("%s", warning)
	}
	status := output.Task.ExitStatus()
	if !in.Bool("json") && (status != 0 || display.Notes(*output.Task) != nil) {
		endLineOnTerminal(output.Content)
		notef("task %s %s", ref, output.Task.Outcome())
		in.printNotes(*output.Task)
	}
	return exitStatus(status)
}
