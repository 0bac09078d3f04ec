package mcpserver

import (
	"fmt"
	"strings"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/task"
)

// In less than this a status line and a view say nothing.
const leastChars, leastLines = 300, 10

// showOutcomes answers with a heading and a status line for each task. activities
// is nil, or has an entry for each.
func (b budget) showOutcomes(heading string, tasks []task.Task, activities []string) string {
	var rows []string
	if heading != "" {
		rows = append(rows, heading)
	}
	for i := range tasks {
		var activity string
		if activities != nil {
			activity = activities[i]
		}
		rows = append(rows, statusLine(&tasks[i], activity, notes(&tasks[i])))
	}
	return b.rows(rows, func(shown int) string {
		if shown == len(rows) {
			return ""
		}
		return fmt.Sprintf("[Truncated. %d more; see task_list]", min(len(rows)-shown, len(tasks)))
	})
}

// showSeveral answers with the outcomes, and then a view of each task that failed.
func (c *call) showSeveral(heading string, tasks []task.Task, query api.OutputQuery) (string, error) {
	c.shows(tasks...)
	c.findEndings(c.share("", 2))
	var failed []task.Ref
	for i := range tasks {
		if hasFailed(&tasks[i]) && tasks[i].OutputBytes > 0 {
			failed = append(failed, task.RefTo(tasks[i].ID))
		}
	}
	leftOut := func(n int) string {
		return fmt.Sprintf("\n\n[Truncated. No view of %s; see task_summary]", display.Count(n, "failed task"))
	}
	activities := c.activities(tasks)
	answer := c.share("", 2).showOutcomes(heading, tasks, activities)
	room := c.share(answer+leftOut(len(failed)), 1)
	shown := min(len(failed), room.chars/leastChars, room.lines/leastLines)
	if shown < 1 {
		answer = c.showOutcomes(heading, tasks, activities)
		if marked := answer + leftOut(len(failed)); len(failed) > 0 && c.holds(marked) {
			return marked, nil
		}
		return answer, nil
	}
	query.Cursor = 0 // a cursor belongs to one task
	var views string
	for i, ref := range failed[:shown] {
		const gap = "\n\n"
		part := *c
		part.budget = room.share(views+gap, shown-i) // what a short view leaves goes to the later ones
		query.MaxChars = part.asked
		output, err := c.client.Output(c.ctx, ref, query)
		if err != nil {
			return "", err
		}
		view, err := part.showView(query, output, framing{})
		if err != nil {
			return "", err
		}
		views += gap + strings.TrimSuffix(part.clip(view), "\n")
	}
	if shown < len(failed) {
		views += leftOut(len(failed) - shown)
	}
	return answer + views, nil
}
