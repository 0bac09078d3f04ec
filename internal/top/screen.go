package top

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"taskd/internal/display"
	"taskd/internal/display/cells"
	"taskd/internal/format"
	"taskd/internal/task"
)

// The screen is the summary, the titles and rows of the list, a rule, the output and
// the last line. On the full screen the list is left out.
const (
	frameHeight    = 3
	fewestListRows = 3
	hints          = "? help  ↑↓ select  / search  v view  f filter  x kill  r retry  p pause  q quit"
)

func (m *model) listHeight() int {
	if m.zoomed {
		return 0
	}
	return max(min(max(len(m.list.rows), fewestListRows), (m.height-frameHeight-1)/2), 1)
}

func (m *model) outputHeight() int {
	if m.zoomed {
		return max(m.height-frameHeight, 0)
	}
	return max(m.height-frameHeight-1-m.listHeight(), 0)
}

func (m *model) View() tea.View {
	if m.width < 1 || m.height < 1 {
		return tea.View{AltScreen: true}
	}
	lines := []string{m.summary()}
	switch {
	case m.helping:
		lines = append(lines, helpLines()...)
	case m.zoomed:
		lines = append(append(lines, m.rule()), m.outputLines()...)
	default:
		lines = append(lines, exactly(m.listHeight()+1, m.listLines())...)
		lines = append(append(lines, m.rule()), m.outputLines()...)
	}
	last := m.lastLine()
	lines = append(exactly(m.height-1, lines), last)
	for i := range lines {
		lines[i] = cells.Cut(lines[i], m.width)
	}
	view := tea.View{Content: strings.Join(lines, "\n"), AltScreen: true}
	if m.prompt != nil {
		view.Cursor = tea.NewCursor(cells.Width(last), m.height-1)
	}
	return view
}

func exactly(n int, lines []string) []string { return append(lines, make([]string, n)...)[:n] }

func (m *model) summary() string {
	parts := []string{display.Bold.Paint("taskd")}
	if trouble := m.daemonNotice(); trouble.text != "" {
		return parts[0] + "  " + trouble.style.Paint(format.Printable(trouble.text))
	}
	if m.list.filter.text != "" {
		parts = append(parts, display.Reverse.Paint("filter: "+format.Printable(m.list.filter.text)))
	}
	if m.options.Group != "" {
		parts = append(parts, display.Reverse.Paint("group: "+format.Printable(m.options.Group)))
	}
	for _, state := range task.States {
		if n := m.info.Tasks[state]; n > 0 {
			parts = append(parts, display.StateStyle(state).Paint(fmt.Sprint(n, " ", state)))
		}
	}
	return strings.Join(parts, "  ")
}

// columns leave the parameters of a sweep more room than its command, which its rows share.
func columns(sweep bool) []cells.Column {
	leastOfTask := 20
	if sweep {
		leastOfTask = 8
	}
	return []cells.Column{
		{Title: "ID", Right: true},
		{Title: "STATE"},
		{Title: "AGE", Right: true, Spare: 2},
		{Title: "TOOK", Right: true, Spare: 3},
		{Title: "GROUP", Least: 8, Spare: 5},
		{Title: "MACHINE", Least: 8, Spare: 1},
		{Title: "SLOT", Least: 4, Spare: 4},
		{Title: "TASK", Least: leastOfTask},
		{Title: "PARAMS", Least: 24},
	}
}

// title is what the user knows a task by. The lines of a batch file share their name.
func title(t task.Task) string {
	if t.Name != nil && t.Batch != 0 && len(t.Params) == 0 {
		return *t.Name + ": " + t.CommandLine()
	}
	return cmp.Or(orEmpty(t.Name), t.CommandLine())
}

// withParams puts them first, as a shell would set them, so that a cut spares them.
func withParams(text string, t task.Task) string {
	if len(t.Params) == 0 {
		return text
	}
	return t.Params.String() + " " + text
}

