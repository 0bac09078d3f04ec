package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"unicode/utf8"

	"taskd/internal/api"
	"taskd/internal/task"
)

// budget is the character limit of one whole answer.
type budget struct {
	limit int
	asked task.Chars // the limit again, if it outranks the one stored with a task
}

// budget reads the config at each call, as the daemon does. It gives a limit even
// with an error, whose message must fit too.
func (s *Server) budget() (budget, error) {
	settings, err := s.configs.Load(s.Client.Home.Config)
	return budget{int(cmp.Or(s.MaxChars, settings.Budget.MaxChars, task.DefaultMaxChars)), s.MaxChars}, err
}

func chars(text string) int { return utf8.RuneCountInString(text) }

// shorten ends a text that is too long with an ellipsis.
func shorten(text string, limit int) string {
	if chars(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s…", limit-1, text)
}

func (b budget) clip(text string) string { return shorten(text, b.limit) }

// excess says how much of a view must go for the answer around it to fit, by
// giving the limit to ask for next. That is below 1 where no view fits.
func (b budget) excess(answer, view string) (room task.Chars, over bool) {
	return task.Chars(chars(view) - (chars(answer) - b.limit)), chars(answer) > b.limit
}

// fit returns frame's text around a view. Where that is too long it asks for a
// smaller view, since a view that was cut here would have a false marker and cursor.
func (b budget) fit(ctx context.Context, client *api.Client, query api.OutputQuery, output api.Output, frame func(api.Output) string) (answer string, err error) {
	query.Wait = 0
	for {
		answer = frame(output)
		room, over := b.excess(answer, output.Content)
		if !over || room < 1 {
			return answer, nil
		}
		query.MaxChars = room
		if output, err = client.Output(ctx, task.RefTo(output.Task.ID), query); err != nil {
			return "", err
		}
	}
}
