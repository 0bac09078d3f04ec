package excerpt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

const (
	// usualWords is about how many characters the words of a marker take.
	usualWords = 16
	// tightRoom is the limit below which markers go without words.
	tightRoom = 500
)

func (l *log) isTight() bool { return l.Room.Chars < tightRoom }

// Marker stands for the lines from first to last, and says what they hold.
func Marker(first, last int64, holds string) string {
	return fmt.Sprintf("[%s %s]\n", text.Ellipsis, strings.TrimSpace(fmt.Sprintf("%d-%d %s", first, last, holds)))
}

// Counted is what a gap holds whose lines are not routine.
func Counted(word string, lines int64) string { return word + ", " + count(lines, "line") }

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func repeatNote(count int64) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprintf(" [repeated %d times]", count)
}

// CutNote ends a line of which only the start is shown.
func CutNote(number int64) string {
	return fmt.Sprintf("%s [rest of line %d truncated by taskd]", text.Ellipsis, number)
}

// quote reads a line again, and adds its notes.
func (c *chooser) quote(src text.Source, ln *line, i int) (string, error) {
	raw, err := src.Read(ln.Offset, ln.Offset+int64(ln.Length))
	shown := new(text.Cleaner).Shown(raw)
	quote := text.Valid(string(shown[min(ln.Stamp, len(shown)):]))
	if c.items[i].cut {
		quote = text.FirstChars(quote, min(c.width, text.Chars(quote)-1)) + CutNote(ln.Number)
	}
	return quote + repeatNote(ln.Count) + ln.note + "\n", err
}

// layOut writes the chosen lines with a marker for each gap, and then the list of the other failures.
func (l *log) layOut(c *chooser, list string) (Excerpt, error) {
	e := Excerpt{lines: l.lines}
	var out strings.Builder
	next, above := l.Log.All.First, -1
	for i := 0; i <= len(l.lines); i++ {
		end := l.Log.All.Last + 1
		if i < len(l.lines) {
			if l.lines[i].shown, end = false, l.lines[i].Number; !c.chosen[i] {
				continue
			}
		}
		from := i
		if next < end && (!l.CauseOnly || above >= 0 && i < len(l.lines)) {
			gap := text.LineRange{First: next, Last: end - 1}
			if m := Marker(next, end-1, l.holds(c, gap, above+1, i)); l.isShorter(c, above, i, text.Chars(m)) {
				from = above + 1
			} else {
				out.WriteString(m)
				e.Gaps = append(e.Gaps, gap)
			}
		}
		for j := from; j <= i && j < len(l.lines); j++ {
			quote, err := c.quote(l.Source, &l.lines[j], j)
			if err != nil {
				return Excerpt{}, err
			}
			out.WriteString(quote)
			l.lines[j].shown, next = true, l.lines[j].Last()+1
			e.Shown++
		}
		above = i
	}
	if e.Shown > 0 || list != "" || !slices.ContainsFunc(l.lines, func(ln line) bool { return !ln.isRoutine() }) {
		e.Text = out.String() + list
	}
	return e, nil
}

// isShorter reports whether the lines between two take no more room than their marker.
func (l *log) isShorter(c *chooser, above, below, marker int) bool {
	for i := above + 1; i < below; i++ {
		if marker -= c.items[i].chars; marker < 0 || !c.items[i].quotable || !c.items[i].follows || l.lines[i].reason == isAsBefore || !c.fillsGaps && i > above+1 {
			return false
		}
	}
	return c.items[below].follows
}

// holds names most of a gap's lines, and counts those that are not routine. The judged ones are from from to to.
func (l *log) holds(c *chooser, gap text.LineRange, from, to int) string {
	if l.isTight() {
		return ""
	}
	var routine, other tally
	next := gap.First
	for i := from; i < to; i++ {
		ln := &l.lines[i]
		l.tallyUnjudged(next, ln.Number-1, &routine, &other)
		switch next = ln.Last() + 1; {
		case ln.reason == isEmpty:
		case ln.reason == isAlike && ln.failure.warning && !c.chosen[ln.failure.beside.head]: // nothing stands for it
			other.add(reasons[isWarning].gap, ln.Count)
		case ln.isRoutine():
			routine.add(ln.word(), ln.Count)
			routine.failed = routine.failed || ln.listsFailure()
		default:
			other.add(ln.word(), ln.Count)
			other.failed = other.failed || ln.failure != nil && !ln.failure.warning && ln.failure.head == i
		}
	}
	l.tallyUnjudged(next, gap.Last, &routine, &other)
	switch {
	case other.total == 0:
		return cmp.Or(routine.most(), reasons[isEmpty].gap)
	case other.failed:
		return Counted(reasons[isTitle].gap, other.total)
	case routine.total > other.total:
		return routine.most() + ", " + count(other.total, "other line")
	}
	return Counted(other.most(), other.total)
}

// tallyUnjudged counts lines of a long log of which only the report knows.
func (l *log) tallyUnjudged(first, last int64, routine, other *tally) {
	if first > last {
		return
	}
	left := last - first + 1
	at, _ := slices.BinarySearchFunc(l.Report.Routine, first, func(run report.Run, number int64) int { return cmp.Compare(run.Last, number) })
	for _, run := range l.Report.Routine[at:] {
		if run.First > last || l.Selected {
			break
		}
		n := min(run.Last, last) - max(run.First, first) + 1
		routine.add(run.Kind.String(), n)
		left -= n
	}
	other.add(reasons[isPrint].gap, left)
}

// A tally counts lines by their word.
type tally struct {
	words  []string
	counts []int64
	total  int64
	failed bool // some name a test that failed
}

func (t *tally) add(word string, lines int64) {
	at := slices.Index(t.words, word)
	if at < 0 {
		at, t.words, t.counts = len(t.words), append(t.words, word), append(t.counts, 0)
	}
	t.counts[at] += lines
	t.total += lines
}

// most returns the word of the most lines, unless some are of failures. Each test that passed takes a line or two of progress with it.
func (t *tally) most() string {
	if t.total == 0 {
		return ""
	}
	most := slices.Max(t.counts)
	at := slices.Index(t.words, report.Passed.String())
	for _, r := range [...]reason{isAsBefore, isAlike} {
		if !slices.Contains(t.words, reasons[r].gap) {
			continue
		} else if at >= 0 && t.counts[at]*2 > t.total {
			return "passed and " + reasons[r].gap
		}
		return reasons[r].gap
	}
	if at >= 0 && t.counts[at]*3 >= most {
		if t.failed {
			return "passed and failed"
		} else if slices.Contains(t.words, report.Skipped.String()) {
			return "passed and skipped"
		}
		return t.words[at]
	}
	return t.words[slices.Index(t.counts, most)]
}
