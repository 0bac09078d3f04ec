package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

func moveVerb() *cli.Command {
	return verb{
		name: "move", arguments: selectorUsage, most: anyNumber,
		summary:  "change the priority or the group of tasks that wait",
		examples: []string{"taskctl move 12 --priority 10", "taskctl move --name 'lr*' --to-group gpu"},
		flags: withSelectors(
			textFlag("priority", "start before queued tasks whose priority is below `N`"),
			textFlag("to-group", "queue them in `GROUP`")),
		action: func(in *invocation) error {
			query := api.MoveRequest{Selection: in.selection()}
			if in.IsSet("priority") {
				query.Priority = new(int(in.integer("priority", -task.MaxPriority, task.MaxPriority)))
			}
			if in.IsSet("to-group") {
				query.ToGroup = new(option(in, "to-group", notEmpty))
			}
			if in.err != nil {
				return in.err
			}
			_, err := in.printChanged(func(v api.Visitor) error { return in.client.Move(in.ctx, query, v) })
			return err
		},
	}.command()
}
