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

type listArguments struct {
	query api.ListQuery
	state string
}

func (a *listArguments) parameters(Profile) []parameter {
	return []parameter{
		text("state", "Such as running,queued or failed", &a.state),
		text("group", "", &a.query.Group),
		integer("limit", "Default: 20", &a.query.Limit, 1, maxListed),
		integer("before", "Only ids below this one", &a.query.Before, 1, maxInteger),
	}
}

func (a *listArguments) run(c *call) (string, error) {
	query := a.query
	query.States, query.Limit = []string{a.state}, cmp.Or(query.Limit, defaultListed)
	page, err := c.client.List(c.ctx, query)
	if err != nil || len(page.Tasks) == 0 {
		return "no tasks", err
	}
	rows := make([]string, len(page.Tasks))
	for i := range page.Tasks {
		t := &page.Tasks[i]
		rows[i] = statusLine(t, label("name", t.Name), label("group", t.Group), humanize.Time(t.CreatedAt), commandOf(t))
	}
	return c.rows(rows, func(shown int) string {
		switch {
		case shown == 0:
			return rows[0]
		case shown == len(rows) && page.Next == nil:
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
	return shorten(format.Printable(t.CommandLine()), commandWidth)
}
