package mcpserver

import (
	"taskd/internal/api"
	"taskd/internal/task"
)

type summaryArguments struct {
	selection task.Selection
	metric    string
	maxChars  task.Chars
}

func (a *summaryArguments) parameters(p Profile) []parameter {
	return []parameter{
		references("ids", either(p, "Default: all", "Default: this project's"), &a.selection.Tasks),
		text("group", "", &a.selection.Group),
		text("metric", "RE2 regex: rank the tasks by the number in its last match", &a.metric),
		charsParameter(&a.maxChars),
	}
}

func (a *summaryArguments) run(c *call) (string, error) {
	c.lower(a.maxChars)
	selection := a.selection
	if len(selection.Tasks) == 0 {
		selection.Project = c.project
	}
	var err error
	if selection.Tasks, err = c.many(selection.Tasks, c.nameOrMembers); err != nil {
		return "", err
	}
	within := func(limit task.Chars) (answer, view string, err error) {
		summary, err := c.client.Summary(c.ctx, api.SummaryQuery{Selection: selection, MaxChars: limit, Metric: a.metric, OnlyText: true})
		return summary.Content, summary.Content, err
	}
	answer, view, err := within(task.Chars(c.chars))
	if err != nil {
		return "", err
	}
	return c.fit(answer, view, within)
}

// nameOrMembers leaves a batch to the daemon where the name means the same one to
// it, since a URL cannot hold the ids of a large sweep.
func (c *call) nameOrMembers(name task.Ref, t *task.Task) ([]task.Ref, error) {
	newest, err := c.client.Status(c.ctx, name)
	if err != nil || newest.Batch == t.Batch {
		return []task.Ref{name}, err
	}
	return c.members()(name, t)
}