// listLines lays the last lines out apart, so that the columns stay put as they change.
func (m *model) listLines() []string {
	tasks := m.list.window(m.listHeight())
	if len(tasks) == 0 {
		return []string{"", "  " + display.Faint.Paint(m.whyEmpty())}
	}
	params := m.list.params[m.list.first:][:len(tasks)]
	sweep, share := strings.Join(params, "") != "", m.width*3/5
	if sweep {
		share = m.width * 3 / 4
	}
	table := cells.Table{Columns: columns(sweep)}
	for i, t := range tasks {
		table.Rows = append(table.Rows, []cells.Cell{
			{Text: strconv.FormatInt(t.ID, 10)},
			{Text: display.State(t), Style: display.StateStyle(t.State)},
			{Text: display.Age(m.now.Sub(t.CreatedAt))},
			{Text: display.Took(t, m.now)},
			{Text: orEmpty(t.Group)},
			{Text: orEmpty(t.Machine)},
			{Text: orEmpty(t.Slot)},
			{Text: title(t)},
			{Text: params[i]},
		})
	}
	const narrowest = 40
	lines, widest := table.Lines(max(share, narrowest), true), 0
	for _, line := range lines {
		widest = max(widest, cells.Width(line))
	}
	lines[0] = "  " + cells.Fit(lines[0], widest+2) + display.Bold.Paint("LAST LINE")
	if m.list.leftOut() != "" {
		note := " " + m.list.leftOut()
		lines[0] = cells.Fit(lines[0], m.width-cells.Width(note)) + display.Faint.Paint(note)
	}
	for i, t := range tasks {
		note := cmp.Or(format.Printable(cmp.Or(orEmpty(t.Reason), display.OtherCode(t))), m.lastLines[t.ID].text)
		line := cells.Fit(lines[i+1], widest+2) + display.Faint.Paint(note)
		lines[i+1] = "  " + line
		if t.ID == m.list.selected {
			lines[i+1] = display.Reverse.Paint(cells.Fit("> "+ansi.Strip(line), m.width))
		}
	}
	return lines
}

func (m *model) whyEmpty() string {
	switch {
	case !m.list.loaded:
		return ""
	case m.list.leftOut() != "":
		return m.list.leftOut()
	case m.list.filter.text != "":
		return "no task passes the filter; Esc clears it"
	}
	return "no tasks yet; start one with `taskctl submit -- CMD`"
}

// rule says whose output is below it, and which part.
func (m *model) rule() string {
	t, ok := m.list.current()
	if !ok {
		return display.Faint.Paint(strings.Repeat("─", m.width))
	}
	right := " " + m.position() + " "
	left := cells.Cut(fmt.Sprintf(" %d %s", t.ID, format.Printable(withParams(t.CommandLine(), t))), m.width-cells.Width(right)-4) + " "
	between := strings.Repeat("─", max(m.width-cells.Width(left+right)-2, 0))
	return display.Faint.Paint("─") + display.Bold.Paint(left) + display.Faint.Paint(between) + right + display.Faint.Paint("─")
}

func (m *model) position() string {
	p, parts := &m.output, []string{m.shown.view}
	if p.view != "" && p.view != m.shown.view {
		parts[0] += ": " + format.Printable(p.view)
	}
	switch {
	case p.pattern == nil || !p.loaded:
	case len(p.matches) == 0 && p.cut:
		parts = append(parts, "no match in this part")
	case len(p.matches) == 0:
		parts = append(parts, "no match")
	case p.current == 0:
		parts = append(parts, fmt.Sprint(len(p.matches), " found"))
	default:
		parts = append(parts, fmt.Sprintf("match %d of %d", p.current, len(p.matches)))
	}
	if p.first < p.lastFirst() {
		parts = append(parts, fmt.Sprintf("%d%%", 100*(p.first+p.height)/len(p.rows)))
	}
	if p.newer != nil {
		parts = append(parts, "G for newer")
	}
	return strings.Join(parts, " · ")
}

func (m *model) outputLines() []string {
	if t, ok := m.list.current(); ok && m.output.loaded && m.output.text == "" && m.shown.view != matchesView {
		return []string{display.Faint.Paint("no output; " + format.Printable(t.Outcome()))}
	}
	return m.output.lines()
}

func (m *model) lastLine() string {
	switch {
	case m.prompt != nil:
		// The end of a long answer is where the typing goes on.
		line := display.Bold.Paint(format.Printable(m.prompt.label)) + format.Printable(m.prompt.text)
		return ansi.TruncateLeft(line, max(cells.Width(line)-m.width+1, 0), "")
	case m.notice.text != "":
		return m.notice.style.Paint(format.Printable(m.notice.text))
	case m.helping:
		return display.Faint.Paint("any key goes back")
	}
	return display.Faint.Paint(hints)
}

func helpLines() []string {
	const labelWidth = 12
	lines := []string{""}
	for _, b := range bindings() {
		lines = append(lines, "  "+display.Bold.Paint(cells.Fit(b.label, labelWidth))+b.help)
	}
	return lines
}
