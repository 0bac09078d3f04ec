package excerpt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

// listWidths are how much a list shows of each message: they give way before names do.
var listWidths = [...]int{160, 40, 0}

// Of a failure that is as before, a list shows so much of the message, and values that are no longer than this.
const asBeforeWidth, asBeforeValues = 80, 12

// entry names a failure in a list, after the one before it, whose file it does not repeat.
func (f *failure) entry(before *failure) string {
	sameFile := before != nil && before.File == f.File
	switch {
	case f.Kind != report.FailedTest && sameFile && f.Line > 0:
		return fmt.Sprint(", ", f.Line)
	case f.Kind != report.FailedTest:
		return "; " + cmp.Or(f.place(), string(f.Kind))
	}
	name, suite := f.Name, f.nameOfSuite()
	switch short, class, twice := f.saidTwice(); {
	case before == nil:
	case suite != "" && suite == before.nameOfSuite():
		name = name[len(suite):]
	case twice && strings.Contains(before.Name, " ("+class+"."):
		name = short
	}
	switch {
	case f.File == "" || sameFile && before.Line == f.Line:
		return "; " + name
	case (sameFile || suite == f.File+"::") && f.Line > 0:
		return fmt.Sprintf("; %s (line %d)", name, f.Line)
	}
	return "; " + name + " (" + f.place() + ")"
}

// nameOfSuite returns the part of a test's name that only says where it is, such as "tests/a.py::".
func (f *failure) nameOfSuite() string {
	if file, _, found := strings.Cut(f.Name, "::"); found && strings.Contains(file, ".") {
		return file + "::"
	}
	return ""
}

// saidTwice takes apart a name such as unittest's "test_x (shop.Prices.test_x) [case]".
func (f *failure) saidTwice() (short, class string, twice bool) {
	test, rest, _ := strings.Cut(f.Name, " (")
	class, after, twice := strings.Cut(rest, "."+test+")")
	return test + after, class, twice
}

func clipped(s string, width int) string {
	switch {
	case text.Chars(s) <= width:
		return s
	case width == 0:
		return ""
	}
	return text.FirstChars(s, width) + text.Ellipsis
}

// likeNote counts the failures that are like the first, and names as many as so many characters hold,
// each with its differences. Those that have the same stand together after them, set off by a bar.
func likeNote(first *failure, others []*failure, width, chars int) (note string, complete bool) {
	if len(others) == 0 {
		return "", true
	}
	note = fmt.Sprintf(" [and %d more like it", len(others))
	if first.warning && first.File == "" {
		return note + "]", true
	}
	chars -= len(note + ": ; .]")
	differences := func(f *failure) string {
		all := f.differences(first)
		if f.asBefore && text.Chars(all) > asBeforeValues {
			return ""
		}
		if all = clipped(all, width); f.Cause != first.Cause {
			all += f.causeNote(width)
		}
		if f.Printed != first.Printed {
			all += f.printNote(width)
		}
		return all
	}
	grouped := groups(others, func(f *failure) string { return " " + differences(f) })
	var list strings.Builder
	var before *failure
	if first.Kind == report.FailedTest {
		before = first
	}
	for g, group := range grouped {
		for i, f := range group {
			entry := f.entry(before)
			switch shared := strings.TrimPrefix(differences(f), ":"); {
			case i > 0:
			case len(group) > 1 && shared != "":
				entry = separator(g) + "each with" + shared + ": " + f.entry(nil)[len("; "):]
			case g > 0 && (len(group) > 1 || len(grouped[g-1]) > 1):
				entry = separator(g) + f.entry(nil)[len("; "):] + differences(f)
			default:
				entry += differences(f)
			}
			if chars -= text.Chars(entry); chars < 0 && list.Len() == 0 {
				return note + "]", false
			} else if chars < 0 {
				return note + ": " + text.Printable(list.String()[len("; "):]) + "; " + text.Ellipsis + "]", false
			}
			list.WriteString(entry)
			before = f
		}
	}
	return note + ": " + text.Printable(list.String()[len("; "):]) + "]", true
}

