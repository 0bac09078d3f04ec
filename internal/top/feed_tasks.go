package top

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

const (
	// sectionSize bounds each section apart, so that a long queue cannot crowd out what runs.
	sectionSize = 300
	// Output and the reason for a wait change without an event.
	quietRefresh = time.Second
)

// sections are in the order that tasks go through them, and are read in it, so that
// a task which moves on between two reads is seen twice and not missed.
var sections = [...][]task.State{
	{task.Queued},
	{task.Running, task.Paused},
	slices.DeleteFunc(slices.Clone(task.States), func(s task.State) bool { return !s.Final() }),
}

const queuedSection, finishedSection = 0, len(sections) - 1

type tasksRead struct {
	answer
	query api.ListQuery
	pages [len(sections)]api.Page
	held  []task.Task // the selected task, where its section has no room for it
	info  api.Info
}

func (m *model) listQuery() (query api.ListQuery) {
	query.Group, query.States, query.Limit = m.options.Group, task.Convert[string](m.list.filter.states), sectionSize
	return query
}

func (m *model) followTasks() tea.Cmd {
	first := tasksRead{query: m.listQuery()}
	ctx, client, selected := m.listFeed.restart(m.ctx), m.watcher, m.list.selected
	return func() tea.Msg { return first.again(ctx, client, selected, true) }
}

func (m *model) takeTasks(read tasksRead) tea.Cmd {
	if read.outdated() {
		return nil
	}
	m.trouble = read.err
	if read.err == nil {
		m.heard, m.info = m.now, read.info
		m.list.replace(read.tasks(), read.pages[queuedSection].Tasks, read.unread())
	}
	client, selected := m.watcher, m.list.selected
	return func() tea.Msg {
		read.rest()
		changed := read.err != nil
		if !changed {
			news, err := client.Events(read.ctx, read.seq(), quietRefresh)
			changed = err != nil || len(news.Events) > 0
		}
		return read.again(read.ctx, client, selected, changed)
	}
}

func (r tasksRead) again(ctx context.Context, client *api.Client, selected int64, changed bool) tasksRead {
	r.answer = timed(ctx, func() (err error) {
		if err := r.readSections(ctx, client, changed); err != nil {
			return err
		}
		r.held = nil
		if selected != 0 && !slices.ContainsFunc(r.tasks(), hasID(selected)) {
			if t, err := client.Status(ctx, task.RefTo(selected)); err == nil {
				r.held = []task.Task{t}
			}
		}
		r.info, err = client.Info(ctx)
		return err
	})
	return r
}

func (r *tasksRead) readSections(ctx context.Context, client *api.Client, changed bool) (err error) {
	for i, states := range sections {
		query := r.query
		query.States = slices.DeleteFunc(task.Convert[string](states), func(state string) bool {
			return len(r.query.States) > 0 && !slices.Contains(r.query.States, state)
		})
		if len(query.States) == 0 || i == finishedSection && !changed {
			continue
		}
		if i == queuedSection {
			r.pages[i], err = listQueue(ctx, client, query)
		} else {
			r.pages[i], err = client.List(ctx, query)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func listQueue(ctx context.Context, client *api.Client, query api.ListQuery) (api.Page, error) {
	query.Order = api.OrderQueue
	return client.List(ctx, query)
}

// seq is the newest event that every section has seen.
func (r tasksRead) seq() (oldest int64) {
	for _, page := range r.pages {
		if page.Tasks != nil && (oldest == 0 || page.Seq < oldest) {
			oldest = page.Seq
		}
	}
	return oldest
}

func (r tasksRead) tasks() []task.Task {
	latest := map[int64]task.Task{}
	for _, page := range append(r.pages[:], api.Page{Tasks: r.held}) {
		for _, t := range page.Tasks {
			t.Argv = clipped(t.Argv)
			latest[t.ID] = t
		}
	}
	return slices.Collect(maps.Values(latest))
}

// clipped keeps more of a command than a screen shows. Laying out a whole one, which
// may have megabytes, would delay every key.
func clipped(argv []string) []string {
	room := 1000
	for i, word := range argv {
		if len(word) > room {
			return append(argv[:i:i], strings.ToValidUTF8(word[:max(room, 0)], "")+"…")
		}
		room -= len(word) + 1
	}
	return argv
}

func (r tasksRead) unread() (n int64) {
	for _, page := range r.pages {
		n += page.Total - int64(len(page.Tasks))
	}
	return n - int64(len(r.held))
}

// lastLine is the last line that is not blank in the first size bytes of an output.
type lastLine struct {
	text string
	size int64
}

type lastLinesRead map[int64]lastLine

// readLastLines asks for those on the screen that are out of date.
func (m *model) readLastLines() tea.Cmd {
	stale := lastLinesRead{}
	for _, t := range m.list.window(m.listHeight()) {
		if known := m.lastLines[t.ID]; known.size != t.OutputBytes {
			stale[t.ID] = lastLine{known.text, t.OutputBytes}
		}
	}
	if m.readingLines || len(stale) == 0 {
		return nil
	}
	m.readingLines = true
	ctx, client := m.ctx, m.watcher
	return func() tea.Msg {
		// A header with the longest of paths leaves room for a line.
		query := api.OutputQuery{Budget: task.Budget{View: "tail", MaxChars: 6000, MaxLines: task.HighestMaxLines}}
		for id, line := range stale {
			output, err := client.Output(ctx, task.RefTo(id), query)
			if err != nil {
				answer{ctx: ctx, err: err}.rest()
				clear(stale)
				break
			}
			text := strings.TrimSpace(harmless(output.Content))
			stale[id] = lastLine{strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:]), line.size}
		}
		return stale
	}
}

func (m *model) takeLastLines(read lastLinesRead) {
	for _, t := range slices.Concat(m.list.read, m.list.found) {
		if _, fresh := read[t.ID]; !fresh && m.lastLines[t.ID].size > 0 {
			read[t.ID] = m.lastLines[t.ID]
		}
	}
	m.lastLines, m.readingLines = read, false
}
