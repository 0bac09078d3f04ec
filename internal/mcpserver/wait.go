package mcpserver

import (
	"fmt"

	"taskd/internal/api"
	"taskd/internal/task"
)

func waitForTasks(c *call) (string, error) {
	selection, err := c.selection()
	if err != nil {
		return "", err
	}
	timeout := c.timeout("timeout", c.maxWait)
	query := c.viewQuery()
	request := api.WaitRequest{Selection: selection, Until: c.text("until"), Timeout: new(task.Duration(timeout))}
	if request.Until != "" {
		request.Cursor = query.Cursor
	}
	waited, err := c.client.Wait(c.ctx, request)
	if err != nil {
		return "", err
	}
	var note string
	switch {
	case waited.Reason == api.Matched:
		note = "matched"
	case waited.Reason == api.TimedOut:
		note = fmt.Sprintf("gave up waiting after %v, call task_wait again", timeout)
	case c.text("until") != "":
		note = "ended without a match"
	}
	if len(waited.Tasks) != 1 {
		return c.showOutcomes(note, waited.Tasks), nil
	}
	query.DefaultMaxLines = c.defaultLines()
	output, err := c.client.Output(c.ctx, task.RefTo(waited.Tasks[0].ID), query)
	if err != nil {
		return "", err
	}
	if waited.Reason == api.TimedOut && output.Task.State.Final() && c.text("until") == "" {
		note = "" // it ended between the two calls
	}
	return c.showView(query, output, note, true)
}

func (c *call) selection() (api.Selection, error) {
	if len(c.refs("ids")) == 0 {
		return api.Selection{}, task.Errorf(task.Invalid, "ids is empty; name at least one task")
	}
	return api.Selection{Tasks: c.refs("ids")}, nil
}
