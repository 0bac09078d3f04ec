package excerpt

import (
	"bytes"
	"math"
	"slices"

	"taskd/internal/format/report"
)

const (
	// price is the least worth for which a character is spent on a command's output.
	price = 1e-4
	// rankShare of its rank adds to the worth of a line.
	rankShare = .2
	// sourceFade is left of the worth of source with each line from the one that failed.
	sourceFade = .6
	// leadingSource is what any source of the first failures is worth.
	leadingSource = .015
	// minorWarning is left of the worth of a warning beside failures, and of its further lines.
	minorWarning = .2
)

// takeRest fills the aim with prints, frames and whatever ranks high, and then completes figures and frames.
func (l *log) takeRest(c *chooser, aim, wide Room) {
	l.takeWarnings(c, aim, wide)
	worth, seen := make([]float32, len(l.lines)), map[uint32]bool{}
	shapes, distances := l.shapeShares(), l.distancesFromFailing()
	leading := first(firstFailures, l.own())
	for i := range l.lines {
		ln := &l.lines[i]
		f := ln.failure
		if ln.isRoutine() || f != nil && !f.warning && !f.asBefore && !c.chosen[max(f.head, 0)] {
			c.ruleOut(i)
			continue
		}
		own, rank := reasons[ln.reason].worth, rankShare*ln.Rank
		switch {
		case ln.reason == isAskedFor:
			worth[i] = own
			continue
		case seen[ln.Exact]:
			own = 0
		case ln.reason == isSource && !isVariable(ln):
			own, rank = own*float32(math.Pow(sourceFade, float64(distances[i]-1))), 0
			if slices.Contains(leading, f) {
				own = max(own, leadingSource)
			}
		case ln.reason == isWarning && (len(l.Report.Failures) > 0 || f != nil && f.head != i):
			own *= minorWarning
		}
		if !l.Failed {
			rank = 0
		}
		worth[i], seen[ln.Exact] = (own+rank)*shapes[i], true
	}
	aim.Chars -= aim.Chars / 32 // for markers that turn out longer
	c.fill(aim, worth, price, 0)
	c.takeEach(wide, l.having(isFigure))
	c.takeWhole(wide, l.opening())
	for _, f := range l.warnings() {
		if c.chosen[f.head] {
			c.take(wide, slices.Concat(l.inRole(f, report.Title), l.placeOf(f))...)
		}
	}
	for _, f := range leading {
		c.take(wide, l.linesOf(f, isPlace, isCause)...)
	}
}

// openingShare of the aim is the most that the prints above the first failure may take beside it.
const openingShare = 8

// opening returns what a step has printed before any failure, if that is little.
func (l *log) opening() (lines []int) {
	chars := 0
	for i := 0; i < len(l.lines) && l.lines[i].failure == nil; i++ {
		if ln := &l.lines[i]; ln.reason == isPrint {
			lines, chars = append(lines, i), chars+ln.Chars+1
		}
	}
	if chars > l.Aim/openingShare {
		return nil
	}
	return lines
}

// warnings returns those that are to be shown by themselves.
func (l *log) warnings() []*failure {
	return slices.DeleteFunc(slices.Clone(l.failures), func(f *failure) bool { return !f.warning || f.beside != nil || f.head < 0 })
}

// warningsBesideErrors is how many distinct warnings of a build that failed come before prints: one may explain an error.
const warningsBesideErrors = 6

// takeWarnings takes the warnings of a build, each with its place, and then
// their suggested fixes if they are all that the tool has to say. A fix is shown whole or not at all.
func (l *log) takeWarnings(c *chooser, aim, wide Room) {
	warnings, results := l.warnings(), len(l.Report.Failures) == 0 && !l.Report.Tested
	aim.Chars -= aim.Chars / 4 // for prints
	if results {
		wide = aim
	}
	for i := 0; i < len(warnings) && (results || !l.Report.Tested && i < warningsBesideErrors); i++ {
		c.take(wide, slices.Concat(l.inRole(warnings[i], report.Title), l.placeOf(warnings[i]), []int{warnings[i].head})...)
	}
	for _, f := range warnings {
		for _, i := range f.lines {
			if i != f.head && (!results || !c.chosen[f.head]) && l.lines[i].failure == f {
				c.ruleOut(i)
			}
		}
		if said := l.inRole(f, report.Message); len(said) > 1 && (!results || !c.chosen[f.head] || !c.takeWhole(aim, said)) {
			for _, i := range said[1:] {
				c.ruleOut(i)
			}
		}
	}
}

// isVariable recognises the value of an argument or a local variable, as a report lists it above the source.
func isVariable(ln *line) bool {
	name, _, found := bytes.Cut(ln.Message, []byte(" = "))
	return found && !ln.Indented && !bytes.Contains(name, []byte(" "))
}

// shapeShares returns how much of its worth each line keeps. Of lines that differ only in
// their numbers the first and the last say most, and of a flood or of minor ones they say all.
func (l *log) shapeShares() []float32 {
	type shape struct{ chars, last, seen int }
	shapes := map[uint32]shape{}
	for i := range l.lines {
		ln := &l.lines[i]
		shapes[ln.Shape] = shape{chars: shapes[ln.Shape].chars + ln.Chars, last: i}
	}
	shares := make([]float32, len(l.lines))
	for i := range l.lines {
		ln := &l.lines[i]
		s := shapes[ln.Shape]
		s.seen++
		switch nth := float64(s.seen); {
		case s.last == i:
			shares[i] = 1
		case reasons[ln.reason].worth < reasons[isPlace].worth || s.chars > stretch*l.Aim:
			shares[i] = float32(1 / (nth * nth))
		default:
			shares[i] = float32(1 / math.Sqrt(nth))
		}
		shapes[ln.Shape] = s
	}
	return shares
}

// distancesFromFailing returns for each line how far the nearest message or place is.
func (l *log) distancesFromFailing() []int {
	distances, n := make([]int, len(l.lines)), len(l.lines)
	fails := func(i int) bool { return l.lines[i].reason == isPlace || l.lines[i].reason == isMessage }
	for i, at := 0, -n; i < n; i++ {
		if fails(i) {
			at = i
		}
		distances[i] = 2 * (i - at) // what leads up to a failure says more than what follows it
	}
	for i, at := n-1, 2*n; i >= 0; i-- {
		if fails(i) {
			at = i
		}
		distances[i] = min(distances[i], at-i)
	}
	return distances
}

// jobPrice is the price in the log of a CI job, where the chances add up to usualCause lines.
const jobPrice, usualCause = .72e-4, 5

// jobMost is the most characters that ranks choose of such a log.
const jobMost = 16000

// takeLikely adds the lines of a CI job that are likely enough to be worth their characters.
func (l *log) takeLikely(c *chooser, room Room) {
	worth, expected := make([]float32, len(l.lines)), 0.0
	for i := range l.lines {
		if l.lines[i].reason == isAsBefore {
			c.ruleOut(i)
			continue
		}
		worth[i] = l.lines[i].Rank
		expected += float64(l.lines[i].Alone)
	}
	room.Chars = min(room.Chars, max(jobMost, c.spent.Chars))
	// The more lines are likely, the less each one adds.
	c.fill(room, worth, jobPrice*math.Pow(expected/usualCause, .4), cutShare)
}
