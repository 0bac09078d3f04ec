package main

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/display/cells"
	"taskd/internal/task"
)

func listVerb() *cli.Command {
	return verb{
		name:     "list",
		summary:  "list tasks, newest first",
		examples: []string{"taskctl list --state running,queued", "taskctl list --group gpu --order queue"},
		flags: withSelectors(
			textFlag("order", "list in this `ORDER`: newest, or queue for the unfinished tasks as they will start"),
			textFlag("limit", "show at most `N` tasks (default: 50)"),
			textFlag("before", "only tasks older than task `ID`"),
			switchFlag("hooks", "list the tasks of hooks too")),
		action: list,
	}.command()
}

func list(in *invocation) error {
	query := api.ListQuery{Selector: in.selector(), Order: option(in, "order", api.ParseOrder), Limit: int(in.integer("limit", 1, api.MaxListLimit))}
	query.Hooks = in.Bool("hooks")
	if in.err != nil {
		return in.err
	}
	if in.IsSet("before") {
		before, err := in.client.Pin(in.ctx, task.Ref(in.String("before")))
		if err != nil {
			return err
		}
		query.Before, _ = before.ID()
	}
	page, err := in.client.List(in.ctx, query)
	if err != nil {
		return err
	}
	err = in.print(page, func() string { return taskTable(page.Tasks) })
	if page.Next != nil && (!in.Bool("json") || !in.IsSet("limit")) {
		notef("%d of %d tasks; add --before %d for the next", len(page.Tasks), page.Total, *page.Next)
	} else if query.Order == api.OrderQueue && len(page.Tasks) == cmp.Or(query.Limit, api.DefaultListLimit) && page.Total > int64(len(page.Tasks)) {
		notef("%d of %d tasks; add --limit %[2]d for all", len(page.Tasks), page.Total)
	}
	return err
}

var listColumns = []cells.Column{
	{Title: "ID", Right: true},
	{Title: "STATE"},
	{Title: "CREATED", Right: true, Spare: 3},
	{Title: "TOOK", Right: true, Spare: 2},
	{Title: "GROUP", Least: 8, Spare: 4},
	{Title: "NAME", Least: 10, Spare: 1},
	{Title: "POOL", Least: 8, Spare: 4, Rare: true},
	{Title: "MACHINE", Least: 8, Spare: 4, Rare: true},
	{Title: "SLOT", Least: 4, Spare: 4, Rare: true},
	{Title: "PARAMS", Least: 24, Rare: true},
	{Title: "COMMAND", Least: 24},
	{Title: "NOTE", Least: 20, Spare: 5},
}

// taskTable fits a terminal, and cuts nothing for a pipe.
func taskTable(tasks []task.Task) string {
	list, now := cells.Table{Columns: listColumns}, time.Now()
	params := display.Differences(tasks)
	for i, t := range tasks {
		list.Rows = append(list.Rows, []cells.Cell{
			{Text: strconv.FormatInt(t.ID, 10)},
			{Text: display.State(t), Style: display.StateStyle(t.State)},
			{Text: display.Age(now.Sub(t.CreatedAt)) + " ago"},
			{Text: display.Took(t, now)},
			{Text: valueOf(t.Group)},
			{Text: valueOf(t.Name), Style: display.Bold},
			{Text: valueOf(t.On)},
			{Text: valueOf(t.Machine)},
			{Text: valueOf(t.Slot)},
			{Text: params[i]},
			{Text: t.CommandLine()},
			{Text: cmp.Or(valueOf(t.Reason), display.OtherCode(t)), Style: display.Faint},
		})
	}
	return strings.Join(list.Lines(widthOf(os.Stdout), takesColour(os.Stdout)), "\n") + "\n"
}
