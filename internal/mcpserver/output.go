package mcpserver

import (
	"fmt"
	"time"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/task"
)

type outputArguments struct {
	id     task.Ref
	budget task.Budget
	cursor int64
	wait   *time.Duration
}

func (a *outputArguments) parameters(Profile) []parameter {
	return []parameter{
		idParameter("id", &a.id),
		viewParameter("", &a.budget.View),
		cursorParameter(&a.cursor),
		seconds("wait", "Seconds to wait for new output or the end", &a.wait),
		linesParameter(&a.budget.MaxLines),
		charsParameter(&a.budget.MaxChars),
	}
}

func (a *outputArguments) run(c *call) (string, error) {
	ref, err := c.one(a.id)
	if err != nil {
		return "", err
	}
	query := c.viewQuery(a.budget, a.cursor)
	query.Wait = c.timeout(a.wait, 0)
	output, err := c.client.Output(c.ctx, ref, query)
	if err != nil {
		return "", err
	}
	return c.showView(query, output, framing{hasCursor: true, explains: output.Content == ""})
}

type storedArguments struct {
	id          task.Ref
	first, last int64
	search      string
	context     int
	maxChars    task.Chars
}

func (a *storedArguments) parameters(Profile) []parameter {
	return []parameter{
		idParameter("executionId", &a.id),
		integer("startLine", "", &a.first, 1, maxInteger),
		integer("endLine", "Inclusive", &a.last, 1, maxInteger),
		text("search", "RE2 regex, ignoring case: show the matching lines; for a batch's name, of all its tasks", &a.search),
		integer("context", "Lines around each match", &a.context, 0, api.MaxSearchContext),
		charsParameter(&a.maxChars),
	}
}

func (a *storedArguments) run(c *call) (string, error) {
	c.lower(a.maxChars)
	first := max(a.first, 1)
	lines := fmt.Sprintf("%d:", first)
	if a.last >= first {
		lines += fmt.Sprint(a.last)
	} else if a.last > 0 {
		return "", task.Errorf(task.Invalid, "endLine %d is before startLine %d", a.last, first)
	}
	// A line limit that is meant for first answers must not hide lines that were asked for.
	if a.search != "" {
		return c.search(a.id, api.SearchQuery{Pattern: a.search, IgnoreCase: true, Context: a.context, Lines: lines, MaxLines: task.HighestMaxLines})
	}
	ref, err := c.one(a.id)
	if err != nil {
		return "", err
	}
	query := api.OutputQuery{Budget: task.Budget{MaxChars: c.asked, MaxLines: task.HighestMaxLines}, Lines: lines}
	output, err := c.client.Output(c.ctx, ref, query)
	if err != nil {
		return "", err
	}
	return c.showView(query, output, framing{})
}

func (c *call) search(ref task.Ref, query api.SearchQuery) (string, error) {
	if c.needsLookUp(ref) {
		t, err := c.lookUp(ref)
		if err != nil {
			return "", err
		}
		ref, query.Batch = task.RefTo(t.ID), ref.IsName() && t.Batch != 0
	}
	within := func(limit task.Chars) (answer, matches string, err error) {
		query.MaxChars = limit
		found, err := c.client.Search(c.ctx, ref, query)
		ref, query.Batch = task.RefTo(found.Task.ID), found.Batch != nil
		if query.Batch {
			return fmt.Sprintf("[batch: %s; a match in %d of the %s that started]\n%s", howMany(found), found.Batch.Matching, display.Count(found.Batch.Searched, "task"), found.Content), found.Content, err
		}
		size := display.Count(found.Task.OutputLines, "line") + " in all"
		return statusLine(&found.Task, howMany(found), size, howToSearchOn(found)) + "\n" + found.Content, found.Content, err
	}
	answer, matches, err := within(c.asked)
	if err != nil {
		return "", err
	}
	return c.fit(answer, matches, within)
}

func howMany(found api.Found) string {
	if found.Matches == 0 && found.Unsearched > 0 {
		return cannotTell(found.Unsearched)
	}
	return display.Count(found.Matches, "matching line")
}

func cannotTell(missing int64) string {
	return fmt.Sprintf("cannot tell whether it printed a match: %d bytes of its output are missing", missing)
}

func howToSearchOn(found api.Found) string {
	if found.NextLine == 0 {
		return ""
	}
	return fmt.Sprint("search on with startLine=", found.NextLine)
}
