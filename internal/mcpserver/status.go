package mcpserver

import (
	"fmt"
	"regexp"
	"strings"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/task"
)

// statusLine joins what is known of a task with the notes that are not empty.
func statusLine(t *task.Task, notes ...string) string {
	line := fmt.Sprintf("task %d %s", t.ID, format.Printable(t.Outcome()))
	if t.Attempt > 1 {
		line += fmt.Sprintf("; attempt %d", t.Attempt)
	}
	for _, note := range notes {
		if note != "" {
			line += "; " + note
		}
	}
	return line
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// showView answers with a status line and a view. The note is about the call.
func (c *call) showView(query api.OutputQuery, output api.Output, note string, withCursor bool) (string, error) {
	return c.fit(c.ctx, c.client, query, output, func(output api.Output) string {
		t := output.Task
		var cursor, size, advice string
		if withCursor || !t.State.Final() {
			cursor = fmt.Sprint("cursor ", output.Cursor)
		}
		if output.Truncated {
			size, advice = "cut from "+count(t.OutputLines, "line"), howToGetTheRest(output)
		} else if query.Lines != "" {
			size = count(t.OutputLines, "line") + " in all"
		}
		if !withCursor && !t.State.Final() && query.Lines == "" {
			advice = strings.TrimPrefix(advice+"; it goes on: call task_wait, or task_output with the cursor", "; ")
		}
		line := statusLine(t, note, cursor, size, advice)
		if 2*chars(line) > c.limit { // the advice must not crowd out the output
			if output.Truncated {
				size += ", see get_command_output"
			}
			line = statusLine(t, note, cursor, size)
		}
		return line + "\n" + output.Content
	})
}

// howToGetTheRest says with tools what a view's own marker says with taskctl's flags.
func howToGetTheRest(output api.Output) string {
	id := output.Task.ID
	switch {
	case output.Task.OutputRemoved:
		return "the output was removed"
	case output.Name == "lines":
		if next := regexp.MustCompile(`\n\[Truncated\. Continue with --lines (\d+):\d*\]$`).FindStringSubmatch(output.Content); next != nil {
			return fmt.Sprintf("continue with get_command_output executionId=%d startLine=%s", id, next[1])
		}
		fallthrough
	case output.Name == "head":
		if output.Cursor >= output.Task.OutputBytes {
			return ""
		}
		return fmt.Sprintf("continue with task_output id=%d view=head cursor=%d", id, output.Cursor)
	default:
		return fmt.Sprintf("for the rest call get_command_output executionId=%d with startLine/endLine or search", id)
	}
}

// rows gives as many whole lines as fit. ending makes the last line, if there is
// to be one, from how many that is.
func (b budget) rows(lines []string, ending func(shown int) string) string {
	shown, size := 0, 0
	for ; shown < len(lines) && size+chars(lines[shown]) <= b.limit; shown++ {
		size += chars(lines[shown]) + 1
	}
	for ; ; shown-- {
		answer := strings.Trim(strings.Join(lines[:shown], "\n")+"\n"+ending(shown), "\n")
		if shown == 0 || chars(answer) <= b.limit {
			return answer
		}
	}
}

// showOutcomes answers with a heading and a status line for each task.
func (c *call) showOutcomes(heading string, tasks []task.Task) string {
	var lines []string
	if heading != "" {
		lines = append(lines, heading)
	}
	for i := range tasks {
		lines = append(lines, statusLine(&tasks[i]))
	}
	return c.rows(lines, func(shown int) string {
		if shown == len(lines) {
			return ""
		}
		return fmt.Sprintf("[Truncated. %d more; see task_list]", min(len(lines)-shown, len(tasks)))
	})
}