func separator(group int) string {
	if group == 0 {
		return "; "
	}
	return " | "
}

// printWidth is how much a list shows of a test's print, and of the first exception of a chain.
const printWidth = 80

// printNote is the first thing to give way in a list.
func (f *failure) printNote(width int) string {
	if f.print == "" || f.asBefore || width < listWidths[0] {
		return ""
	}
	return " (prints: " + clipped(f.print, printWidth) + ")"
}

func (f *failure) causeNote(width int) string {
	if f.Cause == "" || f.asBefore || width == 0 {
		return ""
	}
	return " (from " + clipped(f.Cause, min(width, printWidth)) + ")"
}

// writeNotes lists beside the first of like failures the others, in about so many characters. It returns how many it took.
func (l *log) writeNotes(chars int) (took int) {
	for _, f := range l.failures {
		if f.head < 0 {
			continue
		}
		share, note := chars-took, &l.lines[f.head].note
		if f.warning && !l.failsUnnamed() {
			share = min(share, l.Aim/8)
		}
		for _, width := range listWidths {
			var complete bool
			if *note, complete = likeNote(f, f.alike, width, share); complete {
				break
			}
		}
		took += text.Chars(*note)
	}
	return took
}

// row is the one line of a failure that is not quoted, below that of another one or none.
func (f *failure) row(above *failure, width int) string {
	var message string
	switch whole := strings.Join(strings.Fields(f.Message+" "+f.Detail), " "); {
	case f.asBefore: // the reader has seen the rest
		message = clipped(f.Message, min(width, asBeforeWidth))
	case width > 0 && (f.contrast() != "" || f.Contrast != "" && text.Chars(whole) > width):
		message = clipped(f.Message, width/2) + lineBreak + clipped(f.sides(), width)
	default:
		message = clipped(whole, width)
	}
	if f.Kind != report.FailedTest || above == nil || above.Line == f.Line {
		above = nil
	}
	row := f.entry(above)[len("; "):]
	if message = strings.TrimSpace(f.code() + " " + message); message != "" {
		row += ": " + message
	}
	return listIndent + text.Printable(row+f.causeNote(width)+f.printNote(width))
}

// The rows of a list stand indented below its heading.
const (
	newsHeading     = "[Also failed:]\n"
	asBeforeHeading = "[As before:]\n"
	listIndent      = " "
)

// list gives a line to each of some failures, or to each group of like ones, and counts those that it has no room for.
func list(failures []*failure, room Room) string {
	var news, old []*failure
	for _, f := range failures {
		if f.asBefore {
			old = append(old, f)
		} else {
			news = append(append(news, f), f.alike...)
		}
	}
	grouped := slices.Concat(groups(news, (*failure).pattern), groups(old, (*failure).pattern))
	for _, width := range listWidths {
		if rows, _, complete := listWithin(grouped, width, room); complete {
			return rows
		}
	}
	count := func(n int) string { return fmt.Sprintf("[Also failed: %d more]\n", n) }
	rows, left, _ := listWithin(grouped, 0, room.minus(roomOf(count(len(news)+len(old)))))
	if left > 0 {
		rows += count(left)
	}
	if !room.holds(roomOf(rows)) {
		return ""
	}
	return rows
}

// listWithin writes the rows of groups while they fit, and counts the failures that are left.
func listWithin(groups [][]*failure, width int, room Room) (rows string, left int, complete bool) {
	var out strings.Builder
	var above *failure
	complete = true
	for _, group := range groups {
		if f := group[0]; left == 0 {
			var row string
			if above == nil || above.asBefore != f.asBefore {
				row, above = f.heading(), nil
			}
			row += f.row(above, width)
			note, named := likeNote(f, group[1:], width, room.Chars-text.Chars(row))
			if row += note + "\n"; room.holds(roomOf(row)) {
				out.WriteString(row)
				room, complete, above = room.minus(roomOf(row)), complete && named, group[len(group)-1]
				continue
			}
		}
		left += len(group)
	}
	return out.String(), left, complete && left == 0
}

func (f *failure) heading() string {
	if f.asBefore {
		return asBeforeHeading
	}
	return newsHeading
}
