package main

import (
	"strconv"
	"strings"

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
				summary:  "make a group, or change its limit or slots",
				examples: []string{"taskctl group set builds --parallel 2", "taskctl group set gpu --slots 0,1,2,3 --slot-env CUDA_VISIBLE_DEVICES"},
				flags: []cli.Flag{
					textFlag("parallel", "run at most `N` of its tasks at once"),
					textFlag("slots", "run one task in each of these `SLOTS`, such as a,b,c or 0..3; it finds its own in $"+task.SlotVariable),
					textFlag("slot-env", "put the slot in this `VARIABLE` too"),
				},
				action: setGroup,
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
	change := task.GroupChange{Parallel: int(in.integer("parallel", 1, task.MaxParallel)), Slots: option(in, "slots", parseSlots)}
	if in.IsSet("slot-env") {
		change.SlotEnv = new(in.String("slot-env"))
	}
	if in.err != nil {
		return in.err
	}
	if change.Parallel == 0 && valueOf(change.Slots) == "" && (change.Slots != nil || change.SlotEnv == nil) {
		return task.Errorf(task.Invalid, "say how many tasks may run at once, as in --parallel 2 or --slots 0,1")
	}
	return in.printGroup(in.client.SetGroup(in.ctx, in.Args().First(), change))
}

// parseSlots takes an empty list for no slots.
func parseSlots(option, text string) (*task.Slots, error) {
	if text == "" {
		return new(task.Slots), nil
	}
	names, err := task.ParseValues(option, text)
	if err != nil {
		return nil, err
	}
	slots, err := task.NewSlots(task.Convert[string](names))
	return &slots, err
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
		if group.Slots != "" {
			rows[0] = append(rows[0][:5], "SLOTS")
			rows[len(rows)-1] = append(rows[len(rows)-1], strings.TrimPrefix(group.SlotEnv+"="+strings.Join(group.Slots.List(), ","), "="))
		}
	}
	return table(rows)
}
