package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/task"
)

func pauseVerb() *cli.Command {
	return pauseOrResume("pause", "stop tasks or a group until resumed; timeouts stand still", true)
}

func resumeVerb() *cli.Command {
	return pauseOrResume("resume", "let paused tasks or a paused group go on", false)
}

func pauseOrResume(name, summary string, paused bool) *cli.Command {
	return verb{
		name: name, arguments: "ID...", most: anyNumber,
		summary:  summary,
		examples: []string{"taskctl " + name + " 7", "taskctl " + name + " --group batch"},
		flags:    []cli.Flag{textFlag("group", name+" this `GROUP`: its queue and its running tasks")},
		action: func(in *invocation) error {
			if in.IsSet("group") == in.Args().Present() {
				return task.Errorf(task.Invalid, "name either the tasks to %s, or a group with --group", name)
			}
			if in.IsSet("group") {
				return in.printGroup(in.client.SetGroupPaused(in.ctx, in.String("group"), paused))
			}
			return in.printChanged(in.client.SetPaused(in.ctx, in.refs(), paused))
		},
	}.command()
}
