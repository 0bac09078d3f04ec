package report

import (
	"cmp"
	"strings"
)

// pytest reads pytest, at any verbosity and with xdist.
type pytest struct {
	section   pytestSection
	started   bool   // its banner or its progress was seen
	framed    bool   // it has a banner, and so its totals stand between equals signs
	pending   string // the test whose verdict comes after its prints, with -s
	pendingAt int64  // the line that named it
	file      string // whose row of dots may go on
	clean     bool   // no test of file has failed
	report    pytestReport
	held      int64 // the first of the lines that name the tests of the next warning
	library   bool  // the warning that is being read is a library's
}

type pytestSection uint8

const (
	pytestProgress pytestSection = iota
	pytestHeader
	pytestFailures
	pytestErrors
	pytestWarnings
	pytestSummary
	pytestOther
)

const pytestMarks = ".FEsxXRu,"

func (p *pytest) read(s *stream, l *line) bool {
	if l.text == "" {
		return s.inRun() && p.inSection(s, l)
	}
	if l.text[0] == '=' && p.heading(s, l) || (!p.framed || !s.inRun()) && p.totals(s, l, l.text) {
		return true
	}
	if p.section <= pytestHeader && has(l.text, fatalError) { // on the line of the test that it ends
		return false
	}
	if starts(l.full, "ImportError while loading conftest ") {
		s.beginRun()
		*p = pytest{section: pytestErrors}
		p.report.current = &pytestCase{Failure: s.begin(Crash, "")}
		return s.add(l, Title)
	}
	if !s.inRun() {
		*p = pytest{}
		return p.progress(s, l) || p.listed(s, l) || p.cutReport(s, l)
	}
	if starts(l.text, "!!!") && ends(l.text, "!!!") {
		s.stopped, s.open, p.clean, p.section = true, nil, false, pytestOther
		return true
	}
	return p.inSection(s, l)
}

func (p *pytest) finish(*stream) { p.report.complete() }

func (p *pytest) inSection(s *stream, l *line) bool {
	switch p.section {
	case pytestHeader:
		return p.header(s, l) || p.progress(s, l)
	case pytestProgress:
		return p.progress(s, l)
	case pytestFailures, pytestErrors:
		return !p.report.captured && l.indent == 0 && has(l.text, "::") && p.listed(s, l) || p.report.read(s, l, p.section == pytestErrors)
	case pytestWarnings:
		return p.warning(s, l)
	case pytestSummary:
		return p.listed(s, l) || l.text != ""
	}
	return false
}

// cutReport takes the title of a report whose section has lost its heading.
func (p *pytest) cutReport(s *stream, l *line) bool {
	title, found := pytestTitle(l.text)
	if !found || !starts(title, "test", "Test", "ERROR ") || has(title, ".py:") {
		return false
	}
	p.section, s.report.StartMissing = pytestFailures, true
	return p.report.read(s, l, false)
}

func (p *pytest) heading(s *stream, l *line) bool {
	title := strings.Trim(l.text, "=")
	if len(title) < 3 || title[0] != ' ' || !ends(l.text, "=") {
		return false
	}
	section := pytestOther
	switch title = trim(title); {
	case title == "test session starts":
		if s.inRun() && p.report.captured { // of a pytest that a test ran
			p.report.nested = true
			return false
		}
		s.beginRun()
		*p, s.report.Began = pytest{section: pytestHeader, started: true, framed: true}, cmp.Or(s.report.Began, l.number)
		return s.routine(l, Banner)
	case p.report.nested:
		p.report.nested = !isPytestTotal(title)
		return false
	case title == "FAILURES":
		section = pytestFailures
	case title == "ERRORS":
		section = pytestErrors
	case starts(title, "warnings summary"):
		section = pytestWarnings
	case title == "short test summary info":
		section = pytestSummary
	case p.totals(s, l, title):
		return true
	case !s.inRun(), (p.section <= pytestHeader || p.report.captured) && !starts(title, "slowest ", "tests coverage", "PASSES", "XFAILURES", "XPASSES"):
		return false
	}
	s.testing()
	p.endFile(s)
	p.section, s.open, p.report.captured = section, nil, false
	if section == pytestOther {
		return true
	}
	return s.routine(l, Banner)
}

