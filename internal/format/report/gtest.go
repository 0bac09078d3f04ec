package report

import "strings"

// gtest reads GoogleTest.
type gtest struct {
	saying bool // below "file:12: Failure"
	summed bool // the failures are being listed again
	known  map[string]*Failure
}

var gtestPhrases = phrases{Banner: {"Running main() from ", "Note: Google Test filter = "}}

func (g *gtest) read(s *stream, l *line) bool {
	const tagged = len("[ RUN      ] ")
	if len(l.full) <= tagged || l.full[0] != '[' || l.full[tagged-2] != ']' {
		return s.inRun() && s.reading() && g.output(s, l)
	}
	rest := l.full[tagged:]
	name, _, _ := strings.Cut(untimed(rest), ", where ")
	switch trim(l.full[1 : tagged-2]) {
	case "==========":
		if g.summed = has(rest, " ran."); g.summed {
			g.known = s.known
			return s.testTotal(l, 0, 0, 0)
		}
		s.beginRun()
		return s.routine(l, Banner)
	case "----------":
		return s.routine(l, Passed)
	case "RUN":
		s.testing()
		s.reopen(s.draft(FailedTest))
		g.saying = false
		return s.routine(l, Passed)
	case "OK":
		s.open = nil
		return s.passedLine(l, "", name)
	case "SKIPPED":
		if s.open = nil; g.summed {
			return s.routine(l, Skipped)
		}
		return s.skippedLine(l, "", name)
	case "PASSED":
		n, _, _ := number(rest)
		return s.total(l, n, 0, 0)
	case "FAILED":
		return g.failed(s, l, name)
	}
	return false
}

func (g *gtest) failed(s *stream, l *line, name string) bool {
	if n, _, counted := number(name); counted {
		g.summed = true
		return s.testTotal(l, 0, n, 0)
	}
	if f := g.known[name]; g.summed && f != nil {
		return s.listing(l, f)
	}
	if !s.reading() {
		s.reopen(s.draft(FailedTest))
	}
	s.commit(s.open).Name = kept(name)
	s.remember(name, s.open)
	s.add(l, Title)
	s.open = nil
	return true
}

func (g *gtest) output(s *stream, l *line) bool {
	if where, found := strings.CutSuffix(l.full, ": Failure"); found {
		if file, row, found := place(where); found {
			s.open.at(file, row)
		}
		g.saying = true
		return s.add(l, Place)
	}
	if g.saying {
		return s.say(l, l.text)
	}
	return s.add(l, Output)
}
