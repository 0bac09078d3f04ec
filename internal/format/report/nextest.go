package report

import "strings"

// nextest reads cargo nextest.
type nextest struct {
	summed bool // the failures are being listed again
	known  map[string]*Failure
	panic  rustPanic
}

func (n *nextest) read(s *stream, l *line) bool {
	status, rest, _ := strings.Cut(l.text, " [")
	if _, rest, timed := strings.Cut(rest, "] "); timed && len(status) <= len("TRY 10 TIMEOUT") && n.status(s, l, status, rest) {
		return true
	}
	switch {
	case like(l.text, "Starting # test~ across # binar"):
		*n = nextest{}
		s.beginRun()
		s.report.Deselected = s.report.Deselected || has(l.text, "skipped")
		return s.routine(l, Banner)
	case starts(l.text, "Nextest run ID "):
		return s.routine(l, Banner)
	case !s.inRun():
		return false
	case only(l.text, "─-") && l.indent == 0:
		s.open = nil
		return s.routine(l, Banner)
	case !s.reading():
		return false
	case likeAny(l.text, "running 1 test$", "test ~ ... FAILED$", "failures:$", "test result: ") || s.above.text == "failures:":
		return s.leaveOut(l, Repeat)
	}
	return n.panic.read(s, l) || s.add(l, Output)
}

func (n *nextest) status(s *stream, l *line, status, rest string) bool {
	if status == "Summary" && like(rest, "#~ run: ") {
		n.summed, n.known = true, s.known
		s.stopped = s.stopped || like(rest, "#/#")
		return s.testTotal(l, countBefore(rest, "passed"), countBefore(rest, "failed", "timed out"), countBefore(rest, "skipped"))
	}
	if starts(rest, "(") {
		_, rest, _ = strings.Cut(rest, ") ")
	}
	binary, name, found := strings.Cut(trim(rest), " ")
	name = trim(name)
	switch {
	case !found || !like(l.text, "~ [~s] ") && status != "SKIP":
		return false
	case status == "PASS" || like(status, "TRY # PASS"):
		if f := s.known[rest]; f != nil {
			f.Kind = withdrawn
		}
		s.open = nil
		return s.passedLine(l, binary, name)
	case status == "SKIP":
		return s.skippedLine(l, binary, name)
	case !ends(status, "FAIL", "TIMEOUT", "ABORT") && !starts(status, "SIG"):
		return false
	case n.summed && n.known[rest] != nil:
		return s.listing(l, n.known[rest])
	case n.summed:
		s.listing(l, s.failedTest(rest, binary, name))
		s.endRun()
		return true
	}
	n.panic = rustPanic{}
	s.reopen(s.failedTest(rest, binary, name))
	return s.add(l, Title)
}
