package report

import "strings"

// jest reads Jest.
type jest struct {
	file     string
	outline  outline
	listing  bool // below the name of a file, where --verbose lists its tests
	repeated bool // in "Summary of all failing tests"
	hiding   bool // in a report that was seen above
	advising bool // above the "Details:" of a file that it cannot parse
}

var jestPhrases = phrases{Banner: {"Ran all test suites.$", "Snapshots: 0 total$"}}

func isScript(file string) bool {
	return ends(file, ".js", ".ts", ".jsx", ".tsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".svelte")
}

func (j *jest) read(s *stream, l *line) bool {
	switch l.word {
	case "PASS", "FAIL":
		if j.beginFile(s, l) {
			return true
		}
	case "●":
		if l.indent == 2 && l.text != "●" {
			return j.title(s, l)
		}
	case "Test":
		if like(l.text, "Test Suites: # ") {
			s.testing()
			j.hiding, j.listing = false, false
			s.stopped = s.stopped || has(l.text, " of ") && !has(l.text, "skipped")
			return s.total(l, 0, 0, 0)
		}
	case "Tests:":
		if like(l.text, "Tests: # ") && ends(l.text, " total") {
			*j = jest{}
			s.ticks.release(s)
			return s.testTotal(l, countBefore(l.text, "passed"), countBefore(l.text, "failed"), countBefore(l.text, "skipped", "todo"))
		}
	case "Ran":
		s.report.Deselected = s.report.Deselected || starts(l.text, "Ran all test suites") && has(l.text, "with tests matching")
	case "Summary":
		if l.text == "Summary of all failing tests" {
			j.repeated, j.hiding, s.open = true, false, nil
			return s.routine(l, Banner)
		}
	}
	switch {
	case !s.inRun():
		return false
	case l.text == "":
		j.listing = false
		return s.reading() || j.hiding
	case l.indent < 4 && !j.listing:
		j.hiding = false
		return s.closeReport()
	case j.hiding:
		return s.routine(l, Repeat)
	case s.reading() && (j.advising || l.text == "Jest encountered an unexpected token"):
		j.advising = l.text != "Details:"
		return s.leaveOut(l, Advice)
	case j.listing && l.indent > 0:
		return j.listed(s, l)
	}
	return s.reading() && s.body(l)
}

func (j *jest) beginFile(s *stream, l *line) bool {
	file := l.rest()
	if i := strings.Index(file, " ("); i > 0 && ends(file, ")") { // the time and the size of the heap
		file = file[:i]
	}
	if has(file, " > ", " [ ") || !isScript(file) {
		return false
	}
	s.testing()
	j.file, j.outline, j.listing, j.hiding, s.open = file, nil, true, false, nil
	if l.word == "FAIL" {
		return true
	}
	s.passSuite(file)
	return s.routine(l, Passed)
}

func (j *jest) listed(s *stream, l *line) bool {
	name := untimed(l.rest())
	switch l.word {
	case "✓", "√":
		return s.passedLine(l, j.file, j.outline.name(l.indent, name, " › "))
	case "○", "✎":
		_, name, _ = strings.Cut(name, " ")
		return s.skippedLine(l, j.file, j.outline.name(l.indent, name, " › "))
	case "✕", "×":
		name = j.outline.name(l.indent, name, " › ")
		return s.listing(l, s.failedTest(j.file+name, j.file, name))
	}
	if starts(l.word, "console.") {
		j.listing = false
		return false
	}
	j.outline.enter(l, l.text)
	return s.routine(l, Passed)
}

func (j *jest) title(s *stream, l *line) bool {
	name := l.rest()
	j.listing, j.hiding, j.advising = false, false, false
	if f := s.known[j.file+name]; j.repeated && f != nil && f.titled {
		j.hiding, s.open = true, nil
		return s.routine(l, Repeat)
	}
	switch {
	case name == "Console" || starts(name, "Cannot log after tests") || ends(name, " Warning:") || ends(s.above.text, "keeping Jest from exiting:"):
		s.open = nil
		return true
	case name == "Test suite failed to run":
		s.testing()
		s.stopped = true
		s.begin(Crash, "").Suite = kept(j.file)
		s.remember(j.file+name, s.open)
		return s.add(l, Title)
	case !s.inRun() && !has(name, " › "):
		return false
	}
	return s.title(l, j.file+name, j.file, name)
}
