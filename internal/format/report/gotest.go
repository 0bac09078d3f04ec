package report

import (
	"strings"
)

// goTest reads go test: plain, with -v or -json, and through gotestsum.
type goTest struct {
	goPackage
	others map[string]*goPackage // with -json, whose packages are interleaved
}

// A goPackage is the state of the tests of one package, whose name comes last.
type goPackage struct {
	name            string
	current         string              // the test that is printing, with -v
	headingAt       int64               // of the line that said so
	concluded       bool                // the test binary has said PASS or FAIL
	drafts          map[string]*Failure // what tests have printed before their verdicts
	draft, spare    *Failure            // the latest of those, and one that is no longer needed
	failed          []*Failure
	parents         []*Failure // the failed tests that the next verdict may be a subtest of
	justFailed      *Failure   // if no test has run since
	passed, skipped int        // how many tests were listed before this package's
	begun           bool
	indent          int  // of the verdict whose report is open
	logIndent       int  // of the latest line from t.Log, while its message may go on
	complained      bool // the message of the open report reads as an error
	example         bool // between "got:" and the next verdict
	crash           goCrash
	partial         string // with -json, output that has no newline yet
}

const (
	// mostDrafts bounds the tests that may be running side by side.
	mostDrafts = 1000
	// shownPackages is how many "ok" lines are totals, since go test has no others. The rest are routine.
	shownPackages = 20
)

func (g *goTest) read(s *stream, l *line) bool {
	if starts(l.text, `{"Time":"`, `{"Action":"`, `{"ImportPath":"`) {
		return g.event(s, l)
	}
	return g.goPackage.read(s, l)
}

func (g *goPackage) read(s *stream, l *line) bool {
	switch l.word {
	case "===":
		if g.heading(s, l) {
			return true
		}
	case "---":
		if g.verdict(s, l, l.text) {
			return true
		}
	case "ok", "FAIL", "?", "PASS":
		if l.indent == 0 && g.summary(s, l) {
			return true
		}
	case "DONE":
		if like(l.text, "DONE # tests") && s.mine() {
			s.endRun()
			return s.total(l, 0, countBefore(l.text, "failure"), countBefore(l.text, "skipped"))
		}
	}
	return s.inRun() && g.output(s, l)
}

func (g *goPackage) begin(s *stream) {
	s.testing()
	if !g.begun {
		g.begun, g.passed, g.skipped = true, len(s.report.Passed), len(s.report.Skipped)
	}
	g.logIndent, g.example, g.crash, s.open = 0, false, goCrash{}, nil
}

// heading takes "=== RUN   TestName" and the like.
func (g *goPackage) heading(s *stream, l *line) bool {
	verb, name, _ := strings.Cut(l.rest(), " ")
	switch verb {
	case "RUN", "CONT", "NAME", "PAUSE":
		g.begin(s)
		g.current, g.headingAt, g.parents, g.justFailed = trim(name), l.number, nil, nil
		return s.routine(l, Passed)
	case "FAIL:": // gotestsum's closing list: "=== FAIL: package TestName (0.01s)"
		suite, test, _ := strings.Cut(untimed(name), " ")
		g.begin(s)
		g.current, g.indent = "", 0
		for _, f := range s.failures[max(len(s.failures)-mostDrafts, 0):] {
			if f.Name == test && strings.HasSuffix(f.Suite, suite) {
				return s.listing(l, f)
			}
		}
		if test != "" {
			g.fail(s, l, test).Suite = kept(suite)
		}
		return true
	}
	return false
}

// verdict takes "--- FAIL: TestName (0.01s)" and the like.
func (g *goPackage) verdict(s *stream, l *line, verdict string) bool {
	if !starts(verdict, "--- PASS: ", "--- FAIL: ", "--- SKIP: ") {
		return false
	}
	name := untimed(verdict[len("--- PASS: "):])
	g.begin(s)
	g.current, g.headingAt, g.indent = "", 0, l.indent
	switch verdict[len("--- ")] {
	case 'F':
		g.fail(s, l, name)
		return true
	case 'P':
		s.pass(g.name, name)
		if len(verdict) == len(l.text) {
			s.routine(l, Passed)
		}
	default:
		s.skip(g.name, name)
		if len(verdict) == len(l.text) {
			s.routine(l, Skipped)
		}
	}
	if f := g.takeDraft(name); f != nil {
		g.spare = f
	}
	return true
}

