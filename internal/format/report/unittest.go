package report

import "strings"

// unittest reads Python's unittest, and Django's runner on top of it.
type unittest struct {
	pending   string // the test whose verdict comes after its docstring or its prints
	pendingAt int64
	dots      held
	traceback python
	printed   bool // in the output that --buffer captured
	ran       int  // how many, while the verdict on the run is yet to come
	summing   bool
}

// Migrations are routine only for the test database.
var djangoPhrases = phrases{
	Banner: {"Testing against Django installed in ", "Found # test(s).$", "System check identified no issues", "?Operations to perform:$", "?Synchronize unmigrated apps: ",
		"?Apply all migrations: ", "?Synchronizing apps without migrations:$", "?Running migrations:$", "?No migrations to apply.$", "Skipping setup of unused database"},
	Progress: {"Importing application *$", "Creating test database for alias ", "Cloning test database for alias ", "Destroying test database for alias ",
		"Using existing test database for alias ", "Preserving test database for alias ", "?Creating tables...$", "?Running deferred SQL...$", "?Applying ~.#~... OK$"},
}

const (
	thickRule = "======================================================================"
	thinRule  = "----------------------------------------------------------------------"
)

// unittestName reads "test_x (module.Class)", with the parameters of a subtest after it.
func unittestName(s string) (class string, found bool) {
	method, rest, _ := strings.Cut(s, " (")
	class, _, found = strings.Cut(rest, ")")
	return strings.TrimSuffix(class, "."+method), found && method != "" && !has(method, " ") && isTaskName(class) && (has(class, ".") || starts(method, "test", "setUp", "tearDown"))
}

func namesUnittest(s string) bool {
	_, found := unittestName(s)
	return found && starts(s, "test")
}

func (u *unittest) read(s *stream, l *line) bool {
	switch {
	case (l.word == "FAIL:" || l.word == "ERROR:" || l.word == "UNEXPECTED") && (s.above.full == thickRule || l.indent == 0 && namesUnittest(l.rest())):
		return u.title(s, l)
	case l.word == "Ran" && like(l.full, "Ran # test~ in #s$"):
		if s.above.full == thinRule {
			s.mark(s.above.number, l.number-1, Banner)
		}
		s.testing()
		u.dots.release(s)
		u.ran, u.summing, u.pending = countAfter(l.text, "Ran"), true, ""
		return s.total(l, 0, 0, 0)
	case u.summing && (l.word == "OK" || l.word == "FAILED" || l.word == "NO"):
		failed := countAfter(l.text, "(failures=", "errors=", "unexpected successes=")
		skipped := countAfter(l.text, "skipped=", "expected failures=")
		u.summing = false
		return s.testTotal(l, max(u.ran-failed-skipped, 0), failed, skipped)
	case l.word == "Creating" && l.indent == 4 && like(l.text, "Creating table *$"):
		return s.routine(l, Progress)
	case s.reading():
		return u.report(s, l)
	case l.text == "":
		return false
	case l.text[0] == '.' && l.indent == 0 && only(l.text, ".FEsxu"):
		return u.dots.add(s, l, Progress)
	}
	return u.progress(s, l)
}

func (u *unittest) title(s *stream, l *line) bool {
	_, name, _ := strings.Cut(l.text, ": ")
	class, _ := unittestName(name)
	if s.above.full == thickRule {
		s.mark(s.above.number, s.above.number, Banner)
	}
	u.dots.release(s)
	u.traceback, u.printed, u.pending = python{}, false, ""
	s.title(l, name, class, name)
	s.stopped = s.stopped || starts(name, "setUp") || has(class, "_FailedTest")
	return true
}

func (u *unittest) report(s *stream, l *line) bool {
	switch {
	case l.full == thinRule && s.open.Message == "" && u.traceback.state == outsideTraceback:
		return s.leaveOut(l, Banner)
	case l.full == thickRule || l.full == thinRule:
		return true
	case u.printed || l.full == "Stdout:" || l.full == "Stderr:":
		u.printed = true
		return s.add(l, Output)
	case s.above.role == Title && s.above.number == s.open.First: // the docstring
		return s.add(l, Source)
	case isTraceback(l.text) && u.traceback.state != inChain && s.open.Message != "": // an import error quotes its cause
		s.open.supersede()
	}
	return u.traceback.traceback(s, l) || u.goOn(s, l)
}

// goOn takes a line of a message that the traceback's indentation does not vouch for.
func (u *unittest) goOn(s *stream, l *line) bool {
	u.traceback.state = inException
	return s.say(l, l.text)
}

func (u *unittest) progress(s *stream, l *line) bool {
	name, verdict, dotted := strings.Cut(l.text, " ...")
	if !dotted && !ends(l.text, ")") && u.pending == "" {
		return false
	}
	verdict = trim(verdict)
	if _, found := unittestName(name); found && (dotted || s.inRun() || starts(name, "test")) {
		u.pending, u.pendingAt = name, 0
		if !dotted {
			u.pendingAt = l.number
			return true
		}
	} else if !dotted {
		u.pendingAt, verdict = 0, l.text
	} else if u.pendingAt == 0 || u.pendingAt != s.above.number {
		return false
	}
	name = u.pending
	class, _ := unittestName(name)
	kind := Passed
	switch {
	case verdict == "ok":
		s.pass(class, name)
	case verdict == "expected failure" || starts(verdict, "skipped '", `skipped "`):
		s.skip(class, name)
		kind = Skipped
	case verdict == "FAIL" || verdict == "ERROR":
		u.pending = ""
		return s.listing(l, s.failedTest(name, class, name))
	default:
		if dotted {
			s.testing()
		}
		return dotted
	}
	if u.pending = ""; u.pendingAt != 0 {
		s.mark(u.pendingAt, u.pendingAt, kind)
	}
	return s.routine(l, kind)
}
