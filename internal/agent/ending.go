package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/format"
	"taskd/internal/task"
)

const commandWidth, causeWidth = 60, 240

// endLine says that a task has ended, and why.
func (b Background) endLine(ctx context.Context, t *task.Task) string {
	what := t.CommandLine()
	if t.Name != nil {
		what = *t.Name
	}
	line := fmt.Sprintf("Task %d (%s) has ended: %s", t.ID, Shorten(format.Printable(what), commandWidth), format.Printable(t.Outcome()))
	if cause := b.cause(ctx, t); cause != "" {
		line += "; " + Shorten(format.Printable(cause), causeWidth)
	}
	return "[" + line + "]"
}

// cause is who killed the task, else what its output gives as the cause.
func (b Background) cause(ctx context.Context, t *task.Task) string {
	if t.KilledBy != "" {
		return display.Notes(*t)[0]
	}
	if t.State == task.Succeeded || t.OutputBytes == 0 {
		return ""
	}
	// A server may have outlived the failures before the last.
	output, _ := b.Client.Output(ctx, task.RefTo(t.ID), api.OutputQuery{Budget: task.Budget{View: "brief"}})
	if n := len(output.Failures); n > 0 && output.Failures[n-1].Kind == "crash" && output.Failures[n-1].Message != nil {
		return *output.Failures[n-1].Message
	}
	summary, err := b.Client.Summary(ctx, api.SummaryQuery{Selection: api.Selection{Tasks: []task.Ref{task.RefTo(t.ID)}}})
	if err != nil || len(summary.Failures) == 0 {
		return ""
	}
	return strings.Join(strings.Fields(summary.Failures[0].Content), " ")
}

func countLine(ended []task.Task) string {
	failed := len(slices.DeleteFunc(slices.Clone(ended), func(t task.Task) bool { return t.State == task.Succeeded }))
	return fmt.Sprintf("[%d more tasks have ended, of which %d did not succeed; see task_summary]", len(ended), failed)
}

// Shorten ends a text that is too long with an ellipsis.
func Shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s…", limit-1, text)
}
