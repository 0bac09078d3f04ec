package main

import (
	"strconv"

	"github.com/urfave/cli/v2"

	"taskd/internal/task"
)

func groupVerb() *cli.Command {
	return &cli.Command{
		Name:            "group",
		Usage:           "manage groups, which limit how many of their tasks run at once",
		Description:     "Example:\n  taskctl group set builds --parallel 2",
		HideHelpCommand: true,
		OnUsageError:    usageError,
		Action:          unknownVerb,
		Subcommands: []*cli.Command{
			verb{
				name: "set", arguments: "NAME", least: 1, most: 1,
				summary:  "make a group, or change its limit",
				examples: []string{"taskctl group set builds --parallel 2"},
				flags:    []cli.Flag{textFlag("parallel", "run at most `N` of its tasks at once")},
				action:   setGroup,
			}.command(),
			verb{
				name:     "list",
				summary:  "list the groups",
				examples: []string{"taskctl group list"},
				action:   listGroups,
			}.command(),
			verb{
				name: "rm", arguments: "NAME", least: 1, most: 1,
				summary:  "remove a group that has no unfinished task",
				examples: []string{"taskctl group rm builds"},
				action:   removeGroup,
			}.command(),
			pauseGroupVerb("pause", "stop a group's queue and its running tasks", true),
			pauseGroupVerb("resume", "let a paused group go on", false),
		},
	}
}

func pauseGroupVerb(name, summary string, paused bool) *cli.Command {
	return verb{
		name: name, arguments: "NAME", least: 1, most: 1,
		summary:  summary,
		examples: []string{"taskctl group " + name + " builds"},
		action: func(in *invocation) error {
			return in.printGroup(in.client.SetGroupPaused(in.ctx, in.Args().First(), paused))
		},
	}.command()
}

func setGroup(in *invocation) error {
	parallel := in.integer("parallel", 1, task.MaxParallel)
	if in.err != nil {
		return in.err
	}
	if parallel == 0 {
		return task.Errorf(task.Invalid, "say how many tasks may run at once, as in --parallel 2")
	}
	return in.printGroup(in.client.SetGroup(in.ctx, in.Args().First(), int(parallel)))
}

func listGroups(in *invocation) error {
	groups, err := in.client.Groups(in.ctx)
	if err != nil {
		return err
	}
	return in.print(groups, func() string { return groupTable(groups.Groups...) })
}

func removeGroup(in *invocation) error {
	group, err := in.client.RemoveGroup(in.ctx, in.Args().First())
	if err != nil {
		return err
	}
	return in.print(group, func() string { return "" })
}

func (in *invocation) printGroup(group task.Group, err error) error {
	if err != nil {
		return err
	}
	return in.print(group, func() string { return groupTable(group) })
}

func groupTable(groups ...task.Group) string {
	rows := [][]string{{"GROUP", "PARALLEL", "RUNNING", "QUEUED", "STATE"}}
	for _, group := range groups {
		state := "active"
		if group.Paused {
			state = "paused"
		}
		rows = append(rows, []string{group.Name, strconv.Itoa(group.Parallel), strconv.Itoa(group.Running), strconv.Itoa(group.Queued), state})
	}
	return table(rows)
}
