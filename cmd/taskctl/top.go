package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
	"taskd/internal/top"
)

func topVerb() *cli.Command {
	return verb{
		name:     "top",
		summary:  "watch the tasks and their output live, and steer them",
		details:  "? shows the keys, and q quits.",
		examples: []string{"taskctl top", "taskctl top --group batch"},
		flags:    []cli.Flag{textFlag("group", "only tasks of this `GROUP`")},
		noJSON:   true,
		action: func(in *invocation) error {
			if !isTerminal(os.Stdin) || !takesEscapes(os.Stdout) {
				return task.Errorf(task.Invalid, "top needs a terminal that can move its cursor; use `taskctl list` and `taskctl output ID --follow` here")
			}
			in.client.Notice = nil // it would be written across the screen
			return top.Run(in.ctx, in.client, top.Options{Group: in.String("group"), Colour: takesColour(os.Stdout), Environment: proc.CallerEnvironment()})
		},
	}.command()
}
