package mcpserver

import (
	"fmt"
	"slices"
	"strings"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/format"
	"taskd/internal/task"
)

// statusLine gives what is known of a task, and then the parts.
func statusLine(t *task.Task, parts ...string) string {
	line := fmt.Sprintf("task %d %s", t.ID, format.Printable(t.Outcome()))
	if t.Attempt > 1 || t.Attempt == 1 && t.Retries > 0 {
		line += fmt.Sprintf("; attempt %d", t.Attempt)
		if !t.State.Final() {
			line += fmt.Sprint(" of ", t.Retries+1)
		}
	}
	return join(line, join(parts...))
}

// join leaves out the parts that are empty.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), "; ")
}

// notes gives what a task's state does not say, such as why it died and what it left behind.
func notes(t *task.Task) string {
	return join(append(display.Notes(*t), display.OtherCode(*t))...)
}

func hasFailed(t *task.Task) bool {
	return t.State.Final() && t.State != task.Succeeded && t.State != task.Imported
}

// framing says what the status line above a view holds.
type framing struct {
	note      string // about the call
	hasCursor bool   // also for a task that has ended
	explains  bool   // why the task still runs, if it does
}

// showView answers with a status line and a view.
func (c *call) showView(query api.OutputQuery, output api.Output, f framing) (string, error) {
	c.shows(*output.Task)
	c.findEndings(c.share("", 2))
	var activity string
	if f.explains || f.hasCursor && c.profile == Agent {
		activity = c.activity(output.Task)
	}
	return c.fitView(query, output, func(output api.Output) string {
		t := output.Task
		var cursor, size, advice string
		if f.hasCursor || !t.State.Final() {
			cursor = fmt.Sprint("cursor ", output.Cursor)
		}
		if output.Truncated {
			size, advice = "cut from "+display.Count(t.OutputLines, "line"), howToGetTheRest(output)
			if output.Name == "brief" {
				size = "" // its header has it
			}
		} else if query.Lines != "" {
			size = display.Count(t.OutputLines, "line") + " in all"
		}
		if !f.hasCursor && !t.State.Final() && query.Lines == "" {
			advice = join(advice, "it goes on: call task_wait, or task_output with the cursor")
		}
		facts := notes(t)
		if t.State == task.Running { // a smaller view may be of a task that has ended since
			facts = join(activity, facts)
		}
		// Neither the advice nor the facts may crowd out the output.
		line := statusLine(t, f.note, cursor, size, advice, facts)
		if 2*chars(line) > c.chars {
			if output.Truncated {
				size = strings.TrimPrefix(size+", see get_command_output", ", ")
			}
			line = statusLine(t, f.note, cursor, size, facts)
		}
		if 2*chars(line) > c.chars {
			line = statusLine(t, f.note, cursor, size)
		}
		if c.profile == Agent && output.Truncated { // the status line has the way to the rest
			output.Content = strings.Replace(output.Content, format.FullOutput(t.OutputPath), "", 1)
		}
		return line + "\n" + output.Content
	})
}

// fitView returns frame's text around the output, or around a smaller view of it.
func (c *call) fitView(query api.OutputQuery, output api.Output, frame func(api.Output) string) (string, error) {
	ref := task.RefTo(output.Task.ID)
	return c.fit(frame(output), output.Content, func(room task.Chars) (string, string, error) {
		query.Wait, query.MaxChars = 0, room
		smaller, err := c.client.Output(c.ctx, ref, query)
		if err != nil {
			return "", "", err
		}
		return frame(smaller), smaller.Content, nil
	})
}

// howToGetTheRest says with tools what a view's own marker says with taskctl's flags.
func howToGetTheRest(output api.Output) string {
	id := output.Task.ID
	switch {
	case output.Task.OutputRemoved:
		return "the output was removed"
	case output.NextLine > 0:
		return fmt.Sprintf("continue with get_command_output executionId=%d startLine=%d", id, output.NextLine)
	case output.Name == "head" || output.Name == "lines":
		if output.Cursor >= output.Task.OutputBytes {
			return ""
		}
		return fmt.Sprintf("continue with task_output id=%d view=head cursor=%d", id, output.Cursor)
	case output.Name == "brief" && len(output.Gaps) == 1:
		gap := output.Gaps[0]
		return fmt.Sprintf("for the rest call get_command_output executionId=%d startLine=%d endLine=%d, or with search", id, gap.First, gap.Last)
	default:
		return fmt.Sprintf("for the rest call get_command_output executionId=%d with startLine/endLine or search", id)
	}
}
