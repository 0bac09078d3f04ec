package mcpserver

import (
	"fmt"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
)

type waitArguments struct {
	ids     []task.Ref
	until   string
	timeout *time.Duration
	budget  task.Budget
	cursor  int64
}

func (a *waitArguments) parameters(Profile) []parameter {
	return []parameter{
		idsParameter(&a.ids),
		text("until", "RE2 regex, searched from cursor or the start. One task only", &a.until),
		seconds("timeout", "Seconds to wait at most", &a.timeout),
		viewParameter("", &a.budget.View),
		cursorParameter(&a.cursor),
		linesParameter(&a.budget.MaxLines),
		charsParameter(&a.budget.MaxChars),
	}
}

func (a *waitArguments) run(c *call) (string, error) {
	query := c.viewQuery(a.budget, a.cursor)
	query.DefaultMaxLines = c.profile.defaultLines()
	var inBatch batchReader
	if a.until == "" {
		inBatch = c.members()
	} else if len(a.ids) == 1 && a.ids[0].IsName() {
		ref, err := c.one(a.ids[0])
		if err != nil {
			return "", err
		}
		a.ids[0] = ref
	}
	selection, err := c.selection(a.ids, inBatch)
	if err != nil {
		return "", err
	}
	timeout := c.timeout(a.timeout, c.limits.wait)
	request := api.WaitRequest{Selection: selection, Until: a.until, Timeout: new(task.Duration(timeout))}
	if a.until != "" {
		request.Cursor = a.cursor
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
	case a.until != "" && waited.Tasks[0].MissingBytes() > 0:
		note = cannotTell(waited.Tasks[0].MissingBytes())
	case a.until != "":
		note = "ended without a match"
	}
	if len(waited.Tasks) != 1 {
		return c.showSeveral(note, waited.Tasks, query)
	}
	output, err := c.client.Output(c.ctx, task.RefTo(waited.Tasks[0].ID), query)
	if err != nil {
		return "", err
	}
	if waited.Reason == api.TimedOut && output.Task.State.Final() && a.until == "" {
		note = "" // it ended between the two calls
	}
	return c.showView(query, output, framing{note: note, hasCursor: true, explains: waited.Reason == api.TimedOut})
}
