package top

import (
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
)

func TestARemovedTaskLeavesTheListWithoutAnotherRead(t *testing.T) {
	m := newModel(t.Context(), &api.Client{}, Options{})
	m.list.setFilter(parseFilter("echo"))
	sections, search := answer{ctx: m.listFeed.restart(m.ctx)}, answer{ctx: m.searchFeed.restart(m.ctx)}
	both := func() []task.Task {
		return []task.Task{{ID: 2, Argv: []string{"echo"}}, {ID: 1, Argv: []string{"echo"}}}
	}
	deliver := func() {
		m.handle(tasksRead{answer: sections, held: both()})
		m.handle(tasksFound{answer: search, tasks: both()})
	}
	deliver()
	m.handle(acted{removed: 1})
	deliver() // from reads that were under way
	if rows := m.list.rows; len(rows) != 1 || rows[0].ID != 2 {
		t.Errorf("the rows are %+v, want task 2 alone", rows)
	}
}
