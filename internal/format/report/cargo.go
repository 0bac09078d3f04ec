package report

import "strings"

// cargo reads cargo test and the closing lines of cargo build. Its diagnostics are in arrow.go.
type cargo struct {
	binary  string
	pending string // the test whose verdict comes after its prints
	listing bool   // below "failures:"
	passing bool   // below "successes:"
	panic   rustPanic
}

var cargoPhrases = phrases{
	Progress: {"Compiling * v#", "Checking * v#", "Documenting * v#", "Fresh * v#", "Blocking waiting for file lock", "Executable ~ (~target"},
	Download: {"Downloaded * v#", "Downloading crates ...", "Downloaded # crate", "Updating crates.io index", "Updating git repository ", "Locking # package", "Adding * v#"},
	Advice:   {"For more information about ~ try `rustc --explain", "Some errors have detailed explanations: ", "warning: build failed, waiting for other jobs"},
}

func (c *cargo) read(s *stream, l *line) bool {
	switch l.word {
	case "Running", "Doc-tests":
		if c.beginBinary(s, l) {
			return true
		}
	case "running":
		if like(l.full, "running # test") {
			*c = cargo{binary: c.binary}
			s.logged = nil
			s.testing()
			return s.routine(l, Banner)
		}
	case "test":
		if starts(l.full, "test result: ") {
			s.report.Deselected = s.report.Deselected || countBefore(l.text, "filtered out") > 0
			return s.testTotal(l, countBefore(l.text, "passed"), countBefore(l.text, "failed"), countBefore(l.text, "ignored"))
		}
		if name, verdict, found := strings.Cut(l.rest(), " ..."); found && l.indent == 0 && !c.listing && (s.inRun() || verdict == " ok" || verdict == " FAILED") {
			return c.progress(s, l, strings.TrimSuffix(name, " - should panic"), trim(verdict))
		}
	case "----":
		if name, found := between(l.full, "---- ", " stdout ----"); found && !c.passing {
			c.panic, c.listing = rustPanic{}, true
			return s.title(l, name, c.binary, name)
		}
	case "failures:", "successes:":
		if s.inRun() && l.indent == 0 {
			c.listing, c.passing, s.open = true, l.word == "successes:", nil
			return s.routine(l, Banner)
		}
	case "Finished":
		return like(l.text, "Finished ~ target(s) in ") && s.total(l, 0, 0, 0)
	case "error:":
		if c.closing(s, l) {
			return true
		}
	}
	return s.inRun() && c.output(s, l)
}

func (c *cargo) beginBinary(s *stream, l *line) bool {
	binary := l.rest()
	if l.word == "Running" {
		_, file, found := cutLast(strings.ReplaceAll(binary, `\`, "/"), "/deps/")
		if binary, _, _ = cutLast(file, "-"); !found {
			return false
		}
	}
	c.binary = binary
	s.recognise()
	return s.routine(l, Banner)
}

func (c *cargo) closing(s *stream, l *line) bool {
	switch rest := l.rest(); {
	case starts(rest, "test failed, to rerun", "doctest failed, to rerun"): // cargo stops here, unless it was told not to
		s.stopped = s.stopped || s.running
		s.testing()
		return true
	case like(rest, "# target~ failed:"):
		s.endRun()
		return true
	case starts(rest, "could not compile ", "aborting due to "):
		s.stopped = true
		return s.total(l, 0, 0, 0)
	}
	return false
}

func (c *cargo) progress(s *stream, l *line, name, verdict string) bool {
	s.testing()
	draft := s.open
	if c.pending != name || !s.reading() {
		draft = nil
	}
	c.pending, s.open = "", nil
	switch {
	case verdict == "ok":
		return s.passedLine(l, c.binary, name)
	case starts(verdict, "ignored"):
		return s.skippedLine(l, c.binary, name)
	case verdict == "FAILED":
		if draft != nil && s.known[name] == nil {
			draft.Name = kept(name)
			s.remember(name, s.commit(draft))
		}
		return s.listing(l, s.failedTest(name, c.binary, name))
	case starts(verdict, "bench:"):
		return true
	}
	c.pending, c.panic = name, rustPanic{}
	s.reopen(s.draft(FailedTest))
	s.add(l, Title)
	s.open.prints(verdict)
	return !starts(verdict, "Error: ") || s.say(l, verdict)
}

func (c *cargo) output(s *stream, l *line) bool {
	if c.pending != "" && (l.full == "ok" || l.full == "FAILED") {
		return c.progress(s, l, c.pending, l.full)
	}
	if name, found := panickedThread(l.text); found && !s.reading() && !c.passing && name != "main" && name != "<unnamed>" { // with --nocapture
		c.panic = rustPanic{}
		s.reopen(s.draft(FailedTest))
		c.pending = name
	}
	switch {
	case s.reading():
		return c.panic.read(s, l) || s.add(l, Output)
	case c.listing && l.indent == 4 && c.passing:
		return s.routine(l, Passed)
	case c.listing && l.indent == 4:
		return s.listing(l, s.failedTest(l.text, c.binary, l.text))
	}
	if marks, _, _ := strings.Cut(l.full, " "); only(marks, ".iF") && (marks == l.full || like(l.full, "* #/#$")) {
		return s.routine(l, Progress)
	}
	return false
}
