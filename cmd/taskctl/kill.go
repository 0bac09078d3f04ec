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
			killed, err := in.client.Kill(in.ctx, query)
			defer in.printNotes(killed.Tasks...)
			return in.printChanged(killed, err)
		},
	}.command()
}

func (in *invocation) printChanged(changed api.Tasks, err error) error {
	if err != nil {
		return err
	}
	in.noteNone(len(changed.Tasks))
	return in.print(changed, func() string { return outcomes(changed.Tasks) })
}