func (g *goPackage) fail(s *stream, l *line, name string) *Failure {
	if f := g.justFailed; f != nil && f.Name == name && l.indent > 0 && f.Message == "" { // a fuzz test, within itself
		s.reopen(f)
		s.add(l, Title)
		return f
	}
	f := g.takeDraft(name)
	if f == nil {
		f = s.draft(FailedTest)
	}
	f.Name, f.Suite = kept(name), g.name
	for n := len(g.parents); n > 0 && !starts(name, g.parents[n-1].Name+"/"); n-- {
		g.parents = g.parents[:n-1]
	}
	for _, parent := range g.parents {
		if !isComplaint(parent.Message) && parent.Kind != withdrawn {
			parent.Kind, f.Printed = withdrawn, f.Printed+parent.Printed
			for _, part := range parent.Parts {
				if part.Role == Title && parent.Message == "" { // else it may have failed by itself too
					part.Role = Listing
				} else {
					part.Role = Output
				}
				s.addPart(f, part)
			}
		}
	}
	if n := len(g.failed); g.name != "" && !isComplaint(f.Message) && n > 0 && g.hasFailedSubtest(name) { // -json gives a parent's verdict last
		s.listing(l, g.failed[n-1])
		return f
	}
	if len(g.failed) < mostFailures {
		g.failed, g.parents = append(g.failed, f), append(g.parents, f)
	}
	g.justFailed = s.commit(f)
	s.reopen(f)
	g.complained = isComplaint(f.Message)
	s.add(l, Title)
	return f
}

func (g *goPackage) hasFailedSubtest(name string) bool {
	name += "/"
	for _, f := range g.failed[max(len(g.failed)-mostDrafts, 0):] {
		if starts(f.Name, name) {
			return true
		}
	}
	return false
}

// summary takes the lines that end a package.
func (g *goPackage) summary(s *stream, l *line) bool {
	name, result, _ := strings.Cut(strings.ReplaceAll(l.rest(), "\t", " "), " ")
	result = trim(result)
	switch {
	case (l.text == "PASS" || l.text == "FAIL") && g.current != "" && !g.crash.active: // a print, since the test has no verdict yet
		return false
	case l.text == "PASS" || l.text == "FAIL":
		if g.concluded = true; !s.mine() {
			return false
		}
		s.open, g.current, g.example, g.crash = nil, "", false, goCrash{}
		if l.text == "PASS" {
			s.routine(l, Passed)
		}
		return true
	case l.word == "?":
		return result == "[no test files]" && s.routine(l, Skipped)
	case l.word == "FAIL" && (result == "[build failed]" || result == "[setup failed]"):
		s.stopped = true
	case l.word == "PASS" || !like(result, "#s") && !starts(result, "(cached)") || isNumber(name):
		return false
	}
	s.stopped = s.stopped || l.word == "FAIL" && !g.concluded // os.Exit, or a signal
	g.end(s, kept(name))
	switch {
	case l.word == "FAIL":
		return s.total(l, 0, 0, 0)
	case ends(result, "[no tests to run]"):
		s.report.Deselected = true
	default:
		s.passSuite(name)
		if len(s.report.PassedSuites) > shownPackages && !has(result, "coverage") {
			return s.routine(l, Passed)
		}
	}
	return s.total(l, 0, 0, 0)
}

// end gives the tests of a package its name.
func (g *goPackage) end(s *stream, name string) {
	if g.begun && g.name == "" {
		for _, tests := range [][]Test{s.report.Passed[g.passed:], s.report.Skipped[g.skipped:]} {
			for i := range tests {
				if tests[i].Suite == "" {
					tests[i].Suite = name
				}
			}
		}
		for _, f := range g.failed {
			f.Suite = name
		}
	}
	*g = goPackage{name: g.name}
	s.endRun()
}
