package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

func retryVerb() *cli.Command {
	return verb{
		name: "retry", arguments: selectorUsage, most: anyNumber,
		summary: "submit finished tasks again, and print the new ids",
		details: "A new task has the old one's folder and options, except --after, --key and its start time, and your present environment.\n" +
			"What the old one had from --env must be given again.",
		examples: []string{"taskctl retry last", "taskctl retry sweep --state failed --timeout 2h"},
		flags: withLocalSelectors(append(flagsOf(declared("timeout", "memory", "on", "machine")...), envFlag(),
			switchFlag("snapshot", "run in a copy of the work tree as it is now, not in the task's"),
			switchFlag("dependants", "also bring back what was skipped because of them"))...),
		action: retry,
	}.command()
}

func retry(in *invocation) error {
	changes := task.Spec{Environment: proc.CallerEnvironment()}
	in.read(&changes, declared("timeout", "memory", "on", "machine")...)
	in.readEnv(&changes)
	query := api.RetryRequest{Selection: in.selection(), Rerun: task.Rerun{
		Environment: changes.Environment, EnvNames: changes.EnvNames, Timeout: changes.Timeout, Memory: changes.Memory,
		ToPool: changes.On, ToMachine: changes.Machine, Dependants: in.Bool("dependants"), Snapshot: in.Bool("snapshot"),
	}}
	if in.err == nil && !query.Narrows() {
		in.err = in.lookForBatches("with a selector, such as --state failed, the name means all of it", 0)
	}
	switch {
	case in.err != nil:
		return in.err
	case len(query.Tasks) == 1 && !query.Narrows() && !query.Dependants:
		return in.printSubmitted(in.client.Retry(in.ctx, in.ref(), query.Rerun))
	}
	return in.printBatch(in.client.RetryAll(in.ctx, query))
}
