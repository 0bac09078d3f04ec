package report

import "strings"

// phpunit reads PHPUnit.
type phpunit struct {
	section string // what "There were 3 failures:" counts
}

func (p *phpunit) read(s *stream, l *line) bool {
	switch {
	case like(l.full, "PHPUnit #~ by Sebastian Bergmann"):
		p.section = ""
		s.beginRun()
		return s.routine(l, Banner)
	case like(l.full, "OK (# test~, # assertion"):
		return s.testTotal(l, countAfter(l.text, "("), 0, 0)
	case like(l.full, "Tests: #, Assertions: #"):
		failed, skipped := countAfter(l.text, "Errors:", "Failures:"), countAfter(l.text, "Skipped:", "Incomplete:")
		return s.testTotal(l, countAfter(l.text, "Tests:")-failed-skipped, failed, skipped)
	case likeAny(l.full, "There was 1 ~:$", "There were # ~:$"):
		p.section = l.text
		s.closeReport()
		return s.inRun()
	case like(l.full, "#) ") && has(l.text, "::") && ends(p.section, " error:", " errors:", " failure:", " failures:"):
		name := l.rest()
		if before, _, found := strings.Cut(name, " ("); found && has(before, " with data set ") {
			name = before
		}
		class, _, _ := strings.Cut(name, "::")
		return s.title(l, name, class, name)
	case !s.inRun():
		return false
	case l.full == "--" || l.full == "ERRORS!" || l.full == "FAILURES!":
		s.open = nil
		return true
	case s.reading():
		if file, row, found := place(l.full); found && isFile(file) {
			return s.frameAt(l, l.number, file, row, inLibrary(file))
		}
		return s.say(l, l.text)
	case only(l.word, ".FEWRSIDN") && like(l.rest(), "# / # ("):
		return s.routine(l, Progress)
	}
	return starts(l.full, "Runtime: ", "Configuration: ") && s.routine(l, Banner)
}
