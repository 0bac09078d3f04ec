package top

import (
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"
)

// binding is a line of the help, and what its keys do. step is -1 for the keys in
// back and 1 for those in keys.
type binding struct {
	label, help string
	back, keys  []string
	act         func(m *model, step int) tea.Cmd
}

const allTheWay = math.MaxInt32

func bindings() []binding {
	keys := func(names ...string) []string { return names }
	return []binding{
		{"↑ ↓  k j", "select a task; on the full screen, scroll", keys("up", "k"), keys("down", "j"), moving(1)},
		{"Home End", "select the first or the last task", keys("home"), keys("end"), moving(allTheWay)},
		{"Enter", "give the output the full screen, or take it back", nil, keys("enter"), (*model).zoom},
		{"PgUp PgDn", "scroll the output by a page; also b and Space", keys("pgup", "b"), keys("pgdown", "space"), (*model).page},
		{"K J", "scroll the output by a line", keys("K"), keys("J"), scrolling(1)},
		{"g G", "go to its start, or to its end and follow it", keys("g"), keys("G"), scrolling(allTheWay)},
		{"/", "search the output", nil, keys("/"), (*model).askSearch},
		{"n N", "go to the next or the previous match", keys("N"), keys("n"), (*model).nextMatch},
		{"v V", "switch the view: tail, brief, auto, build, head, matches", keys("V"), keys("v"), (*model).switchView},
		{"f", "filter by state, id, name, group, machine, parameter or command", nil, keys("f"), (*model).askFilter},
		{"x", "kill the task", nil, keys("x"), onTask((*model).askKill)},
		{"r", "retry it as a new task", nil, keys("r"), onTask((*model).retry)},
		{"p", "pause or resume it", nil, keys("p"), onTask((*model).togglePause)},
		{"i", "send it a line of input", nil, keys("i"), onTask((*model).askInput)},
		{"d", "remove it and its output", nil, keys("d"), onTask((*model).askRemove)},
		{"s", "start the daemon if there is none", nil, keys("s"), (*model).startDaemon},
		{"Esc", "end the search, then the full screen, then the filter", nil, keys("esc"), (*model).stepBack},
		{"?", "show this help", nil, keys("?"), func(m *model, _ int) tea.Cmd { m.helping = true; return nil }},
		{"q", "quit; the tasks go on", nil, keys("q"), func(*model, int) tea.Cmd { return tea.Quit }},
	}
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	m.notice = notice{}
	switch {
	case name == "ctrl+c" && m.prompt == nil:
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case name == "ctrl+l":
		return tea.ClearScreen
	case m.prompt != nil:
		return m.answerPrompt(key)
	case m.helping:
		m.helping = false
		return nil
	}
	for _, b := range bindings() {
		if slices.Contains(b.keys, name) {
			return b.act(m, 1)
		} else if slices.Contains(b.back, name) {
			return b.act(m, -1)
		}
	}
	return nil
}

func moving(distance int) func(*model, int) tea.Cmd {
	return func(m *model, step int) tea.Cmd {
		if m.zoomed {
			m.output.scroll(step * distance)
		} else {
			m.list.move(step * distance)
		}
		return nil
	}
}

func scrolling(distance int) func(*model, int) tea.Cmd {
	return func(m *model, step int) tea.Cmd {
		m.output.scroll(step * distance)
		return nil
	}
}

func (m *model) page(step int) tea.Cmd { return scrolling(max(m.output.height-1, 1))(m, step) }

func (m *model) zoom(int) tea.Cmd {
	m.zoomed = !m.zoomed
	return nil
}

func (m *model) switchView(step int) tea.Cmd {
	choices, request := views, m.shown
	if m.output.pattern != nil {
		choices, request.pattern = append(slices.Clone(views), matchesView), m.output.pattern.String()
	}
	request.view = choices[(slices.Index(choices, request.view)+step+len(choices))%len(choices)]
	return m.show(request)
}

func (m *model) askSearch(int) tea.Cmd {
	m.prompt = &prompt{label: "search: ", done: m.search}
	return nil
}

func (m *model) search(text string) tea.Cmd {
	if text == "" {
		return m.endSearch()
	}
	pattern, err := compileSearch(text)
	if err != nil {
		m.notice = failure(err)
		return nil
	}
	m.output.search(pattern)
	if m.shown.view == matchesView {
		return m.showMatches()
	}
	m.output.seeking = true
	return nil
}

// seek ends a search once the output is there. It turns to the daemon where the match
// may be in what the view leaves out.
func (m *model) seek() tea.Cmd {
	if !m.output.seeking || !m.output.loaded {
		return nil
	}
	m.output.seeking = false
	if len(m.output.matches) == 0 && (m.output.cut || m.output.newer != nil) {
		return m.showMatches()
	}
	return m.nextMatch(1)
}

func (m *model) showMatches() tea.Cmd {
	return m.show(outputRequest{m.shown.id, matchesView, m.output.pattern.String()})
}

func (m *model) nextMatch(step int) tea.Cmd {
	m.output.jump(step)
	return nil
}

func (m *model) endSearch() tea.Cmd {
	m.output.search(nil)
	if m.shown.view == matchesView {
		return m.show(outputRequest{id: m.shown.id, view: views[0]})
	}
	return nil
}

func (m *model) askFilter(int) tea.Cmd {
	m.zoomed = false
	m.prompt = &prompt{label: "filter: ", text: m.list.filter.text, changed: m.setFilter}
	return nil
}

// setFilter asks the daemon anew, so that old tasks are found too.
func (m *model) setFilter(text string) tea.Cmd {
	before := m.list.filter.states
	m.list.searched = false
	m.list.setFilter(parseFilter(text))
	if slices.Equal(before, m.list.filter.states) {
		return m.followSearch()
	}
	return tea.Batch(m.followTasks(), m.followSearch())
}

func (m *model) stepBack(int) tea.Cmd {
	switch {
	case m.output.pattern != nil:
		return m.endSearch()
	case m.zoomed:
		return m.zoom(0)
	}
	return m.setFilter("")
}
