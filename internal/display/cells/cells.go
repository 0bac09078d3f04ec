// Package cells lays text out in a terminal's cells. It is apart from display, since
// the tables of widths would add to the start of the daemon and the keeper.
package cells

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"taskd/internal/display"
	"taskd/internal/format"
)

const gutter = "  "

// Width counts the cells that text takes.
func Width(text string) int { return ansi.StringWidth(text) }

// Cut shortens text to a width, and marks the cut.
func Cut(text string, width int) string {
	if width < 1 {
		return ""
	}
	return ansi.Truncate(text, width, "…")
}

// Fit cuts or pads text to exactly a width.
func Fit(text string, width int) string {
	text = Cut(text, width)
	return text + strings.Repeat(" ", max(width-Width(text), 0))
}

// Column describes one column of a table.
type Column struct {
	Title string
	Right bool // aligned to the right
	Least int  // it may be cut down to this width; 0 for never
	Rare  bool // it has no title in a table without rows
	Spare int  // where cutting is not enough, columns are left out, the highest first; 0 for never
}

// Cell is untrusted text and its style.
type Cell struct {
	Text  string
	Style display.Style
}

// Table lines cells up. A column without any text is left out.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

// Lines returns the titles and then each row, harmless for a terminal and no wider
// than width, unless that is 0.
func (t Table) Lines(width int, styled bool) []string {
	rows := [][]Cell{nil}
	for _, column := range t.Columns {
		rows[0] = append(rows[0], Cell{column.Title, display.Bold})
	}
	widths := make([]int, len(t.Columns))
	for _, row := range t.Rows {
		row = slices.Clone(row)
		for i := range row {
			row[i].Text = format.Printable(row[i].Text)
			if row[i].Text != "" {
				widths[i] = max(widths[i], Width(row[i].Text), len(t.Columns[i].Title))
			}
		}
		rows = append(rows, row)
	}
	for i, column := range t.Columns {
		if len(t.Rows) == 0 && !column.Rare {
			widths[i] = len(column.Title)
		}
	}
	if width > 0 {
		t.squeeze(widths, width)
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = t.line(row, widths, styled)
		if width > 0 {
			lines[i] = Cut(lines[i], width)
		}
	}
	return lines
}

func (t Table) line(row []Cell, widths []int, styled bool) string {
	var line strings.Builder
	pending := 0 // blanks that are written only if text follows
	for i, cell := range row {
		if widths[i] == 0 {
			continue
		}
		text := Cut(cell.Text, widths[i])
		room := widths[i] - Width(text)
		if t.Columns[i].Right {
			pending, room = pending+room, 0
		}
		if styled {
			text = cell.Style.Paint(text)
		}
		if text != "" {
			line.WriteString(strings.Repeat(" ", pending) + text)
			pending = 0
		}
		pending += room + len(gutter)
	}
	return line.String()
}

// squeeze leaves out spare columns until the others can fit, then cuts the widest first.
func (t Table) squeeze(widths []int, width int) {
	least := make([]int, len(widths))
	for i, column := range t.Columns {
		widths[i] = min(widths[i], width)
		if column.Least > 0 {
			least[i] = min(widths[i], column.Least)
		} else {
			least[i] = widths[i]
		}
	}
	for total(least) > width {
		spare := highest(len(widths), func(i int) int { return t.Columns[i].Spare * min(widths[i], 1) })
		if spare < 0 {
			break
		}
		widths[spare], least[spare] = 0, 0
	}
	for total(widths) > width {
		widest := highest(len(widths), func(i int) int { return widths[i] - least[i] })
		if widest < 0 {
			break
		}
		widths[widest]--
	}
}

func total(widths []int) int {
	sum := -len(gutter)
	for _, width := range widths {
		if width > 0 {
			sum += width + len(gutter)
		}
	}
	return sum
}

// highest returns the index with the highest score above 0, or -1.
func highest(n int, score func(int) int) int {
	best, top := -1, 0
	for i := range n {
		if score(i) > top {
			best, top = i, score(i)
		}
	}
	return best
}
