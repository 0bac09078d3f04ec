package format

import (
	"bytes"
	"slices"

	"taskd/internal/format/text"
)

// strayReach is how many bytes a list is searched for strays unless its command
// failed. Past it, lines are only counted, which is several times faster.
const strayReach = 8 << 20

// strays are the lines that are foreign to a view's kind, such as an error among
// matches. The view's counts do not apply to them.
type strays struct {
	rows  []row
	chars int
}

// seeksStrays reports whether a list that is full should read on.
func seeksStrays(lines *text.Reader, opt Options) bool {
	return opt.Failed || lines.Offset-opt.Cursor < strayReach
}

// add keeps a row. Of far more than the limit holds, it forgets the middle.
func (s *strays) add(r row, maxChars int) {
	s.rows = append(s.rows, r)
	s.chars += len(r.text) + 1
	if s.chars/16 > maxChars && len(s.rows) >= 4 {
		s.rows, s.chars = s.ends(len(s.rows)/2), 0
		for _, kept := range s.rows {
			s.chars += len(kept.text) + 1
		}
	}
}

// addLine keeps the current line. An empty one goes with the stray above it.
func (s *strays) addLine(lines *text.Reader, maxChars int) {
	if len(bytes.TrimSpace(lines.Text)) > 0 {
		s.add(row{text.Clip(lines.Text), lines.Number, lines.Number}, maxChars)
	} else if last := len(s.rows) - 1; last >= 0 && s.rows[last].last == lines.Number-1 {
		s.rows[last].last++
	}
}

// ends returns n rows from both ends, the last of them before all others.
func (s *strays) ends(n int) []row {
	return slices.Concat(s.rows[:n/2], s.rows[len(s.rows)-(n+1)/2:])
}

// fitView returns the layout of the most items and strays that the room holds, or an empty
// view if it holds none. Strays have the first claim to half of it, and get what the items leave.
func (s *strays) fitView(items int, room budget, layOut func(items int, strays []row) View) View {
	fits := func(room budget, items, strays int) bool {
		return room.holds(costOf(layOut(items, s.ends(strays)).Content))
	}
	kept := most(len(s.rows), func(n int) bool {
		return fits(budget{room.chars / 2, room.lines / 2}, 0, n)
	})
	if kept == 0 && len(s.rows) > 0 && fits(room, 0, 1) {
		kept = 1
	}
	items = most(items, func(n int) bool { return fits(room, n, kept) })
	kept += most(len(s.rows)-kept, func(n int) bool { return fits(room, items, kept+n) })
	if items+kept == 0 {
		return View{}
	}
	return layOut(items, s.ends(kept))
}

// withStrays adds to the first rows of a list the strays that come after them.
func withStrays(rows, strays []row) []row {
	for len(rows) > 0 && len(strays) > 0 && strays[0].first <= rows[len(rows)-1].last {
		strays = strays[1:]
	}
	return slices.Concat(rows, strays)
}
