package top

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/display/cells"
	"taskd/internal/task"
)

// notice stands on the last line until the next key.
type notice struct {
	text  string
	style display.Style
}

func failure(err error) notice { return notice{err.Error(), display.Red} }

// acted is the result of something that the user asked of the daemon.
type acted struct {
	report  string
	err     error
	created int64
	removed int64
}

func (m *model) takeResult(result acted) tea.Cmd {
	if result.err != nil {
		m.notice = failure(result.err)
		return nil
	}
	m.notice = (notice{text: result.report})
	if result.created != 0 {
		m.list.wanted = result.created
		m.list.setFilter(m.list.filter)
	}
	if result.removed == 0 {
		return nil
	}
	// Reads of a long history are far apart, and one that is under way may still hold the task.
	m.list.drop(result.removed)
	return tea.Batch(m.followTasks(), m.followSearch())
}

func onTask(act func(*model, task.Task) tea.Cmd) func(*model, int) tea.Cmd {
	return func(m *model, _ int) tea.Cmd {
		if t, ok := m.list.current(); ok {
			return act(m, t)
		}
		return nil
	}
}

func only(t task.Task) api.Selection { return api.Selection{Tasks: []task.Ref{task.RefTo(t.ID)}} }

func (m *model) confirm(verb string, t task.Task, act tea.Cmd) {
	const commandWidth = 40
	label := fmt.Sprintf("%s task %d (%s)? y/n ", verb, t.ID, cells.Cut(withParams(title(t), t), commandWidth))
	m.prompt = &prompt{label: label, confirms: true, done: func(string) tea.Cmd { return act }}
}

func (m *model) askKill(t task.Task) tea.Cmd {
	if t.State.Final() {
		m.notice = notice{text: fmt.Sprintf("task %d has ended already", t.ID)}
		return nil
	}
	m.confirm("kill", t, func() tea.Msg { return changed(m.actor.Kill(m.ctx, api.KillRequest{Selection: only(t)})) })
	return nil
}

func (m *model) askRemove(t task.Task) tea.Cmd {
	if !t.State.Final() {
		m.notice = notice{text: fmt.Sprintf("task %d has not ended; kill it first, with x", t.ID)}
		return nil
	}
	m.confirm("remove", t, func() tea.Msg {
		_, err := m.actor.Remove(m.ctx, api.RemoveRequest{Selection: only(t)})
		return acted{report: fmt.Sprintf("task %d is removed", t.ID), err: err, removed: t.ID}
	})
	return nil
}

func (m *model) togglePause(t task.Task) tea.Cmd {
	return func() tea.Msg { return changed(m.actor.SetPaused(m.ctx, only(t), t.State != task.Paused)) }
}

func changed(result api.Tasks, err error) acted {
	var report string
	for _, t := range result.Tasks {
		report = fmt.Sprintf("task %d: %s", t.ID, t.Outcome())
	}
	return acted{report: report, err: err}
}

func (m *model) retry(t task.Task) tea.Cmd {
	return func() tea.Msg {
		again, err := m.actor.Retry(m.ctx, task.RefTo(t.ID), task.Rerun{Environment: m.options.Environment})
		return acted{report: fmt.Sprintf("task %d goes again as task %d", t.ID, again.ID), err: err, created: again.ID}
	}
}

func (m *model) askInput(t task.Task) tea.Cmd {
	if t.Input == "" || t.State.Final() {
		m.notice = notice{text: fmt.Sprintf("task %d takes no input; only an unfinished one with --stdin or --pty does", t.ID)}
		return nil
	}
	m.prompt = &prompt{label: fmt.Sprintf("send to task %d: ", t.ID), done: func(line string) tea.Cmd {
		return func() tea.Msg {
			_, err := m.actor.Send(m.ctx, task.RefTo(t.ID), api.SendRequest{Data: task.Text(line + "\n")})
			return acted{err: err}
		}
	}}
	return nil
}

func (m *model) startDaemon(int) tea.Cmd {
	return func() tea.Msg {
		info, err := m.actor.Info(m.ctx)
		return acted{report: fmt.Sprintf("the daemon runs as process %d", info.Pid), err: err}
	}
}

// silence is how long the daemon may say nothing before the user is told.
const silence = 4 * time.Second

func (m *model) daemonNotice() notice {
	switch {
	case m.trouble != nil && !task.Unavailable.Is(m.trouble):
		return failure(m.trouble)
	case m.trouble != nil || m.now.Sub(m.heard) > silence:
		return notice{"no daemon answers, so this is out of date; s starts one", display.Yellow}
	}
	return notice{orEmpty(m.info.Trouble), display.Red}
}
