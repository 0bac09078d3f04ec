package report

import (
	"math/bits"
	"slices"
)

// A parser reads the lines of one family of tools. It is offered the lines that
// its entry in families asks for, and each line after one that it took. A test
// runner is offered every line until another one starts.
type parser interface {
	// read reports whether the line was the family's.
	read(s *stream, l *line) bool
}

// A finisher is a parser that has something left to do when the output ends.
type finisher interface{ finish(s *stream) }

// A stream is the output of one task, which may be interleaved with that of others.
// It holds what the families share, and the verbs with which they report.
type stream struct {
	*Reader
	parsers [64]parser
	family  int    // whose turn it is
	latest  uint64 // the family that took the last line, as a bit
	runner  uint64 // the test runner that took a line last, likewise

	open    *Failure // whose report is being read
	trace   trace
	running bool                // a test run has begun, and not yet summed up
	known   map[string]*Failure // of this run, by a key of the runner's choice
	above   line                // the last one that was not empty

	failed      int // tests of this run
	again       []secondReport
	logged      []*Failure          // crashes and diagnostics that a test may only have printed
	diagnostics map[string]*Failure // by their lines
	ticks       held
}

func (s *stream) read(l *line) {
	others := uint64(0)
	if l.text != "" {
		others = s.byFirst[l.text[0]] | s.byLast[l.text[len(l.text)-1]]
		if l.path {
			others |= s.byPath
		}
		if l.indent > 0 {
			others |= s.byIndent
		}
	}
	latest, runner := s.latest, s.runner
	if !s.offer(l, latest) && !s.offer(l, runner&^latest) && !s.offer(l, others&^latest&^runner) {
		s.latest = 0
		s.readPhrase(l)
	}
	if l.text != "" {
		s.above = *l
	}
}

func (s *stream) offer(l *line, candidates uint64) bool {
	for ; candidates != 0; candidates &= candidates - 1 {
		i := bits.TrailingZeros64(candidates)
		if s.parsers[i] == nil {
			s.parsers[i] = families[i].parser()
		}
		if s.family = i; s.parsers[i].read(s, l) {
			s.latest = 1 << i
			return true
		}
	}
	return false
}

func (s *stream) finish() {
	s.stopped = s.stopped || s.running
	for i, p := range s.parsers {
		if f, waits := p.(finisher); waits {
			s.family = i
			f.finish(s)
		}
	}
}

func (s *stream) tool() string { return families[s.family].name }

// recognise notes that the family's tool surely wrote some of the output.
func (s *stream) recognise() {
	if s.recognised&(1<<s.family) == 0 {
		s.recognised |= 1 << s.family
		s.report.Tools = append(s.report.Tools, s.tool())
	}
}

// mine reports whether the family is the test runner of the stream.
func (s *stream) mine() bool { return s.runner == 1<<s.family }

// testing notes that the family is running tests, and has yet to sum up.
func (s *stream) testing() {
	if !s.mine() {
		s.stopped = s.stopped || s.running
		s.runner, s.known, s.report.Tested = 1<<s.family, nil, true
		s.recognise()
	}
	s.running = true
}

// beginRun notes the banner of a test run, so that nothing above is taken for a part of it.
func (s *stream) beginRun() {
	s.stopped = s.stopped || s.running
	s.logged, s.ticks = nil, held{}
	s.endRun()
	s.testing()
}

// inRun reports whether the family has begun a test run, and not summed it up.
func (s *stream) inRun() bool { return s.running && s.mine() }

// inPythonRun reports whether pytest or unittest is running. Neither has a compiler write among its tests.
func (s *stream) inPythonRun() bool {
	return s.running && slices.Contains([]string{"pytest", "unittest"}, families[bits.TrailingZeros64(s.runner)].name)
}

// endRun notes that a test run has summed up.
func (s *stream) endRun() {
	s.testing()
	for _, f := range s.logged {
		f.Kind = withdrawn
	}
	s.running, s.open, s.known, s.logged, s.failed, s.again = false, nil, nil, nil, 0, nil
}

// routine marks a line. Like the other verbs that take a line, it returns true for a parser to pass on.
func (s *stream) routine(l *line, kind Routine) bool {
	if !l.cut && !l.routine {
		l.routine = true
		s.mark(l.number, l.number, kind)
	}
	return true
}

// total notes a line that sums up something other than failed tests.
func (s *stream) total(l *line, passed, failed, skipped int) bool {
	s.recognise()
	return s.possibleTotal(l, passed, failed, skipped)
}

// possibleTotal is total for a line that any program might print.
func (s *stream) possibleTotal(l *line, passed, failed, skipped int) bool {
	s.open = nil
	if len(s.report.Totals) == mostTotals {
		s.report.Totals = slices.Delete(s.report.Totals, 0, mostTotals/2)
	}
	s.report.Totals = append(s.report.Totals, Total{s.tool(), l.number, passed, failed, skipped})
	return true
}

// testTotal notes the line that counts the failed tests, which ends the run.
func (s *stream) testTotal(l *line, passed, failed, skipped int) bool {
	if s.failed-len(s.again) == failed {
		s.joinSecondReports()
	}
	s.counted += failed
	s.report.Counted = true
	s.endRun()
	return s.total(l, passed, failed, skipped)
}

func (s *stream) pass(suite, name string) { s.list(&s.report.Passed, suite, name) }
func (s *stream) skip(suite, name string) { s.list(&s.report.Skipped, suite, name) }

func (s *stream) list(tests *[]Test, suite, name string) {
	s.testing()
	if len(*tests) < mostTests && s.nameBytes < longestNames {
		if n := len(*tests); n > 0 && (*tests)[n-1].Suite == suite {
			suite = (*tests)[n-1].Suite
		} else {
			suite = kept(suite)
			s.nameBytes += len(suite)
		}
		*tests = append(*tests, Test{suite, kept(name)})
		s.nameBytes += len(name)
	}
}

// passedLine and skippedLine note a test, and its line as routine.
func (s *stream) passedLine(l *line, suite, name string) bool {
	s.pass(suite, name)
	return s.routine(l, Passed)
}

func (s *stream) skippedLine(l *line, suite, name string) bool {
	s.skip(suite, name)
	return s.routine(l, Skipped)
}

func (s *stream) passSuite(suite string) {
	if len(s.report.PassedSuites) < mostTests && s.nameBytes < longestNames {
		s.report.PassedSuites = append(s.report.PassedSuites, kept(suite))
		s.nameBytes += len(suite)
	}
}
