package report

import "strings"

// minitest reads Minitest, and Rails' reporter for it.
type minitest struct{}

func (m *minitest) read(s *stream, l *line) bool {
	heading := s.above.text
	if rest, numbered := after(heading, "#) "); numbered {
		heading = rest
	}
	switch {
	case l.word == "Run" && like(l.full, "Run options: ~--seed #"):
		s.beginRun()
		s.report.Deselected = s.report.Deselected || has(l.text, " -n", " --name")
		return s.routine(l, Banner)
	case like(l.full, "# runs, # assertions, "):
		runs, _, _ := number(l.text)
		failed, skipped := countBefore(l.text, "failures", "errors"), countBefore(l.text, "skips")
		return s.testTotal(l, runs-failed-skipped, failed, skipped)
	case (heading == "Failure:" || heading == "Error:") && has(l.word, "#"):
		name, where, _ := cutLast(strings.TrimSuffix(l.text, ":"), " [")
		s.title(l, name, "", name)
		s.addLines(s.above.number, s.above.number, Title)
		if file, row, found := place(strings.TrimSuffix(where, "]")); found {
			s.open.at(file, row)
		}
		return true
	case !s.inRun():
		return false
	case l.full == "# Running:":
		return s.routine(l, Banner)
	case only(l.full, ".FES"):
		s.open = nil
		return s.routine(l, Progress)
	case likeAny(l.text, "#) Failure:$", "#) Error:$", "#) Skipped:$", "Failure:$", "Error:$", "Finished in #s, ", "bin/rails test ", "rails test "):
		s.open = nil
		return true
	case s.reading():
		return l.indent > 0 && s.rubyFrame(l, l.text) || s.say(l, l.text)
	}
	name, result, _ := strings.Cut(l.text, " = ")
	switch verdict, _ := after(result, "# s = "); verdict {
	case ".":
		return s.passedLine(l, "", name)
	case "S":
		return s.skippedLine(l, "", name)
	case "F", "E":
		return s.listing(l, s.failedTest(name, "", name))
	}
	return false
}
