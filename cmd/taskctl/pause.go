package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
)

func pauseVerb() *cli.Command {
	return pauseOrResume("pause", "stop tasks or a group until resumed; timeouts stand still", true)
}

func resumeVerb() *cli.Command {
	return pauseOrResume("resume", "let paused tasks or a paused group go on", false)
}

func pauseOrResume(name, summary string, paused bool) *cli.Command {
	return verb{
		name: name, arguments: selectorUsage, most: anyNumber,
		summary:  summary,
		details:  "--group alone acts on the group itself: its running tasks, and its queue with all that joins it later.",
		examples: []string{"taskctl " + name + " 7", "taskctl " + name + " --group batch"},
		flags:    withSelectors(),
		action: func(in *invocation) error {
			selection := in.selection()
			if in.err != nil {
				return in.err
			}
			others := selection
			others.Group = ""
			if others.Empty() {
				return in.printGroup(in.client.SetGroupPaused(in.ctx, selection.Group, paused))
			}
			_, err := in.printChanged(func(v api.Visitor) error { return in.client.PauseEach(in.ctx, selection, paused, v) })
			return err
		},
	}.command()
}
