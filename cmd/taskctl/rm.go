package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
)

func rmVerb() *cli.Command {
	return verb{
		name: "rm", arguments: selectorUsage, most: anyNumber,
		summary:  "remove tasks and their output",
		examples: []string{"taskctl rm 7 8", "taskctl rm --name sweep"},
		flags:    withSelectors(switchFlag("force", "kill those that are unfinished first", "f")),
		action: func(in *invocation) error {
			query := api.RemoveRequest{Selection: in.selection(), Force: in.Bool("force")}
			if in.err != nil {
				return in.err
			}
			if err := in.lookForBatches("--name takes every task of that name", 0); err != nil {
				return err
			}
			return in.printRemoved(in.client.Remove(in.ctx, query))
		},
	}.command()
}

func (in *invocation) printRemoved(removed api.Removed, err error) error {
	if err != nil {
		return err
	}
	return in.print(removed, func() string {
		what := fmt.Sprintf("%s with %s of output\n", count(len(removed.IDs), "task"), size(removed.Bytes))
		if removed.DryRun {
			return idLines(removed.IDs) + "would remove " + what
		}
		return "removed " + what
	})
}
