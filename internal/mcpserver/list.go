package mcpserver

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/task"
)

const (
	defaultListed = 20
	maxListed     = 1000
	commandWidth  = 120
)

func listTasks(c *call) (string, error) {
	page, err := c.client.List(c.ctx, api.ListQuery{
		States: []string{c.text("state")}, Group: c.text("group"), Before: c.integer("before"),
		Limit: int(cmp.Or(c.integer("limit"), defaultListed)),
	})
	if err != nil || len(page.Tasks) == 0 {
		return "no tasks", err
	}
	lines := make([]string, len(page.Tasks))
	for i := range page.Tasks {
		t := &page.Tasks[i]
		lines[i] = statusLine(t, label("name", t.Name), label("group", t.Group), humanize.Time(t.CreatedAt), commandOf(t))
	}
	return c.rows(lines, func(shown int) string {
		switch {
		case shown == 0:
			return lines[0]
		case shown == len(lines) && page.Next == nil:
			return ""
		}
		return fmt.Sprintf("[Truncated. %d of %d tasks; continue with before=%d]", shown, page.Total, page.Tasks[shown-1].ID)
	}), nil
}

func label(what string, value *string) string {
	if value == nil {
		return ""
	}
	return what + " " + format.Printable(*value)
}

func commandOf(t *task.Task) string {
	return shorten(format.Printable(task.CommandLine(t.Argv)), commandWidth)
}
