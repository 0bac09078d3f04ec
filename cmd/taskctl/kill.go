package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
)

func killVerb() *cli.Command {
	return verb{
		name: "kill", arguments: selectorUsage, most: anyNumber,
		summary:  "end tasks, with all that they started",
		details:  "Sends SIGTERM, then SIGKILL after the grace, and returns once the tasks have ended.",
		examples: []string{"taskctl kill web", "taskctl kill web --signal HUP", "taskctl kill --group gpu --state queued"},
		flags: withSelectors(
			textFlag("grace", "wait this `DURATION` before SIGKILL (default: 5s)"),
			textFlag("signal", "send only this `SIGNAL`, and let the task decide")),
		action: func(in *invocation) error {
			query := api.KillRequest{Selection: in.selection(), Grace: in.optionalDuration("grace"), Signal: in.String("signal")}
			if in.err != nil {
				return in.err
			}
			noted, err := in.printChanged(func(v api.Visitor) error { return in.client.KillEach(in.ctx, query, v) })
			in.printNotes(noted...)
			return err
		},
	}.command()
}
