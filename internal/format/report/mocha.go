package report

import "strings"

// mocha reads Mocha's spec reporter, and AVA. Neither has a banner, so their
// ticks are held until the totals come.
type mocha struct {
	outline         outline
	passed, skipped []string
	heavy           int   // ticks in the form that only runners use
	latest          int64 // the last line of the list, or one that may be a heading
	failing         int   // reports that are yet to come
	title           []string
	ava             bool
}

// surelyTests is how many ticks make a list of tests, though it never sums up.
const surelyTests = 20

func (m *mocha) read(s *stream, l *line) bool {
	if l.indent == 2 && (m.totals(s, l) || m.beginReport(s, l)) {
		return true
	}
	switch {
	case m.title != nil:
		return m.goOnWithTitle(s, l)
	case s.reading():
		if l.indent == 0 && l.text != "" && (s.trace.framed || m.ava) {
			return s.closeReport()
		}
		if file, row, found := place(strings.TrimPrefix(l.text, "› ")); m.ava && found && isScript(file) {
			s.open.at(file, row)
			return s.add(l, Place)
		}
		if m.ava && like(l.text, "#:") {
			return s.add(l, Source)
		}
		return s.body(l)
	case l.indent == 0 || l.indent%2 == 1 || s.running && !s.mine():
		return false
	}
	return m.listed(s, l)
}

func (m *mocha) listed(s *stream, l *line) bool {
	follows := s.above.number == m.latest
	switch {
	case l.word == "✔" || l.word == "✓" || l.word == "√":
		if l.word != "✔" && m.heavy > 0 || starts(s.above.word, "console.") { // a print
			return false
		}
		if l.word == "✔" {
			if m.heavy++; m.heavy == 1 {
				m.passed, s.ticks = nil, held{}
			}
		}
		m.passed = m.note(s, l, m.passed)
		return s.ticks.add(s, l, Passed)
	case l.word == "-" && follows && len(m.outline) > 0 && l.indent > m.outline[0].indent:
		m.skipped = m.note(s, l, m.skipped)
		return true
	case l.word == "✘" && starts(l.rest(), "[fail]: "):
		name := l.rest()[len("[fail]: "):]
		for _, how := range [...]string{" Error thrown in test", " Rejected promise returned by test"} {
			name = strings.TrimSuffix(name, how)
		}
		m.ava = true
		return s.listing(l, s.failedTest(name, "", name))
	case like(l.word, "#)$"):
		m.latest = l.number
		m.outline.leave(l.indent)
	case l.indent == 2 && s.above.number == l.number-1 && s.above.number > 0 && (!follows || len(m.outline) > 0):
	case l.indent > 2 && (!follows || len(m.outline) == 0), ends(l.text, ",", "{", "["):
	default:
		if n := len(m.outline) - 1; l.indent == 2 || m.outline[n].number == 0 || m.outline[n].indent < l.indent {
			m.outline.enter(l, l.text)
			m.latest = l.number
		}
	}
	return false
}

// note adds a test to a list, and holds the headings above it.
func (m *mocha) note(s *stream, l *line, names []string) []string {
	m.outline.leave(l.indent)
	for i, h := range m.outline {
		if h.number != 0 && h.indent == 2*i+2 {
			s.ticks.addLine(h.number, Passed)
		}
		m.outline[i].number = 0
	}
	if m.latest = l.number; len(names) == mostTests || s.nameBytes >= longestNames {
		return names
	}
	name := m.outline.name(l.indent, untimed(l.rest()), " ")
	s.nameBytes += len(name) / 2 // they are counted in full when they are listed
	return append(names, kept(name))
}

func (m *mocha) confirm(s *stream) {
	for _, name := range m.passed {
		s.pass("", name)
	}
	for _, name := range m.skipped {
		s.skip("", name)
	}
	s.ticks.release(s)
	*m = mocha{ava: m.ava}
}

func (m *mocha) finish(s *stream) {
	if m.heavy >= surelyTests && s.ticks.lines > 0 {
		m.confirm(s)
		s.stopped = true
	}
}

func (m *mocha) totals(s *stream, l *line) bool {
	n, what, found := number(l.text)
	switch {
	case !found:
		return false
	case starts(what, " passing (") || what == " tests passed" || what == " test passed":
		m.confirm(s)
		return s.testTotal(l, n, 0, 0)
	case what == " pending" && s.mine():
		return s.total(l, 0, 0, n)
	case what == " failing" || m.ava && (what == " tests failed" || what == " test failed"):
		m.confirm(s)
		if !m.ava {
			m.failing = n
		}
		return s.testTotal(l, 0, n, 0)
	}
	return false
}

func (m *mocha) beginReport(s *stream, l *line) bool {
	if m.ava && s.inRun() {
		if l.text == "─" {
			s.open = nil
			return s.routine(l, Banner)
		}
		f := s.known[l.text]
		return f != nil && !f.titled && s.title(l, l.text, "", l.text)
	}
	if m.failing == 0 || !like(l.word, "#)$") {
		return false
	}
	m.failing--
	s.begin(FailedTest, "")
	m.title = []string{}
	return m.goOnWithTitle(s, l)
}

// goOnWithTitle takes a line of a title, which has one for each suite and ends in a colon.
func (m *mocha) goOnWithTitle(s *stream, l *line) bool {
	part := l.text
	if len(m.title) == 0 {
		part = l.rest()
	}
	part, last := strings.CutSuffix(part, ":")
	if m.title = append(m.title, part); s.open != nil {
		s.open.Name = kept(strings.Join(m.title, " "))
		s.stopped = s.stopped || has(part, `" hook`) // the rest of its suite is not run
	}
	if last || l.text == "" || len(m.title) == deepestOutline {
		m.title = nil
	}
	return s.add(l, Title)
}
