package top

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/task"
)

// taskList is the upper pane. Its selection is a task and not a row, so a key acts
// on what the user chose however the rows have moved.
type taskList struct {
	read     []task.Task // in the sections
	unread   int64       // tasks that their section had no room for
	found    []task.Task // by the latest search for a filter's words
	searched bool        // that search was for this filter
	foundAll bool
	rows     []task.Task // those of both that pass the filter
	filter   filter
	selected int64 // 0 for none
	wanted   int64 // is selected once it is in the list
	first    int
	loaded   bool
}

func hasID(id int64) func(task.Task) bool { return func(t task.Task) bool { return t.ID == id } }

// rank puts what runs first, then what waits, then what is over.
func rank(t task.Task) int {
	switch {
	case t.State.Final():
		return 2
	case t.State == task.Queued:
		return 1
	}
	return 0
}

func (l *taskList) replace(tasks []task.Task, unread int64) {
	l.read, l.unread, l.loaded = tasks, unread, true
	l.setFilter(l.filter)
}

func (l *taskList) setFound(tasks []task.Task, more bool) {
	l.found, l.searched, l.foundAll = tasks, true, !more
	l.setFilter(l.filter)
}

// all prefers the sections' copy of a task, which is read more often.
func (l *taskList) all() []task.Task {
	latest := map[int64]task.Task{}
	for _, t := range slices.Concat(l.found, l.read) {
		latest[t.ID] = t
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b task.Task) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(b.ID, a.ID)) })
}

// leftOut says that there may be tasks which pass the filter and are not among the rows.
func (l *taskList) leftOut() string {
	switch {
	case l.unread <= 0 || l.searched && l.foundAll:
		return ""
	case len(l.filter.words) == 0:
		return fmt.Sprint(l.unread, " not listed")
	case l.searched:
		return "more not listed"
	}
	return "searching…"
}

func (l *taskList) setFilter(f filter) {
	was := l.index()
	if len(f.words) == 0 {
		l.found = nil
	}
	l.filter, l.rows = f, slices.DeleteFunc(l.all(), func(t task.Task) bool { return !f.passes(t) })
	if slices.ContainsFunc(l.rows, hasID(l.wanted)) {
		l.selected, l.wanted = l.wanted, 0
	}
	if l.index() < 0 {
		l.selectRow(was)
	}
}

func (l *taskList) index() int { return slices.IndexFunc(l.rows, hasID(l.selected)) }

func (l *taskList) current() (task.Task, bool) {
	if i := l.index(); i >= 0 {
		return l.rows[i], true
	}
	return task.Task{}, false
}

func (l *taskList) selectRow(i int) {
	if l.selected = 0; len(l.rows) > 0 {
		l.selected = l.rows[clamp(i, 0, len(l.rows)-1)].ID
	}
}

func (l *taskList) move(by int) {
	l.wanted = 0
	l.selectRow(l.index() + by)
}

func (l *taskList) scrollToSelection(height int) {
	l.first = clamp(clamp(l.first, l.index()-height+1, l.index()), 0, len(l.rows)-height)
}

func (l *taskList) window(height int) []task.Task {
	return l.rows[min(l.first, len(l.rows)):min(l.first+height, len(l.rows))]
}

// clamp prefers low where the bounds cross.
func clamp(n, low, high int) int { return max(low, min(n, high)) }

// filter passes the tasks that are in one of its states and hold all of its words.
type filter struct {
	text   string
	states []task.State
	words  []string
}

func parseFilter(text string) filter {
	f := filter{text: text}
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if states, err := task.ParseStates([]string{word}); err == nil {
			f.states = append(f.states, states...)
		} else {
			f.words = append(f.words, word)
		}
	}
	return f
}

func (f filter) passes(t task.Task) bool {
	if len(f.states) > 0 && !slices.Contains(f.states, t.State) {
		return false
	}
	return !slices.ContainsFunc(f.words, func(word string) bool {
		text := strings.Join([]string{strconv.FormatInt(t.ID, 10), string(t.State), orEmpty(t.Name), orEmpty(t.Group), t.CommandLine()}, " ")
		return !strings.Contains(strings.ToLower(text), word)
	})
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