func isPytestTotal(s string) bool {
	counts, rest, _ := cutLast(s, " in ")
	if !like(rest, "#s") && !like(rest, "# seconds") {
		return false
	}
	what, found := after(counts, "# ")
	return counts == "no tests ran" || found && starts(what, "passed", "failed", "skipped", "deselected", "xfailed", "xpassed", "error", "warning") && !has(what, ";", "|")
}

func (p *pytest) totals(s *stream, l *line, counts string) bool {
	if counts[0] != 'n' && counts[0]-'0' > 9 || p.report.nested || !isPytestTotal(counts) {
		return false
	}
	s.report.StartMissing = s.report.StartMissing || !p.started
	s.report.Deselected = s.report.Deselected || has(counts, " deselected")
	p.endFile(s)
	p.report.complete()
	*p = pytest{}
	return s.testTotal(l, countBefore(counts, "passed", "xpassed"), countBefore(counts, "failed", "error"), countBefore(counts, "skipped", "xfailed"))
}

func (p *pytest) header(s *stream, l *line) bool {
	switch {
	case starts(l.text, "collected ", "collecting ") || likeAny(l.text, "# workers [# item", "gw# [", "gw# I"):
		if has(l.text, "error") || !has(l.text, " item", "gw") && l.text != "collecting ..." {
			return true
		}
		return s.routine(l, Banner)
	case starts(l.text, "platform ", "cachedir: ", "rootdir: ", "configfile: ", "plugins: ", "testpaths: ", "asyncio: ", "hypothesis profile ", "benchmark: ", "metadata: ",
		"django: ", "timeout: ", "timeout method: ", "timeout func_only: ", "created: ", "scheduling tests via ", "bringing up nodes"):
		return s.routine(l, Banner)
	}
	return false
}

// listed takes a line of the short summary.
func (p *pytest) listed(s *stream, l *line) bool {
	if l.word != "FAILED" && l.word != "ERROR" && l.word != "PASSED" && l.word != "XFAIL" && l.word != "XPASS" {
		return false
	}
	id, message := pytestID(l.rest())
	file, _, found := strings.Cut(id, "::")
	if !isFile(file) && !s.inRun() || !found && (!ends(file, ".py") && !s.inRun() || message != "" && !starts(message, "- ")) {
		return false
	}
	p.section, s.open = pytestSummary, nil
	if l.word != "FAILED" && l.word != "ERROR" {
		return p.verdict(s, l, id, l.word, l.word == "PASSED") // the others have a reason, which -r asked for
	}
	f := p.report.identify(s, id, l.word == "ERROR", true)
	if f.Message == "" {
		f.Message = kept(strings.TrimPrefix(message, "- "))
	}
	return s.listing(l, f)
}

// namedRaisers is how many of the tests that raised a warning are shown with it.
const namedRaisers = 3

// warning takes a line of the warnings summary: the names of tests, then their warning, indented.
func (p *pytest) warning(s *stream, l *line) bool {
	switch file, row, message, located := leadingPlace(l.text); {
	case l.text == "":
	case starts(l.text, "-- Docs: "):
		s.routine(l, Advice)
	case l.indent == 0 && starts(l.text, "---"):
		p.section = pytestOther
	case l.indent == 0:
		if p.library, s.open = false, nil; p.held == 0 {
			p.held = l.number
		}
	case p.held > 0:
		first := p.held
		p.held, p.library = 0, located && inLibrary(file) || starts(l.text, "<frozen ")
		if p.library {
			s.mark(first, l.number-1, LibraryWarnings)
			return s.routine(l, LibraryWarnings)
		}
		if !located {
			message = l.text
		}
		s.pythonWarning(l, file, row, message)
		listed := min(first+namedRaisers, l.number)
		if s.addLines(first, listed-1, Title); listed < l.number {
			s.addLines(listed, l.number-1, Listing)
		}
	case p.library:
		s.routine(l, LibraryWarnings)
	default:
		s.add(l, Source)
	}
	return true
}
