package top

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

const searchPageSize = 2000

// tasksFound are the newest of all tasks that pass the filter. They have a feed of
// their own, since reading a long history must not hold up the sections.
type tasksFound struct {
	answer
	tasks []task.Task
	more  bool // others pass too
	seq   int64
}

func (m *model) followSearch() tea.Cmd {
	ctx := m.searchFeed.restart(m.ctx)
	if len(m.list.filter.words) == 0 {
		return nil
	}
	search := m.searcher()
	return func() tea.Msg {
		answer{ctx: ctx}.rest() // the next key may change the filter
		return search(ctx)
	}
}

func (m *model) takeFound(found tasksFound) tea.Cmd {
	if found.outdated() {
		return nil
	}
	if found.err == nil {
		m.list.setFound(found.tasks, found.more)
	}
	client, search := m.watcher, m.searcher()
	return func() tea.Msg {
		found.rest()
		for found.err == nil {
			news, err := client.Events(found.ctx, found.seq, time.Minute)
			if err != nil || len(news.Events) > 0 {
				break
			}
		}
		return search(found.ctx)
	}
}

func (m *model) searcher() func(context.Context) tasksFound {
	client, query, wanted := m.watcher, m.listQuery(), m.list.filter
	query.Limit = searchPageSize
	return func(ctx context.Context) (found tasksFound) {
		began := time.Now()
		err := found.read(ctx, client, query, wanted)
		found.answer = answer{ctx, time.Since(began), err}
		return found
	}
}

func (f *tasksFound) read(ctx context.Context, client *api.Client, query api.ListQuery, wanted filter) error {
	for {
		page, err := client.List(ctx, query)
		if err != nil {
			return err
		}
		if query.Before == 0 {
			f.seq = page.Seq
		}
		for _, t := range page.Tasks {
			t.Argv = clipped(t.Argv)
			if !wanted.passes(t) {
				continue
			}
			f.more = len(f.tasks) == sectionSize
			if f.more {
				return nil
			}
			f.tasks = append(f.tasks, t)
		}
		if page.Next == nil {
			return nil
		}
		query.Before = *page.Next
	}
}
