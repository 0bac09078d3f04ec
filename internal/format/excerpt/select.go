package excerpt

import (
	"bytes"
	"cmp"
	"slices"

	"taskd/internal/format/cause"
	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

const (
	// What must show may take so many times the aim: a whole diff, each frame, a table of figures.
	stretch = 2
	// namesStretch is the same for the names and places of failures.
	namesStretch = 4
	// firstFailures are shown before anything else, and with all their frames.
	firstFailures = 3
	lastTotals    = 4
	lastLines     = 5
)

// In the log of a CI job, ranks choose most lines.
const (
	jobAim, jobNames = 2000, 1500 // characters
	// likelyShare of the best rank makes a failure one to quote, and not one that was only logged.
	likelyShare = .1
)

// ranksOnly reports whether most of the log is of no known kind, so that not being routine says little of a line.
func (l *log) ranksOnly() bool { return l.Log.OfService && l.Failed }

// choose returns the lines to show, and the list of the failures that are not among them.
func (l *log) choose(room Room) (*chooser, string) {
	within := func(chars int) Room { return Room{min(chars, room.Chars), room.Lines} }
	aim, names := l.Aim, min(namesStretch*l.Aim, room.Chars)
	if l.ranksOnly() {
		aim, names = min(aim, jobAim), min(names, jobNames)
	}
	noted := l.writeNotes(names / 2)
	aim += max(noted-aim/2, 0) // names take at most half of it
	wide := max(stretch*l.Aim, aim+l.Aim)

	c := l.newChooser(room)
	all := c.takeWhole(within(aim), l.wanted())
	if !all {
		l.takeFirst(c, within(aim), within(wide))
	}
	listRoom := Room{min(names-noted, room.Chars-c.spent.Chars), (room.Lines - c.spent.Lines + 1) / 2}
	rows := list(l.unnamed(c), listRoom)
	listed := roomOf(rows)
	room = room.minus(listed)
	switch {
	case l.ranksOnly():
		l.takeLikely(c, room)
	case !all:
		l.takeRest(c, within(aim-min(listed.Chars, aim/2)), within(wide-min(listed.Chars, aim/2)))
	}
	if shorter := list(l.unnamed(c), listRoom); listed.holds(roomOf(shorter)) { // some have been chosen by rank
		rows = shorter
	}
	return c, rows
}

func (l *log) newChooser(room Room) *chooser {
	marker := text.Chars(Marker(l.Log.All.Last, l.Log.All.Last, ""))
	if !l.isTight() {
		marker += usualWords
	}
	return newChooser(l.lines, l.Source, l.Log.All, room, marker)
}

// wanted returns the lines that are not routine.
func (l *log) wanted() (lines []int) {
	for i := range l.lines {
		if ln := &l.lines[i]; !ln.isRoutine() && ln.reason != isOfAnotherStep {
			lines = append(lines, i)
		}
	}
	return lines
}

// own returns the failures that are to be shown by themselves: first those with a new pattern, then those at a new place.
func (l *log) own() []*failure {
	var byNews [3][]*failure
	seen := map[string]bool{}
	for _, f := range l.failures {
		if f.warning || f.beside != nil || f.asBefore || f.head < 0 || l.lines[f.head].reason == isOfAnotherStep {
			continue
		}
		at := 0
		for _, key := range [...]string{f.pattern(), f.pattern() + " at " + f.place()} {
			if seen[key] {
				at++
			}
			seen[key] = true
		}
		byNews[at] = append(byNews[at], f)
	}
	return slices.Concat(byNews[:]...)
}

// unnamed returns the failures that no chosen line stands for.
func (l *log) unnamed(c *chooser) []*failure {
	return slices.DeleteFunc(slices.Clone(l.failures), func(f *failure) bool {
		at := f.head
		return f.warning || f.beside != nil || l.ranksOnly() && f.Kind == report.Crash || at >= 0 && c.chosen[at] && !f.asBefore || len(f.lines) > 0 && l.lines[f.lines[0]].reason == isOfAnotherStep
	})
}

// having returns the lines with a reason.
func (l *log) having(r reason) (lines []int) {
	for i := range l.lines {
		if l.lines[i].reason == r {
			lines = append(lines, i)
		}
	}
	return lines
}

func last[T any](n int, of []T) []T  { return of[max(len(of)-n, 0):] }
func first[T any](n int, of []T) []T { return of[:min(len(of), n)] }

// takeFirst takes what comes first when not all fits, in the order of need.
func (l *log) takeFirst(c *chooser, aim, wide Room) {
	failures := l.own()
	if l.ranksOnly() {
		least := likelyShare * slices.MaxFunc(l.lines, func(a, b line) int { return cmp.Compare(a.Rank, b.Rank) }).Rank
		failures = slices.DeleteFunc(failures, func(f *failure) bool {
			return !slices.ContainsFunc(f.lines, func(i int) bool { return l.lines[i].Rank >= least })
		})
	}
	leading := first(firstFailures, failures)
	for _, i := range l.having(isMessage) {
		if l.lines[i].Chars > l.Aim/2 { // it would crowd out all else
			c.cut(i)
		}
	}
	for _, f := range leading {
		said := l.linesOf(f, isMessage)
		if c.take(wide, slices.Concat(first(1, said), l.placeOf(f))...) {
			c.takeEach(aim, first(shortMessage, l.differing(said)))
		}
	}
	if l.failsUnnamed() && !l.ranksOnly() {
		l.takeLikeliest(c, aim)
	}
	for _, f := range leading {
		c.take(wide, f.head)
		c.takeEach(aim, l.linesOf(f, isTitle))
	}
	c.takeEach(wide, slices.Concat(l.having(isStep), l.having(isRunning), backward(last(lastTotals, l.having(isTotal))), l.lastTotalOfEachTool()))
	for _, f := range leading {
		c.takeEach(aim, l.failingSource(f))
	}
	c.takeEach(aim, l.ending())
	for _, f := range leading {
		c.takeEach(Room{aim.Chars / 2, aim.Lines / 2}, last(shortMessage, l.linesOf(f, isOutput)))
	}
	c.takeEach(wide, l.having(isNew))
	c.takeEach(aim, backward(l.having(isPointedAt)))

	for i, f := range leading {
		within := aim
		if i == 0 && !l.ranksOnly() {
			within = wide
		}
		l.takeMessage(c, within, f)
	}
	c.takeWhole(wide, l.having(isAskedFor))
	// A later one is quoted while a list of those after it still fits, and room is left for prints.
	later := failures[len(leading):]
	listed := roomOf(list(later, wide)).Chars
	for i, f := range later {
		said := l.linesOf(f, isMessage)
		within, lines := Room{aim.Chars * 3 / 4, aim.Lines - 1}, slices.Concat(l.linesOf(f, isTitle, isMessage), l.placeOf(f), []int{f.head})
		if f.Kind != report.Diagnostic {
			lines = append(lines, l.failingSource(f)...)
		} else if lines = append(lines, l.underlined(f)...); !l.ranksOnly() { // its quote is hardly longer than its row
			within.Chars = (aim.Chars + wide.Chars) / 2
		}
		if within.Chars -= listed * (len(later) - i - 1) / len(later); c.take(within, lines...) {
			continue
		}
		if len(said) <= 2*cutMessage || !c.take(within, slices.Concat([]int{f.head}, first(1, said), l.placeOf(f))...) {
			break
		}
		l.takeMessage(c, within, f)
	}
}

// lastTotalOfEachTool is for a script that runs several.
func (l *log) lastTotalOfEachTool() (lines []int) {
	seen := map[string]bool{}
	for _, total := range slices.Backward(l.Report.Totals) {
		if i, to := l.between(total.Line, total.Line); i < to && !seen[total.Tool] && l.lines[i].reason == isTotal {
			lines, seen[total.Tool] = append(lines, i), true
		}
	}
	return lines
}

// takeLikeliest stands in for the first failures where no family of tools names any: it takes the
// message, the place and the first values of the reports that rank highest. By price alone, short lines would crowd them out.
func (l *log) takeLikeliest(c *chooser, within Room) {
	var heads []int
	parts := map[int][]int{}
	for i := range l.lines {
		ln := &l.lines[i]
		if ln.Part == cause.Message && !ln.isRoutine() && !ln.Known {
			heads = append(heads, i)
		}
		if ln.Part == cause.Place || ln.Part == cause.Value {
			parts[ln.Report] = append(parts[ln.Report], i)
		}
	}
	slices.SortStableFunc(heads, func(a, b int) int { return cmp.Compare(l.lines[b].Rank, l.lines[a].Rank) })
	for _, head := range first(firstFailures, heads) {
		own := parts[l.lines[head].Report]
		places := slices.DeleteFunc(slices.Clone(own), func(i int) bool { return l.lines[i].Part != cause.Place })
		if c.take(within, append(first(1, places), head)...) {
			c.takeEach(within, first(shortMessage, own))
		}
	}
}

// shortMessage is how many lines of a message say what was expected and what came.
const shortMessage = 4

func backward(lines []int) []int {
	lines = slices.Clone(lines)
	slices.Reverse(lines)
	return lines
}

// takeMessage takes a message whole. Of one that is too long it takes only lines that are true differences.
func (l *log) takeMessage(c *chooser, within Room, f *failure) {
	said := l.linesOf(f, isMessage)
	if c.takeWhole(within, said) {
		return
	}
	for _, i := range said {
		c.ruleOut(i)
	}
	differing := l.differing(said)
	if signed := slices.DeleteFunc(slices.Clone(differing), func(i int) bool { return !isSigned(l.lines[i].Message) }); len(signed) > 0 {
		differing = signed
	}
	if !c.take(within, differing...) {
		c.takeEach(within, slices.DeleteFunc(slices.Clone(differing), func(i int) bool { return !isLabel(l.lines[i].Message) }))
		for n := range min(len(differing), cutMessage) { // from both ends, so that each side has some
			c.take(within, differing[n], differing[len(differing)-1-n])
		}
	}
}

// cutMessage is how many lines are shown of each end of a message that is far too long.
const cutMessage = 12

// differing returns the lines that stand only once in a message, and so not in both what was expected and what came.
func (l *log) differing(said []int) []int {
	copies := map[uint32]int{}
	for _, i := range said {
		copies[l.lines[i].Exact]++
	}
	return slices.DeleteFunc(slices.Clone(said), func(i int) bool { return copies[l.lines[i].Exact] > 1 })
}

// isSigned recognises a changed line of a diff, also behind pytest's E.
func isSigned(message []byte) bool {
	return text.StartsAny(bytes.TrimLeft(bytes.TrimPrefix(message, []byte("E ")), " "), "+", "-")
}

// isLabel recognises the "got:" or "want:" above some lines.
func isLabel(message []byte) bool { return len(message) < 20 && message[len(message)-1] == ':' }

// ending returns the last lines, the last first: what a later step printed, or what was going on.
func (l *log) ending() (lines []int) {
	if l.ranksOnly() && l.Log.Errors > 0 && !l.Stopped {
		return nil
	}
	for i := len(l.lines) - 1; i >= 0 && len(lines) < lastLines; i-- {
		switch ln := &l.lines[i]; {
		case ln.reason == isEmpty || ln.reason == isOfAnotherStep:
		case len(lines) > 0 && (ln.isRoutine() || ln.failure != nil || ln.reason == isKnown || ln.reason == isTotal || l.lines[lines[0]].reason == isTotal), ln.failure != nil && !l.Stopped:
			return lines
		case !ln.isRoutine() || l.Stopped || l.Source.Growing:
			lines = append(lines, i)
		default:
			return lines
		}
	}
	return lines
}
