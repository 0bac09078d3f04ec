package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
)

func drainVerb() *cli.Command {
	return verb{
		name:     "drain",
		summary:  "on a worker: finish what runs, and take nothing new",
		details:  "It returns at once, and lasts through restarts. `taskctl machines` shows how many tasks still run.",
		examples: []string{"taskctl drain", "taskctl drain --off"},
		flags:    []cli.Flag{switchFlag("off", "take tasks again")},
		action: func(in *invocation) error {
			answer, err := in.client.Drain(in.ctx, api.DrainRequest{Off: in.Bool("off")})
			if err != nil {
				return err
			}
			return in.print(answer, func() string { return describeMachines(answer) })
		},
	}.command()
}
