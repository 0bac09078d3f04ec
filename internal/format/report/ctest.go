package report

import "strings"

// ctest reads CTest. What a failed test printed is its report, whatever runner it uses.
type ctest struct {
	inner gtest
	known map[string]*Failure // of the run that has summed up
	lists bool                // below "The following tests FAILED:"
}

func (c *ctest) read(s *stream, l *line) bool {
	if rest, found := after(l.text, `#/# Test \##: `); found {
		return c.verdict(s, l, rest)
	}
	switch {
	case starts(l.full, "Test project "):
		*c = ctest{}
		s.beginRun()
		return s.routine(l, Banner)
	case like(l.full, "#% tests passed"):
		c.known = s.known
		failed := countBefore(l.text, "tests failed")
		return s.testTotal(l, countAfter(l.text, "out of")-failed, failed, 0)
	case !s.mine():
		return false
	case like(l.text, "Start #: "):
		s.open = nil
		return s.routine(l, Passed)
	case starts(l.full, "The following tests "):
		c.lists = ends(l.text, "FAILED:")
		return true
	case c.lists && like(l.text, "# - "):
		rest, _ := after(l.text, "# - ")
		name, _, _ := cutLast(rest, " (")
		if f := c.known[name]; f != nil {
			return s.listing(l, f)
		}
		s.listing(l, s.failedTest(name, "", name))
		s.endRun()
		return true
	case !s.reading():
		return false
	case likeAny(l.full, "[==========]", "[----------]", "[ RUN ]", "[ PASSED ]", "[ FAILED ]", "Running main() from ", "Note: Google Test filter") || like(l.text, "# FAILED TEST"):
		c.inner.saying = false
		return s.leaveOut(l, Banner)
	}
	if !c.inner.saying && !ends(l.text, ": Failure") && has(l.text, ":FAIL", "FAILED:", "ERROR: ", "Assertion", "error: ") {
		if file, row, _, found := leadingPlace(l.text); found {
			s.open.at(file, row)
		}
		return s.say(l, l.text)
	}
	return s.sanitizerFrame(l) || c.inner.output(s, l)
}

func (c *ctest) verdict(s *stream, l *line, rest string) bool {
	name, result, _ := strings.Cut(rest, " .")
	result = strings.TrimLeft(result, ". *")
	c.inner, s.open = gtest{}, nil
	switch {
	case starts(result, "Passed"):
		return s.passedLine(l, "", name)
	case starts(result, "Skipped", "Not Run (Disabled)"):
		return s.skippedLine(l, "", name)
	}
	s.title(l, name, "", name)
	if how, _, _ := strings.Cut(result, "  "); how != "Failed" {
		s.open.Message = kept(how)
	}
	return true
}
