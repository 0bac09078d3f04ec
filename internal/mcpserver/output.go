package mcpserver

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/api"
	"taskd/internal/task"
)

func taskOutput(c *call) (string, error) {
	query := c.viewQuery()
	query.Wait = c.timeout("wait", 0)
	output, err := c.client.Output(c.ctx, c.ref("id"), query)
	if err != nil {
		return "", err
	}
	return c.showView(query, output, "", true)
}

func getCommandOutput(c *call) (string, error) {
	first := max(c.integer("startLine"), 1)
	lines := fmt.Sprintf("%d:", first)
	if last := c.integer("endLine"); last >= first {
		lines += fmt.Sprint(last)
	} else if last > 0 {
		return "", task.Errorf(task.Invalid, "endLine %d is before startLine %d", last, first)
	}
	if c.text("search") != "" {
		return c.search(lines)
	}
	query := c.viewQuery()
	// A line limit that is meant for first answers must not hide lines that were asked for.
	query.Lines, query.MaxLines = lines, task.HighestMaxLines
	output, err := c.client.Output(c.ctx, c.ref("executionId"), query)
	if err != nil {
		return "", err
	}
	return c.showView(query, output, "", false)
}

func (c *call) search(lines string) (string, error) {
	query := api.SearchQuery{
		Pattern: c.text("search"), IgnoreCase: true, Context: int(c.integer("context")), Lines: lines,
		MaxChars: c.asked, MaxLines: task.HighestMaxLines,
	}
	for ref := c.ref("executionId"); ; {
		found, err := c.client.Search(c.ctx, ref, query)
		if err != nil {
			return "", err
		}
		size := count(found.Task.OutputLines, "line") + " in all"
		answer := statusLine(&found.Task, count(found.Matches, "matching line"), size, howToSearchOn(found)) + "\n" + found.Content
		room, over := c.excess(answer, found.Content)
		if !over || room < 1 {
			return answer, nil
		}
		ref, query.MaxChars = task.RefTo(found.Task.ID), room
	}
}

func howToSearchOn(found api.Found) string {
	if found.Omitted == 0 {
		return ""
	}
	for _, row := range slices.Backward(strings.Split(found.Content, "\n")) {
		number, _, _ := strings.Cut(row, ":")
		if last, err := strconv.ParseInt(number, 10, 64); err == nil {
			return fmt.Sprint("search on with startLine=", last+1)
		}
	}
	return ""
}
