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

	values int  // how many of its lines are marked as such
	listed bool // it only names a test that has a full report

	said, masked uint32 // hashes of its messages and values, with their numbers and without
	first        int32  // the earlier report that it is like, from 1; else 0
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
			if open.firstPlace = l.placeOfLabel(i); open.firstPlace >= 0 && open.firstPlace == i-2 { // the place and the source go with their first label
				l.entries[i-2].report, l.entries[i-1].report = int32(len(l.reports)), int32(len(l.reports))
			}
		}
		if open == nil {
			continue
		}
		e.report = int32(len(l.reports))
		open.add(e, i)
		l.markValue(open, i)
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
	l.findListed()
}

func (l *Log) opensReport(open *report, i int) bool {
	e := &l.entries[i]
	switch {
	case e.has(opensTest):
		return e.has(inFailed)
	case !e.isError() || e.has(opensFailures):
		return false
	case open == nil || e.has(namesTest) || l.placeOfLabel(i) >= 0:
		return true
	}
	head := &l.entries[open.head]
	if open.message >= 0 && e.grade == gradeSure && e.has(opensList) && e.cue == l.entries[open.message].cue { // the next failure, whose title no cue found
		return true
	}
	if open.test {
		return e.has(located) && e.has(fromTool) && !e.has(inFailed) && e.indent <= head.indent
	}
	return e.indent <= head.indent && !e.has(endsTraceback) && (!e.has(marksEach) || !head.has(marksEach))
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
	if says || e.has(signed|explains) || r.test && i > r.head && r.firstPlace < 0 && e.role == rolePlain && !e.has(remarks) {
		gist := withoutPlace(e)
		masked := hashMasked(gist)
		if e.has(underlines) { // the digits in a label are those of a name, such as u32
			masked = hash(gist)
		}
		r.said, r.masked = mix(r.said, hash(gist)), mix(r.masked, masked)
	}
}

// mostValues is how many lines of values are a part of every report that is shown.
const mostValues = 6

// openingLines below the title of a test are taken for its message, until a line proves to be that.
const openingLines = 4

func (l *Log) markValue(r *report, i int) {
	e := &l.entries[i]
	if i == r.head || r.values >= mostValues && !e.has(marked) || e.role == roleBlank || e.role == roleFrame || e.role >= roleEcho || e.has(muted|rule|logged|remarks|inLibrary) {
		return
	}
	above := i - 1
	for above > r.head && l.entries[above].role == roleBlank {
		above--
	}
	opener := &l.entries[above]
	goesOn := (above == r.head || above == r.message || opener.has(isValue)) && !e.has(quotesCode) && endsOpen(opener.message)
	goesOn = goesOn || l.entries[r.head].has(opensMessage) && len(e.message) > len("npm error")
	opens := r.test && r.message < 0 && e.role <= roleMention && i-r.head <= openingLines && !e.has(quotesCode|underlines) && l.entries[r.head].message[0] != '_' // pytest opens with source
	underlined := l.joined(i+1) && l.entries[i+1].has(underlines) && !r.test && !e.has(quotesCode|underlines)
	changes := e.has(signed) && (r.test || l.entries[r.head].has(opensList)) && !text.StartsAny(bytes.TrimLeft(e.message, "+- "), "Expected", "expected", "Received", "actual", "Actual")
	if goesOn || opens || underlined || changes || e.has(explains|marksEach|marked) && len(wordsOf(e.message[1:])) > 0 || e.role == roleDetail && e.grade == gradeValue {
		e.traits |= isValue
		r.values++
	}
}

// endsOpen recognises a line whose point is in the next.
func endsOpen(message []byte) bool {
	return bytes.HasSuffix(message, []byte(":")) || bytes.HasSuffix(message, []byte(": |-")) || bytes.HasSuffix(message, []byte(" but was"))
}

// withoutPlace returns what a line says, apart from where.
func withoutPlace(e *entry) []byte {
	if e.has(explains) && !e.has(located) {
		return bytes.TrimLeft(e.message[bytes.LastIndexByte(e.message, '^')+1:], "-")
	}
	if e.place == 0 && !e.has(located) {
		return e.message
	}
	_, rest, _ := bytes.Cut(e.message, []byte(" "))
	return rest[text.Indentation(rest):]
}
