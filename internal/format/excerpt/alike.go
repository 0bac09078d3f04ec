package excerpt

import (
	"fmt"
	"slices"
	"strings"

	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

// A likeness says which failures count as alike.
type likeness uint8

const (
	sameMessage likeness = iota // or the cases of a table, or warnings that differ only in values
	samePlace                   // and a message that differs only in values
	samePattern                 // wherever they are
)

// foldFrom is how many failures must be alike to be listed. The weaker the likeness, the more often they have different causes.
var foldFrom = [...]int{sameMessage: 3, samePlace: 3, samePattern: 6}

const (
	// jobFoldFrom is the same in the log of a CI job, which takes long to repeat.
	jobFoldFrom = 12
	// foldedShare of the aim is what folding must save to be worth a list.
	foldedShare = 8
	// mostDifferences is how many characters two messages may differ in and be alike.
	mostDifferences = 120
)

// foldAlike lists like failures beside the first of them, in place of their reports,
// by ever weaker likeness until all that is left fits.
func (l *log) foldAlike() {
	for by := range likeness(len(foldFrom)) {
		if by > sameMessage && (l.ranksOnly() || l.newChooser(l.Room).takeWhole(Room{min(l.Aim, l.Room.Chars), l.Room.Lines}, l.wanted())) {
			return
		}
		l.fold(by)
	}
}

func (l *log) fold(by likeness) {
	for _, group := range groups(l.failures, func(f *failure) string { return l.keyOf(f, by) }) {
		first := group[0]
		others := slices.DeleteFunc(group[1:], func(f *failure) bool { return text.Chars(f.differences(first)) > mostDifferences })
		switch {
		case l.ranksOnly() && len(others) < jobFoldFrom:
			continue
		case first.warning && !l.failsUnnamed():
		case countAll(others)+1+len(first.alike) < foldFrom[by] || l.charsOf(others) < min(l.Aim, l.Room.Chars)/foldedShare:
			continue
		}
		for _, f := range others {
			first.alike = append(append(first.alike, f), f.alike...)
			f.alike = nil
		}
		for _, f := range first.alike {
			f.beside = first
		}
		slices.SortStableFunc(first.alike, func(a, b *failure) int { return int(a.First - b.First) })
	}
	needed := make([]bool, len(l.lines)) // the name of a file may head others too
	for _, f := range l.failures {
		for _, i := range f.lines {
			needed[i] = needed[i] || f.beside == nil
		}
	}
	for i := range l.lines {
		if ln := &l.lines[i]; ln.failure != nil && !needed[i] && !ln.isRoutine() && ln.reason != isRunning {
			ln.reason = isAlike
		}
	}
}

// countAll counts some failures, with those that are listed beside them.
func countAll(failures []*failure) (n int) {
	for _, f := range failures {
		n += 1 + len(f.alike)
	}
	return n
}

// charsOf measures the lines of some failures that are not routine.
func (l *log) charsOf(failures []*failure) (chars int) {
	for _, f := range failures {
		for _, i := range f.lines {
			if !l.lines[i].isRoutine() {
				chars += l.lines[i].Chars + 1
			}
		}
	}
	return chars
}

// groups sorts failures by a key, in the order of the first of each. An empty key is like no other.
func groups(failures []*failure, key func(*failure) string) (groups [][]*failure) {
	at := map[string]int{}
	for _, f := range failures {
		k := key(f)
		i, known := at[k]
		if !known || k == "" {
			i, at[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}

// keyOf is equal for failures of which a list loses nothing but source and frames.
func (l *log) keyOf(f *failure, by likeness) string {
	said := l.linesOf(f, isMessage, isWarning)
	switch {
	case f.beside != nil || f.asBefore || f.head < 0 || f.Message == "" || f.File == "" && f.Kind != report.FailedTest && !f.warning || len(said) == 0:
		return ""
	case f.warning:
		return "warning " + f.pattern()
	}
	key, telling := fmt.Sprint(f.pattern(), len(said), f.Printed), l.linesOf(f, isOutput, isCause)
	switch {
	case len(f.Message) >= wholeUpTo || len(f.Detail) >= wholeUpTo:
		key, telling = key+f.Message, append(telling, said[1:]...)
	case by == samePattern:
	case by == samePlace, f.Kind == report.FailedTest && f.Detail != "" && f.File != "":
		key += f.place()
	default:
		key, telling = key+f.Message+f.Detail, append(telling, said[1:]...)
	}
	if f.Kind != report.Diagnostic && by == sameMessage && !strings.ContainsFunc(f.Message+f.Detail, isOfValue) { // "assert False" says nothing without its source
		telling = append(telling, l.failingSource(f)...)
	}
	if by == sameMessage {
		key += fmt.Sprint(l.framesBetween(f))
	}
	for _, i := range telling {
		key += fmt.Sprint(" ", l.lines[i].Exact)
	}
	return key
}

// framesBetween returns the project's own places on the way from a test to where it failed, which no list names.
func (l *log) framesBetween(f *failure) []uint32 {
	var places []uint32
	for _, i := range l.linesOf(f, isPlace) {
		if place := l.lines[i].Place; place != 0 && f.Kind != report.Diagnostic && !slices.Contains(places, place) && len(places) < mostFrames {
			places = append(places, place)
		}
	}
	return places[min(1, len(places)):max(len(places)-1, min(1, len(places)))]
}

const mostFrames = 100

// wholeUpTo is the length below which a report surely has all of a message.
const wholeUpTo = 490
