package top

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

// views are those that a key goes through. auto stands for the other condensed views.
var views = []string{"tail", "brief", "auto", "build", "head"}

const (
	// matchesView is the daemon's search, which reads what no view has room for.
	matchesView  = "matches"
	matchContext = 2
	outputWait   = time.Minute
)

// outputRequest is what the lower pane shows. Any change of it starts a new feed.
type outputRequest struct {
	id      int64
	view    string
	pattern string // only for matchesView
}

type outputRead struct {
	answer
	text, view string
	cut, ended bool
	cursor     int64
}

func (m *model) followSelection() tea.Cmd {
	if m.shown.id == m.list.selected {
		return nil
	}
	return m.show(outputRequest{m.list.selected, m.shown.view, m.shown.pattern})
}

func (m *model) show(request outputRequest) tea.Cmd {
	m.shown = request
	m.output.reset(request.view == views[0])
	ctx, client := m.outputFeed.restart(m.ctx), m.watcher
	if request.id == 0 {
		return nil
	}
	return func() tea.Msg { return request.read(ctx, client) }
}

func (m *model) takeOutput(read outputRead) tea.Cmd {
	switch {
	case read.outdated():
		return nil
	case read.err == nil:
		m.output.update(&content{text: read.text, view: read.view, cut: read.cut})
	case !task.Unavailable.Is(read.err):
		m.output.update(&content{text: harmless(read.err.Error())})
	}
	if read.ended {
		return nil
	}
	request, client := m.shown, m.watcher
	return func() tea.Msg {
		read.rest()
		if read.err == nil {
			// Whatever ends the wait, the read that follows tells.
			_, _ = client.Output(read.ctx, task.RefTo(request.id), api.OutputQuery{Budget: task.Budget{View: "tail", MaxChars: 1}, Cursor: read.cursor, Wait: outputWait})
		}
		return request.read(read.ctx, client)
	}
}

func (r outputRequest) read(ctx context.Context, client *api.Client) (read outputRead) {
	ref := task.RefTo(r.id)
	read.answer = timed(ctx, func() error {
		if r.view == matchesView {
			found, err := client.Search(ctx, ref, api.SearchQuery{Pattern: r.pattern, Context: matchContext, MaxChars: task.HighestMaxChars, MaxLines: task.HighestMaxLines})
			read = outputRead{text: harmless(found.Content), view: r.view, ended: found.Task.EndedAt != nil, cursor: found.Task.OutputBytes}
			return err
		}
		output, err := client.Output(ctx, ref, api.OutputQuery{Budget: task.Budget{View: r.view, MaxChars: task.HighestMaxChars, MaxLines: task.HighestMaxLines}})
		if err == nil {
			read = outputRead{text: harmless(output.Content), view: output.Name, cut: output.Truncated, ended: output.Task.EndedAt != nil, cursor: output.Task.OutputBytes}
		}
		return err
	})
	return read
}
