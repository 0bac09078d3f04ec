package report

import (
	"cmp"
	"slices"
	"strings"

	"taskd/internal/format/text"
)

// pytestReport reads the reports in pytest's FAILURES and ERRORS, in any --tb style.
type pytestReport struct {
	captured bool           // in what the test printed
	nested   bool           // in the output of a pytest that the test ran
	source   text.LineRange // of the frame whose place is yet to come
	inShort  bool           // below a "file:12: in name"
	inSource bool           // of a syntax error
	native   python
	cases    map[string][]*pytestCase // by the title of their reports
	all      []*pytestCase
	lines    []*Failure // the reports of --tb=line, which name no test
	current  *pytestCase
}

// A pytestCase joins the three places that may tell of a failure. Its report
// has no file in its title, so namesakes are matched in their order.
type pytestCase struct {
	*Failure
	id, file        string // file is that of its outermost frame
	reported, final bool
}

func pytestTitle(s string) (string, bool) {
	if !starts(s, "_") || !ends(s, "_") {
		return "", false
	}
	title := strings.Trim(s, "_")
	return trim(title), starts(title, " ") && ends(title, " ") && !only(title, "_ ")
}

// titleOf spells the id of a test as the title of its report does.
func titleOf(id string, isError bool) string {
	name, parameters, found := strings.Cut(id, "[")
	if _, inFile, found := strings.Cut(name, "::"); found {
		name = strings.ReplaceAll(strings.ReplaceAll(inFile, "::()", ""), "::", ".")
	}
	if found {
		name += "[" + parameters
	}
	if isError {
		return "ERROR " + name
	}
	return name
}

func (p *pytestReport) find(s *stream, title string, fits func(*pytestCase) bool) *pytestCase {
	s.testing()
	cases := p.cases[title]
	for _, c := range cases[max(len(cases)-mostDrafts, 0):] {
		if fits(c) {
			return c
		}
	}
	c := &pytestCase{Failure: s.commit(s.draft(FailedTest))}
	if s.report.Unlisted == 0 {
		if p.cases == nil {
			p.cases = map[string][]*pytestCase{}
		}
		p.cases[kept(title)], p.all = append(cases, c), append(p.all, c)
	}
	return c
}

// identify returns the failure of a test that a line of -v or of the closing list names.
func (p *pytestReport) identify(s *stream, id string, isError, final bool) *Failure {
	file, _, _ := strings.Cut(id, "::")
	title := titleOf(id, isError)
	elsewhere := func(c *pytestCase) bool { // a cut has taken this test's report, and left a namesake's
		return c.file != "" && !strings.HasSuffix(c.file, file) && !strings.HasSuffix(file, c.file) && isTestFile(c.file) && s.report.StartMissing
	}
	c := p.find(s, title, func(c *pytestCase) bool { return final && !c.final && (c.id == id || c.id == "" && !elsewhere(c)) })
	c.id, c.final = kept(id), final
	c.Name, c.Suite = c.id, kept(file)
	return c.Failure
}

