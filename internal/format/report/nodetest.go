package report

import "strings"

// nodeTest reads the spec reporter of node --test.
type nodeTest struct {
	outline outline
	indent  int                   // of the title of the open report
	failed  map[string][]*Failure // by the last part of their names, which is all that the closing list has
	listed  int
	closing bool // in "failing tests:"
	hiding  bool // in a report that was seen above
}

// countLine takes one of the totals of node --test and of TAP, such as "# pass 12".
func countLine(s *stream, l *line) bool {
	what, count, _ := strings.Cut(l.rest(), " ")
	if !like(trim(count), "#$") {
		return false
	}
	n, _, _ := number(trim(count))
	switch what {
	case "tests":
		s.testing()
		return s.total(l, 0, 0, 0)
	case "pass":
		return s.testTotal(l, n, 0, 0)
	case "fail":
		return s.testTotal(l, 0, n, 0)
	case "cancelled", "skipped", "todo", "suites":
		if n == 0 || what == "suites" {
			return s.routine(l, Banner)
		}
		if what == "cancelled" {
			return s.testTotal(l, 0, n, 0)
		}
		return s.total(l, 0, 0, n)
	}
	return what == "duration_ms"
}

func (n *nodeTest) read(s *stream, l *line) bool {
	if (s.reading() || n.hiding) && (l.text == "" || l.indent > n.indent) {
		if n.hiding {
			return s.routine(l, Repeat)
		}
		return s.body(l)
	}
	n.hiding = false
	s.closeReport()
	switch l.word {
	case "ℹ":
		return countLine(s, l)
	case "▶":
		name := untimed(l.rest())
		if name == l.rest() { // or a print, unless a test below it follows
			n.outline.enter(l, name)
			return true
		}
		n.outline.closes(l.indent, name)
		if !s.inRun() {
			return s.ticks.add(s, l, Passed)
		}
		return s.routine(l, Passed)
	case "✔", "✖", "﹣", "⚠":
		if l.full == "✖ failing tests:" {
			n.closing = true
			return s.routine(l, Banner)
		}
		return n.verdict(s, l)
	}
	return n.closing && starts(l.full, "test at ")
}

func (n *nodeTest) verdict(s *stream, l *line) bool {
	timed, directive := l.rest(), false
	if i := strings.LastIndex(timed, "ms) # "); i > 0 {
		timed, directive = timed[:i+len("ms)")], true
	}
	leaf := untimed(timed)
	if !like(timed[len(leaf):], " (#ms)$") || !has(timed[len(leaf):], ".") {
		return false
	}
	n.indent = l.indent
	if n.hiding = directive && l.word != "✔"; n.closing && directive { // a test that may fail
		return s.routine(l, Repeat)
	} else if n.closing && l.word == "✖" {
		return n.listedAgain(s, l, leaf)
	}
	if n.closing {
		*n = nodeTest{}
	}
	s.testing()
	s.ticks.release(s)
	suite, failedBelow := n.outline.closes(l.indent, leaf)
	name := n.outline.name(l.indent, leaf, " > ")
	n.outline.confirm(s)
	switch {
	case directive || l.word == "﹣":
		return s.skippedLine(l, "", name)
	case l.word == "✔" && suite:
		return s.routine(l, Passed)
	case l.word == "✔":
		return s.passedLine(l, "", name)
	case failedBelow:
		return true
	}
	n.outline.fail()
	f := s.begin(FailedTest, name)
	if n.listed++; n.listed <= mostFailures {
		if n.failed == nil {
			n.failed = map[string][]*Failure{}
		}
		n.failed[kept(leaf)] = append(n.failed[leaf], f)
	}
	return s.add(l, Title)
}

// listedAgain takes a title in the closing list. Node 20 has given the report above; later ones give it only here.
func (n *nodeTest) listedAgain(s *stream, l *line, leaf string) bool {
	earlier := n.failed[leaf]
	if len(earlier) == 0 {
		s.begin(FailedTest, leaf)
		return s.add(l, Title)
	}
	f := earlier[0]
	if n.failed[leaf] = earlier[1:]; f.Message != "" {
		if n.hiding = true; starts(s.above.text, "test at ") {
			s.mark(s.above.number, s.above.number, Repeat)
		}
		return s.routine(l, Repeat)
	}
	f.titled, f.Parts[0].Role = false, Listing
	s.reopen(f)
	return s.add(l, Title)
}
