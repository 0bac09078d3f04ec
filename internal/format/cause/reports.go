package cause

import (
	"bytes"

	"taskd/internal/format/text"
)

// A report is what a tool says of one failure: a test's title or a diagnostic,
// and the lines below it.
type report struct {
	head, end int // entries; end is exclusive
	verdict   int // the line that says that the test failed, if it stands apart; else head
	test      bool
	python    bool // its frames run from the outermost to the innermost

	// Entries, or -1: what says what is wrong, and the first and last places in the project's own code.
	message, firstPlace, firstFrame, lastPlace int

	said, masked uint32 // hashes of its messages and values, with their numbers and without
	first        int32  // the earlier report that it is like, from 1; else 0
	repeats      bool   // it is that report, printed again
	alike        int    // how many later reports are like it
	ordinal      int    // among the full reports of its step that are like no earlier one
}

// full tells a report from a line in a list of the tests that failed.
func (r *report) full() bool { return r.message >= 0 || r.firstPlace >= 0 }

// nearest returns the innermost place in the project's own code, or -1.
func (r *report) nearest() int {
	switch {
	case r.python:
		return r.lastPlace
	case r.firstFrame >= 0:
		return r.firstFrame
	}
	return r.firstPlace
}

// reportOf returns the report that an entry belongs to, or nil.
func (l *Log) reportOf(e *entry) *report {
	if e.report == 0 {
		return nil
	}
	return &l.reports[e.report-1]
}

func (l *Log) findReports() {
	var open *report
	started := map[uint32]int32{} // tests whose output stands above their verdict
	for i := range l.entries {
		e := &l.entries[i]
		if open != nil && l.endsReport(open, i) {
			open = nil
		}
		if earlier := started[e.test]; e.has(endsTest) && e.isError() && earlier != 0 {
			delete(started, e.test)
			e.report, open = earlier, nil
			l.reportOf(e).verdict = i
			continue
		}
		if l.opensReport(open, i) {
			l.reports = append(l.reports, report{head: i, verdict: i, test: e.has(namesTest | opensTest), message: -1, firstPlace: -1, firstFrame: -1, lastPlace: -1})
			open = &l.reports[len(l.reports)-1]
		}
		if open == nil {
			continue
		}
		e.report = int32(len(l.reports))
		open.add(e, i)
		if head := &l.entries[open.head]; head.has(opensTest) && open.full() && started[head.test] == 0 {
			started[head.test] = e.report
		}
	}
	for i := range l.reports {
		r := &l.reports[i]
		if r.message >= 0 {
			l.entries[r.message].traits |= isMessage
		}
		if r.nearest() >= 0 {
			l.entries[r.nearest()].traits |= isNearest
		}
	}
	l.findAlike()
}

func (l *Log) opensReport(open *report, i int) bool {
	e := &l.entries[i]
	switch {
	case e.has(opensTest):
		return e.has(inFailed)
	case !e.isError() || e.has(opensFailures):
		return false
	case open == nil || e.has(namesTest):
		return true
	}
	head := &l.entries[open.head]
	if open.test {
		return e.has(located) && e.has(fromTool) && !e.has(inFailed) && e.indent <= head.indent
	}
	return e.indent <= head.indent && !e.has(endsTraceback) && !(e.has(marksEach) && head.has(marksEach))
}

func (l *Log) endsReport(open *report, i int) bool {
	head, e := &l.entries[open.head], &l.entries[i]
	switch {
	case !l.joined(i) || e.role >= roleExit || e.has(opensTest|opensFailures|opensChapter|countsTests):
		return true
	case e.indent > head.indent || e.role == roleAdvice || e.role == roleBlank:
		return false
	case e.role >= roleSummary && !e.has(inFailed):
		return e.role == roleRoutine || !open.test || open.full()
	case open.test:
		return false
	case e.role == roleWarning:
		return true
	}
	return e.role == rolePlain && l.entries[i-1].role == roleBlank && !head.has(opensList) && !e.has(underlines)
}

func (r *report) add(e *entry, i int) {
	r.end = i + 1
	r.python = r.python || e.has(opensTraceback|marksEach)
	if e.has(muted) {
		return
	}
	if e.place != 0 && !e.has(inLibrary|logged|remarks) {
		if r.firstPlace < 0 {
			r.firstPlace = i
		}
		if r.firstFrame < 0 && e.role == roleFrame && r.firstPlace != r.head {
			r.firstFrame = i
		}
		r.lastPlace = i
	}
	says := e.role == roleCause && !e.has(namesTest|opensTraceback|logged) || e.role == roleDetail && e.grade == gradeValue && !e.has(marked)
	if says && r.message < 0 {
		r.message = i
	}
	if says || e.has(signed|explains) || r.test && i > r.head && r.firstPlace < 0 && e.role == rolePlain {
		gist := withoutPlace(e)
		r.said, r.masked = mix(r.said, hash(gist)), mix(r.masked, hashMasked(gist))
	}
}

// withoutPlace returns what a line says, apart from where.
func withoutPlace(e *entry) []byte {
	if e.has(explains) && !e.has(located) {
		return e.message[bytes.LastIndexByte(e.message, '^')+1:]
	}
	if e.place == 0 && !e.has(located) {
		return e.message
	}
	_, rest, _ := bytes.Cut(e.message, []byte(" "))
	return rest[text.Indentation(rest):]
}

// alikeByNumbers is how many reports are shown of those that differ only in their numbers.
const alikeByNumbers = 2

// findAlike links each report to an earlier one of its step that says the same,
// or that is a test which fails in the same way at the same place.
func (l *Log) findAlike() {
	type key struct {
		step       int32
		kind, hash uint32
	}
	firsts, counts, ordinals := map[key]int32{}, map[key]int{}, map[int32]int{}
	for i := range l.reports {
		r := &l.reports[i]
		if !r.full() {
			continue
		}
		head := &l.entries[r.head]
		var place, opening uint32
		if r.nearest() >= 0 {
			place = l.entries[r.nearest()].place
		}
		if r.message >= 0 {
			opening = hashOpening(withoutPlace(&l.entries[r.message]))
		}
		keys := [...]struct {
			hash    uint32
			applies bool
			shown   int
		}{
			{mix(mix(head.exact, place), r.said), true, 1},
			{r.said, r.said != 0, 1},
			{mix(place, opening), place != 0 && (r.test || r.firstFrame >= 0), 1},
			{r.masked, r.said != 0, alikeByNumbers},
		}
		for kind, k := range keys {
			if !k.applies {
				continue
			}
			key := key{head.step, uint32(kind), k.hash}
			counts[key]++
			switch {
			case counts[key] == 1:
				firsts[key] = int32(i + 1)
			case counts[key] > k.shown && r.first == 0:
				r.first, r.repeats = firsts[key], kind == 0
			}
		}
		if r.first == 0 {
			ordinals[head.step]++
		} else {
			if original := l.reports[r.first-1].first; original != 0 {
				r.first = original
			}
			if !r.repeats {
				l.reports[r.first-1].alike++
			}
		}
		r.ordinal = ordinals[head.step]
	}
}