func isTestFile(file string) bool {
	return starts(file[strings.LastIndexAny(file, `/\`)+1:], "test") || ends(file, "_test.py")
}

// complete adds the files of tests that only a title named, and the places that --tb=line gave.
func (p *pytestReport) complete() {
	untitled := slices.DeleteFunc(slices.Clone(p.all), func(c *pytestCase) bool { return c.reported })
	for i, c := range untitled {
		if len(untitled) == len(p.lines) {
			line := p.lines[i]
			c.Message, c.File, c.Line, c.Parts = kept(line.Message), kept(line.File), line.Line, append(c.Parts, line.Parts...)
			c.cover(line.First, line.Last)
		}
	}
	for _, c := range p.all {
		if c.id == "" && c.Suite == "" && isTestFile(c.file) {
			name, parameters, found := strings.Cut(c.Name, "[")
			if c.Suite, c.Name = c.file, c.file+"::"+strings.ReplaceAll(name, ".", "::"); found {
				c.Name += "[" + parameters
			}
		}
	}
}

func (p *pytestReport) title(s *stream, l *line, title string, isError bool) bool {
	name := strings.TrimPrefix(title, "[doctest] ")
	for _, phase := range [...]string{"ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting "} {
		if rest, found := strings.CutPrefix(name, phase); found {
			name, isError = rest, true
			s.stopped = s.stopped || phase == "ERROR collecting "
		}
	}
	if title = name; isError {
		title = "ERROR " + name
	}
	c := p.find(s, title, func(c *pytestCase) bool { return !c.reported })
	if c.reported = true; c.Name == "" {
		c.Name = kept(name)
	}
	p.captured, p.inShort, p.source, p.native, p.current = false, false, text.LineRange{}, python{}, c
	s.reopen(c.Failure)
	return s.add(l, Title)
}

func (p *pytestReport) read(s *stream, l *line, isError bool) bool {
	if l.text == "" {
		return true
	}
	if title, found := pytestTitle(l.full); found && !p.nested {
		return p.title(s, l, title, isError)
	}
	switch {
	case starts(l.full, "---") && has(l.text, " coverage: ", " generated xml file", " benchmark"):
		s.open, p.captured = nil, false
		return true
	case s.open == nil || p.current == nil:
		if file, row, message, found := leadingPlace(l.full); found && len(p.lines) < mostDrafts {
			s.open = s.draft(FailedTest)
			s.open.at(file, row)
			s.say(l, message)
			p.lines, s.open = append(p.lines, s.open), nil
		}
		return true
	case starts(l.full, "-") && has(l.text, "- Captured "):
		p.captured = true
		return s.add(l, Output)
	case p.captured:
		return s.add(l, Output)
	case starts(l.full, "E ") || l.full == "E":
		p.inShort = false
		return p.syntaxError(s, l) || s.say(l, l.rest())
	case starts(l.full, "_ _ _"):
		p.inShort, p.source = false, text.LineRange{}
		return s.leaveOut(l, Banner)
	case p.native.state == outsideTraceback && isChainLink(l.text):
		s.open.chain()
		p.inShort, p.source, s.trace = false, text.LineRange{}, trace{}
		return s.add(l, Cause)
	case p.place(s, l), (p.native.state != outsideTraceback || l.indent <= 2) && p.native.traceback(s, l):
		return true
	case p.inShort && l.indent > 0:
		return s.inFrame(l, Place)
	case like(l.full, "[gw#] "):
		return s.leaveOut(l, Banner)
	}
	if p.inShort = false; (l.indent > 0 || l.full[0] == '>') && s.above.word != "E" {
		p.source.First, p.source.Last = cmp.Or(p.source.First, l.number), l.number
	} else if s.above.word != "E" { // the values of its arguments stay
		p.source = text.LineRange{}
	}
	switch {
	case l.full[0] == '>':
		return s.add(l, Place)
	case l.full == "Expected:" || l.full == "Got:" || starts(l.full, "[XPASS(strict)]") || s.open.Message != "" && s.above.role == Message && s.above.word != "E":
		return s.say(l, l.text)
	}
	return s.add(l, Source)
}

// syntaxError takes the place and the source that stand above such an error.
func (p *pytestReport) syntaxError(s *stream, l *line) bool {
	if file, row, rest, found := pythonFrame(l.rest()); found && rest == "" && s.open.Message == "" {
		p.inSource, s.open.File = true, ""
		s.open.at(file, row)
	}
	p.inSource = p.inSource && starts(l.full, "E    ")
	return p.inSource && s.add(l, Place)
}

// place takes the "file:12: in name" above a frame's source, or the "file:12: Error" below it.
func (p *pytestReport) place(s *stream, l *line) bool {
	file, row, rest, found := leadingPlace(l.full)
	if !found && starts(l.full, "<") {
		file, rest, _ = strings.Cut(l.full, ">:")
		row, rest, found = number(rest)
		rest = trim(strings.TrimPrefix(rest, ":"))
	}
	if !found || !starts(rest, "in ") && has(rest, " ") {
		return false
	}
	p.inShort = starts(rest, "in ")
	if p.current.file == "" && !inLibrary(file) {
		p.current.file = kept(file)
	}
	s.outerFrameAt(l, file, row)
	if s.trace.hidden != 0 && !p.inShort && p.source.First != 0 {
		s.mark(p.source.First, p.source.Last, s.trace.hidden)
	}
	p.source = text.LineRange{}
	return true
}
