package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
)

func leaveVerb() *cli.Command {
	return verb{
		name:     "leave",
		summary:  "end this machine's link to its hub, and delete its key",
		examples: []string{"taskctl leave"},
		flags:    []cli.Flag{switchFlag("force", "leave even if unfinished tasks become lost by that")},
		action: func(in *invocation) error {
			left, err := in.client.Leave(in.ctx, api.LeaveRequest{Force: in.Bool("force")})
			if err != nil {
				return err
			}
			if !left.HubWasTold {
				notef("the hub could not be told; run `taskd-hub revoke %s` there", left.Name)
			}
			return in.print(left, func() string { return "" })
		},
	}.command()
}
