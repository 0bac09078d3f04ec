package format

import (
	"strings"

	"taskd/internal/format/text"
)

// A draft is the text of a reshaped view, and the gaps that are marked in it.
type draft struct {
	strings.Builder
	gaps []LineRange
}

// skip marks the lines from first to last, if there are any.
func (d *draft) skip(first, last int64) {
	if first <= last {
		d.WriteString(gapMarker(first, last))
		d.gaps = append(d.gaps, LineRange{First: first, Last: last})
	}
}

// writeRows writes rows in order, with a marker for each run of lines in all
// that no row accounts for. A row may reach past those that follow it.
func (d *draft) writeRows(rows []row, all LineRange) {
	next := all.First
	for _, r := range rows {
		d.skip(next, r.first-1)
		d.WriteString(r.text)
		d.WriteByte('\n')
		next = max(next, r.last+1)
	}
	d.skip(next, all.Last)
}

func (d *draft) view() View { return View{Content: d.String(), Truncated: true, Gaps: d.gaps} }

// A rowList gathers the rows of a view that shows the first items of the output.
type rowList struct {
	rows   []row
	items  int
	chars  int
	strays strays
}

func (l *rowList) add(line string, number int64) {
	l.rows = append(l.rows, row{line, number, number})
	l.chars += text.Chars(line) + 1
}

// absorb lets the latest row account for a line that directly follows it.
func (l *rowList) absorb(number int64) bool {
	last := len(l.rows) - 1
	if last < 0 || l.rows[last].last != number-1 {
		return false
	}
	l.rows[last].last = number
	return true
}

// view shows as many rows as fit. It is empty if no line was of the view's kind.
func (l *rowList) view(lines *text.Reader, opt Options) (View, error) {
	all, err := lines.Finish()
	if err != nil || l.items == 0 {
		return View{}, err
	}
	return l.strays.fitView(len(l.rows), opt.budget(), func(n int, strays []row) View {
		var out draft
		out.writeRows(withStrays(l.rows[:n], strays), all)
		return out.view()
	}), nil
}
