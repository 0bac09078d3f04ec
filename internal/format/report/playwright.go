package report

import "strings"

// playwright reads the list, line and dot reporters of Playwright Test.
type playwright struct {
	outcome  string // of the tests that the totals are listing
	attached bool   // in what a report says of screenshots and traces
}

// playwrightTest reads "[project] › file:1:2 › suite › test". The key holds the position, which tells namesakes apart.
func playwrightTest(s string) (key, suite, name string, found bool) {
	key = untimed(strings.TrimRight(s, "─ "))
	if before, retry, _ := cutLast(key, " ("); like(retry, `retry \##)$`) {
		key = before
	}
	rest := key
	if starts(rest, "[") {
		suite, rest, _ = strings.Cut(rest, " › ")
		suite += " "
	}
	where, name, _ := strings.Cut(rest, " › ")
	file, _, found := place(where)
	return key, suite + file, name, found && name != "" && isScript(file)
}

func (p *playwright) read(s *stream, l *line) bool {
	if like(l.full, "Running # test~ using # worker") {
		*p = playwright{}
		s.beginRun()
		return s.routine(l, Banner)
	}
	if has(l.text, " › ") && p.test(s, l) || s.mine() && p.totals(s, l) {
		return true
	}
	switch {
	case !s.inRun():
		return false
	case l.indent == 0 && only(l.text, "·°±×FT"):
		return s.routine(l, Progress)
	case l.indent == 0 && l.text != "":
		return s.closeReport()
	case !s.reading():
		return false
	case starts(l.text, "attachment #", "Error Context: ", "Retry #"):
		p.attached = true
	}
	if p.attached {
		return s.add(l, Source)
	}
	return s.body(l)
}

func (p *playwright) test(s *stream, l *line) bool {
	mark, rest := l.word, l.rest()
	if p.outcome != "" && l.indent == 4 {
		mark, rest = p.outcome, l.text
	} else if numbered, found := after(rest, "# "); found {
		rest = numbered
	}
	key, suite, name, found := playwrightTest(strings.TrimPrefix(rest, "(retries) "))
	switch {
	case !found:
		return false
	case mark == "✓" || mark == "ok":
		return s.passedLine(l, suite, name)
	case mark == "-":
		return s.skippedLine(l, suite, name)
	case mark == "✘" || mark == "x":
		return s.listing(l, s.failedTest(key, suite, name))
	case like(mark, "#)$"):
		p.attached, p.outcome = false, ""
		return s.title(l, p.knownAs(s, key), suite, name)
	case like(mark, "[#/#]$"):
		s.testing()
		s.open = nil
		return s.routine(l, Progress)
	case mark == "failed":
		s.listing(l, s.failedTest(p.knownAs(s, key), suite, name))
		s.running = false
		return true
	case mark == "flaky" || mark == "interrupted":
		if f := s.known[p.knownAs(s, key)]; f != nil {
			f.Kind = withdrawn
		}
		return true
	}
	return false
}

// knownAs takes off the steps that a title adds to the name of a test.
func (p *playwright) knownAs(s *stream, key string) string {
	for shorter, found := key, true; found; shorter, _, found = cutLast(shorter, " › ") {
		if s.known[shorter] != nil {
			return shorter
		}
	}
	return key
}

func (p *playwright) totals(s *stream, l *line) bool {
	n, what, found := number(l.text)
	if !found || l.indent != 2 {
		return false
	}
	switch p.outcome = untimed(trim(what)); p.outcome {
	case "failed", "flaky": // the list of them follows
		known := s.known
		if p.outcome == "flaky" {
			s.testTotal(l, n, 0, 0)
		} else {
			s.testTotal(l, 0, n, 0)
		}
		s.known = known
		return true
	case "passed":
		return s.testTotal(l, n, 0, 0)
	case "skipped":
		return s.total(l, 0, 0, n)
	case "did not run", "interrupted":
		s.stopped = true
		return s.total(l, 0, 0, 0)
	}
	p.outcome = ""
	return false
}
