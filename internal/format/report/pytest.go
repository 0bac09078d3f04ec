package report

import (
	"strings"
)

// pytest reads pytest, at any verbosity and with xdist.
type pytest struct {
	section pytestSection
	started bool   // its banner or its progress was seen
	pending string // the test whose verdict comes after its prints, with -s
	file    string // whose row of dots may go on
	clean   bool   // no test of file has failed
	report  pytestReport
	held    int64 // the first of the lines that name the tests of the next warning
	library bool  // the warning that is being read is a library's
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
	if l.text[0] == '=' && p.heading(s, l) || p.totals(s, l, l.text) {
		return true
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
		*p = pytest{section: pytestHeader, started: true}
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
	case !s.inRun() || p.section == pytestProgress && !starts(title, "slowest ", "tests coverage", "PASSES", "XFAILURES", "XPASSES"):
		return false
	case p.report.captured && !starts(title, "slowest ", "tests coverage", "PASSES", "XFAILURES", "XPASSES"):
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

// progress takes a row of dots, or a test's line of -v.
func (p *pytest) progress(s *stream, l *line) bool {
	row, counted := withoutPercentage(l.text)
	if worker, found := after(row, "[gw#] "); found {
		if _, rest, found := strings.Cut(worker, "] "); found && worker[0] == '[' {
			worker = rest
		}
		verdict, id, _ := strings.Cut(worker, " ")
		return has(id, "::") && p.verdict(s, l, id, verdict, true)
	}
	if l.path && has(l.word, "::") && isFile(l.word[:strings.Index(l.word, "::")]) {
		return p.verbose(s, l, row)
	}
	if p.pending != "" {
		if verdict, _, _ := strings.Cut(row, " "); p.verdict(s, l, p.pending, verdict, verdict == row || has(row, " (")) {
			return true
		}
		for _, verdict := range [...]string{"PASSED", "FAILED"} {
			if ends(row, verdict) {
				return p.verdict(s, l, p.pending, verdict, false)
			}
		}
	}
	marks := row
	file, rest, _ := strings.Cut(row, " ")
	if ends(file, ".py", ".rst", ".txt", ".md") {
		marks = rest
	} else {
		file = p.file
	}
	if !s.inRun() && (!counted || marks == "") {
		return false
	}
	if !only(marks, pytestMarks) && (marks != "" || !counted) {
		p.clean = p.clean && !counted && file == p.file
		return false
	}
	if !counted && file == "" && !has(marks, ".") {
		return false
	}
	if !s.inRun() {
		s.beginRun()
	}
	if p.section, p.started = pytestProgress, true; file != p.file {
		p.endFile(s)
		p.file, p.clean = file, true
	}
	p.clean = p.clean && counted && !strings.ContainsAny(marks, "FEsxu")
	if strings.ContainsAny(marks, "FE") { // all that tells of them, if the run is cut short
		return true
	}
	return s.routine(l, Progress)
}

func (p *pytest) endFile(s *stream) {
	if p.file != "" && p.clean {
		s.passSuite(p.file)
	}
	p.file = ""
}

// withoutPercentage takes "[ 50%]" or "[ 3/12]" off the end of a line.
func withoutPercentage(s string) (string, bool) {
	if open := len(s) - len("[100%]"); ends(s, "%]") && open >= 0 && s[open] == '[' {
		return trim(s[:open]), true
	}
	if ends(s, "]") {
		if row, count, _ := cutLast(s, " ["); like(trim(count), "#/#]$") {
			return trim(row), true
		}
	}
	return s, false
}

// verbose takes a line that starts with a test's id.
func (p *pytest) verbose(s *stream, l *line, row string) bool {
	id, rest := pytestID(row)
	if origin, found := strings.CutPrefix(rest, "<- "); found {
		_, rest, _ = strings.Cut(origin, " ")
	}
	verdict, reason, _ := strings.Cut(rest, " ")
	if p.verdict(s, l, id, verdict, reason == "" || reason[0] == '(') {
		return true
	}
	if !s.inRun() {
		return false
	}
	p.section, p.pending = pytestProgress, id
	if rest == "" {
		return s.routine(l, Passed)
	}
	for _, verdict := range [...]string{"PASSED", "FAILED"} {
		if ends(rest, verdict) {
			p.verdict(s, l, id, verdict, false)
		}
	}
	return true
}

// pytestID splits a test's id, whose parameters may hold spaces, from what follows it.
func pytestID(s string) (id, rest string) {
	id, rest, _ = strings.Cut(s, " ")
	if !has(id, "[") {
		return id, rest
	}
	end := -1
	for _, next := range [...]string{"] - ", "] PASSED", "] FAILED", "] SKIPPED", "] ERROR", "] XFAIL", "] XPASS", "] <- "} {
		if i := strings.Index(s, next); i >= 0 && (end < 0 || i < end) {
			end = i
		}
	}
	if end < 0 && !ends(id, "]") && ends(s, "]") {
		return s, ""
	}
	if end < 0 {
		end = strings.Index(s, "] ")
	}
	if end < 0 {
		return s, ""
	}
	return s[:end+1], s[end+2:]
}

// verdict notes what became of a test. Its line is routine only if it holds nothing else.
func (p *pytest) verdict(s *stream, l *line, id, verdict string, alone bool) bool {
	file, _, _ := strings.Cut(id, "::")
	kind := Passed
	switch verdict {
	case "PASSED", "XPASS":
		s.pass(file, id)
	case "SKIPPED", "XFAIL":
		s.skip(file, id)
		kind = Skipped
	case "FAILED", "ERROR":
		s.listing(l, p.report.identify(s, id, verdict == "ERROR", false))
		alone = false
	case "RERUN":
	default:
		return false
	}
	if p.pending = ""; p.section <= pytestHeader {
		p.section = pytestProgress
	}
	if alone {
		s.routine(l, kind)
	}
	return true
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
		return p.verdict(s, l, id, l.word, true)
	}
	f := p.report.identify(s, id, l.word == "ERROR", true)
	if f.Message == "" {
		f.Message = kept(strings.TrimPrefix(message, "- "))
	}
	return s.listing(l, f)
}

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
		s.addLines(first, l.number-1, Listing)
	case p.library:
		s.routine(l, LibraryWarnings)
	default:
		s.add(l, Source)
	}
	return true
}
