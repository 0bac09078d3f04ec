package report

import "strings"

// bun reads bun test, whose reports stand above their verdicts.
type bun struct {
	file      string
	listing   bool // in "3 tests failed:"
	unhandled int  // rules that are yet to come around an error outside any test
}

func (b *bun) read(s *stream, l *line) bool {
	switch l.word {
	case "bun":
		if like(l.full, "bun test v#") {
			*b = bun{}
			s.beginRun()
			return s.routine(l, Banner)
		}
	case "(pass)", "(fail)", "(skip)", "(todo)":
		return b.verdict(s, l)
	case "✓", "✗", "»":
		if l.indent == 0 && s.inRun() && (l.word == "»" || ends(l.text, "s]")) {
			return b.verdict(s, l)
		}
	case "#":
		if l.text == "# Unhandled error between tests" {
			s.testing()
			s.stopped, b.unhandled = true, 2
			s.begin(Crash, "").Suite = kept(b.file)
			return s.add(l, Title)
		}
	}
	if file, found := strings.CutSuffix(l.full, ":"); found && l.word == l.full && isScript(file) && has(file, ".test.", ".spec.", "_test.", "_spec.") {
		b.file, b.listing, s.open = strings.TrimPrefix(strings.TrimPrefix(file, "::group::"), "##[group]"), false, nil
		return s.inRun() && s.routine(l, Passed)
	}
	return b.totals(s, l) || s.inRun() && b.report(s, l)
}

func (b *bun) totals(s *stream, l *line) bool {
	n, what, found := number(l.text)
	switch {
	case !found:
		return like(l.full, "Ran # test~ across # file") && s.total(l, 0, 0, 0)
	case l.indent == 0:
		if b.listing = b.listing || s.inRun() && starts(what, " tests ", " test ") && ends(what, ":"); b.listing {
			return s.routine(l, Banner)
		}
		return false
	case what == " pass":
		s.testing()
		return s.total(l, n, 0, 0)
	case !s.mine():
		return false
	case what == " fail":
		*b = bun{}
		return s.testTotal(l, 0, n, 0)
	case what == " skip" || what == " todo":
		return s.total(l, 0, 0, n)
	case what == " filtered out":
		s.report.Deselected = true
		return s.total(l, 0, 0, 0)
	}
	return what == " expect() calls" && s.routine(l, Banner)
}

func (b *bun) verdict(s *stream, l *line) bool {
	name, draft := untimed(l.rest()), s.open
	if !s.reading() || draft.Kind != FailedTest || draft.Name != "" {
		draft = s.draft(FailedTest)
	}
	s.testing()
	s.open = nil
	switch {
	case l.word == "(pass)" || l.word == "✓":
		return s.passedLine(l, b.file, name)
	case l.word != "(fail)" && l.word != "✗" && b.listing:
		return s.routine(l, Skipped)
	case l.word != "(fail)" && l.word != "✗":
		return s.skippedLine(l, b.file, name)
	case b.listing:
		return s.listing(l, s.failedTest(name, "", name))
	}
	draft.Suite, draft.Name = kept(b.file), kept(name)
	s.reopen(s.commit(draft))
	s.remember(name, draft)
	return s.add(l, Title)
}

func (b *bun) report(s *stream, l *line) bool {
	if b.unhandled > 0 && only(l.text, "-") {
		s.leaveOut(l, Banner)
		if b.unhandled--; b.unhandled == 0 {
			s.open = nil
		}
		return true
	}
	if s.reading() && s.open.Kind == FailedTest && s.open.Name != "" { // below the verdict
		if l.word == "^" {
			return s.say(l, l.rest())
		}
		s.open = nil
	}
	quoted := isQuotedSource(l.text) && s.above.role != Message
	if !s.reading() {
		if !quoted && !starts(l.full, "error: ") && !ends(l.word, "Error:") {
			return false
		}
		s.reopen(s.draft(FailedTest))
	}
	switch {
	case quoted:
		return s.add(l, Source)
	case l.text == "^" && s.open.Message == "":
		if n := len(s.open.Parts) - 1; n >= 0 && s.open.Parts[n].First < s.above.number {
			s.open.Parts[n].Last--
			s.addLines(s.above.number, s.above.number, Place)
		}
		return s.add(l, Place)
	}
	return s.body(l)
}
