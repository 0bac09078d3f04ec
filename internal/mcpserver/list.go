package mcpserver

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"taskd/internal/agent"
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
	query          api.ListQuery
	state          string
	all, offersAll bool
}

func (a *listArguments) parameters(Profile) []parameter {
	parameters := []parameter{
		text("state", "Such as running,queued or failed", &a.state),
		text("group", "", &a.query.Group),
		integer("limit", "Default: 20", &a.query.Limit, 1, maxListed),
		integer("before", "Only ids below this one", &a.query.Before, 1, maxInteger),
	}
	if a.offersAll {
		parameters = append(parameters, flag("all", "Of every project", &a.all))
	}
	return parameters
}

func (a *listArguments) run(c *call) (string, error) {
	query := a.query
	query.States, query.Limit = []string{a.state}, cmp.Or(query.Limit, defaultListed)
	if !a.all {
		query.Project = c.project
	}
	page, err := c.client.List(c.ctx, query)
	if err != nil || len(page.Tasks) == 0 {
		return "no tasks" + c.scope(a.all), err
	}
	rows := make([]string, len(page.Tasks))
	for i := range page.Tasks {
		t := &page.Tasks[i]
		rows[i] = statusLine(t, label("name", t.Name), label("group", t.Group), label("params", task.OrNil(t.Params.String())),
			humanize.Time(t.CreatedAt), c.elsewhere(t), commandOf(t))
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

// scope follows a count of tasks.
func (c *call) scope(all bool) string {
	switch {
	case all || c.project == "":
		return ""
	case !c.allProjects:
		return " in this project"
	}
	return " in this project; all=true lists the others too"
}

// elsewhere names the folder of a task from another project, whose name may be that of one of ours.
func (c *call) elsewhere(t *task.Task) string {
	if c.inProject(t) {
		return ""
	}
	return label("in", &t.Cwd)
}

func label(what string, value *string) string {
	if value == nil {
		return ""
	}
	return what + " " + format.Printable(*value)
}

func commandOf(t *task.Task) string {
	return agent.Shorten(format.Printable(t.CommandLine()), commandWidth)
}
