package main

import (
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/setup/hook"
	"taskd/internal/task"
)

func cleanVerb() *cli.Command {
	return verb{
		name:     "clean",
		summary:  "remove finished tasks and their output",
		examples: []string{"taskctl clean --older-than 7d --state succeeded --dry-run"},
		flags: []cli.Flag{
			textFlag("older-than", "only tasks that ended at least this `DURATION` ago"),
			listFlag("state", "only tasks in this `STATE`; repeatable"),
			textFlag("group", "only tasks of this `GROUP`"),
			switchFlag("dry-run", "print what would be removed, and remove nothing"),
		},
		action: func(in *invocation) error {
			query := api.CleanRequest{
				OlderThan: option(in, "older-than", task.ParseDuration),
				States:    in.StringSlice("state"),
				Group:     option(in, "group", parseGroup),
				DryRun:    in.Bool("dry-run"),
			}
			if in.err != nil {
				return in.err
			}
			removed, err := in.client.Clean(in.ctx, query)
			if states, _ := task.ParseStates(query.States); err == nil && !query.DryRun && query.Group == "" && (states == nil || slices.Contains(states, task.Imported)) {
				hook.RemoveCopies(time.Duration(query.OlderThan)) // each stands in for an imported task
			}
			return in.printRemoved(removed, err)
		},
	}.command()
}

// parseGroup refuses an empty name, as an unset shell variable gives: it would mean every group.
func parseGroup(_, name string) (string, error) { return name, task.CheckGroupName(name) }
