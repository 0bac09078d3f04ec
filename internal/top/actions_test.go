package top

import (
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
)

func TestARemovedTaskLeavesAFilteredListWithoutAnotherSearch(t *testing.T) {
	m := newModel(t.Context(), &api.Client{}, Options{})
	m.list.setFilter(parseFilter("echo"))
	search := answer{ctx: m.searchFeed.restart(m.ctx)}
	both := func() tasksFound {
		return tasksFound{answer: search, tasks: []task.Task{{ID: 2, Argv: []string{"echo"}}, {ID: 1, Argv: []string{"echo"}}}}
	}
	m.handle(both())
	m.handle(acted{removed: 1})
	m.handle(both()) // from a search that was under way
	if rows := m.list.rows; len(rows) != 1 || rows[0].ID != 2 {
		t.Errorf("the rows are %+v, want task 2 alone", rows)
	}
}
