package top

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/display"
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
	rows     []task.Task   // those of both that pass the filter
	params   []string      // for each row, those that tell it from the others
	places   map[int64]int // in the head of the queue, from 1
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

// compare has the queue in the order of its start, and the rest newest first.
func (l *taskList) compare(a, b task.Task) int {
	if a.State == task.Queued && b.State == task.Queued {
		place := func(t task.Task) int { return cmp.Or(l.places[t.ID], math.MaxInt) }
		return cmp.Or(cmp.Compare(place(a), place(b)), byPriority(a, b))
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(b.ID, a.ID))
}

func byPriority(a, b task.Task) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.ID, b.ID))
}

func (l *taskList) replace(tasks, queue []task.Task, unread int64) {
	l.read, l.unread, l.loaded, l.places = tasks, unread, true, map[int64]int{}
	for i, t := range queue {
		l.places[t.ID] = i + 1
	}
	l.setFilter(l.filter)
}

func (l *taskList) setFound(tasks []task.Task, more bool) {
	l.found, l.searched, l.foundAll = tasks, true, !more
	l.setFilter(l.filter)
}

func (l *taskList) drop(id int64) {
	l.read, l.found = slices.DeleteFunc(l.read, hasID(id)), slices.DeleteFunc(l.found, hasID(id))
	l.setFilter(l.filter)
}

// all prefers the sections' copy of a task, which is read more often.
func (l *taskList) all() []task.Task {
	latest := map[int64]task.Task{}
	for _, t := range slices.Concat(l.found, l.read) {
		latest[t.ID] = t
	}
	return slices.SortedFunc(maps.Values(latest), l.compare)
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
	l.params = display.Differences(l.rows)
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
	l.selected = 0
	if len(l.rows) > 0 {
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
	if len(f.words) == 0 {
		return true
	}
	text := strings.ToLower(strings.Join([]string{
		strconv.FormatInt(t.ID, 10), string(t.State), orEmpty(t.Name), orEmpty(t.Group), orEmpty(t.On), orEmpty(t.Machine), t.Params.String(), t.CommandLine(),
	}, " "))
	return !slices.ContainsFunc(f.words, func(word string) bool { return !strings.Contains(text, word) })
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
