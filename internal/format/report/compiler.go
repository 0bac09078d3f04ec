package report

import (
	"strings"
)

// compiler reads diagnostics that start with their place: those of gcc, clang,
// go, javac, kotlinc, tsc, MSBuild, mypy, pyright, flake8, golangci-lint and their like.
type compiler struct {
	last   *Failure
	indent int
	hidden Routine // why the last line was routine, if its source may follow
}

func (c *compiler) read(s *stream, l *line) bool {
	if c.hidden == LibraryWarnings && l.indent == 2 || (c.hidden == LibraryFrames || c.hidden == Advice) && (isQuotedSource(l.text) || l.word == "|") {
		return s.routine(l, c.hidden)
	}
	c.hidden = 0
	if l.text == "" {
		return false
	}
	if c.diagnostic(s, l, l.text) || c.other(s, l) {
		return true
	}
	if c.last == nil || l.number > c.last.Last+3 || s.open != c.last {
		return s.closeReport()
	}
	switch {
	case only(l.text, "^~ "): // the source above it had no gutter
		if s.above.number != c.last.First && s.above.number+1 == l.number {
			c.last.quotes(s.above.text)
		}
		s.addLines(max(s.above.number, c.last.Last+1), l.number, Place)
		return true
	case l.indent == 0 && l.number == c.last.Last+1 && s.above.role == Message && c.last.Name == "" && ends(c.last.File, ".py", ".pyi") && !s.inPythonRun(): // wrapped by mypy --pretty
		message, code := trailingCode(c.last.File, c.last.Message+" "+l.text)
		c.last.Message, c.last.Name = kept(message), kept(code)
		return s.add(l, Message)
	case l.number > c.last.Last+1 || l.indent <= c.indent && !isQuotedSource(l.text) && !starts(l.text, "\u00a0"):
		return false
	case l.text[0] == '|' && !isQuotedSource(l.text), starts(l.text, "+++ |"): // a suggested fix
		return s.add(l, Message)
	case isQuotedSource(l.text):
		return s.add(l, Place)
	case (isC(c.last.File) || ends(c.last.File, ".java")) && !has(l.word, ":"), ends(c.last.Name, "Warning"):
		return s.add(l, Place)
	}
	if _, rule, found := cutLast(l.text, " (report"); found && ends(rule, ")") { // pyright's stands last
		c.last.Name = "report" + kept(rule[:len(rule)-1])
	}
	return s.say(l, l.text)
}

// diagnostic takes a line whose content starts with a place.
func (c *compiler) diagnostic(s *stream, l *line, content string) bool {
	given := noDiagnostic
	switch l.word {
	case "e:":
		content, given = strings.TrimPrefix(l.rest(), "file://"), isError
	case "w:":
		content, given = strings.TrimPrefix(l.rest(), "file://"), isWarning
	case "vet:":
		content = l.rest()
	}
	file, row, rest, found := leadingPlace(content)
	if !found || rest == "" {
		return false
	}
	position := content[len(file) : len(content)-len(rest)]
	if !ends(position, " ") || ends(position, "  ", "\t ") { // grep -n
		return false
	}
	s.stopped = s.stopped || rest == "too many errors"
	level, code, message := classify(file, like(position, ":#:#"), strings.TrimPrefix(rest, "- "))
	switch {
	case given != noDiagnostic:
		level, message = given, rest
	case level == noDiagnostic && like(rest, "~Warning: ") && !has(rest[:strings.Index(rest, "Warning: ")], " "):
		if inLibrary(file) {
			c.hidden = LibraryWarnings
			return s.routine(l, c.hidden)
		}
		s.pythonWarning(l, file, row, rest)
		c.last, c.indent = s.open, l.indent
		return true
	case level == noDiagnostic || l.indent > 0 && s.running, starts(message, "Revealed type is ", `Type of "`) && level != isError: // prints
		return false
	case level == isNote && inLibrary(file) && !ends(file, ".py", ".pyi"): // one of many candidates, or a step of a template
		c.hidden = LibraryFrames
		return s.routine(l, c.hidden)
	case level == isNote && starts(message, "each undeclared identifier is reported only once"):
		c.hidden = Advice
		return s.routine(l, c.hidden)
	case level == isNote && c.last != nil && (s.open == c.last || isC(file) && isC(c.last.File)):
		s.open = c.last
		return s.add(l, Message)
	case level == isNote:
		level = isWarning
	}
	c.last, c.indent = s.diagnostic(l, level, content, code, message, file, row), l.indent
	if s.inPythonRun() && len(s.logged) < mostFailures {
		s.logged = append(s.logged, c.last)
	}
	if scope, found := strings.CutPrefix(s.above.text, file); found && starts(scope, ": In ", ": At ") && ends(scope, ":") { // gcc names the function
		s.addPart(c.last, Part{s.above.number, s.above.number, Source})
		c.last.cover(s.above.number, s.above.number)
	}
	return true
}

// other takes totals, and the errors that have no line.
func (c *compiler) other(s *stream, l *line) bool {
	switch first := l.text[0]; {
	case l.indent > 0 && first-'0' > 9:
		return false
	case first == 'F' || first == 'S' || first == 'A':
		if !likeAny(l.text, "Found # error", "Success: no issues found", "All checks passed!$") {
			return false
		}
		s.diagnostics = nil
		return s.possibleTotal(l, 0, 0, 0)
	case first-'0' <= 9:
		return likeAny(l.text, "# issues:$", "# issues.$", "# errors, # warnings, ", "# error, # warning", "# error~ generated.$", "# errors$", "# error$", "# Error(s)$", "# Warning(s)$") && s.possibleTotal(l, 0, 0, 0)
	case first == 'e' && like(l.text, "error TS#: "):
		code, message, _ := strings.Cut(l.rest(), ": ")
		c.last = s.diagnostic(l, isError, l.text, code, message, "", 0)
		return true
	case first == 'C' && like(l.text, "CMake Error at "):
		file, row, _, _ := leadingPlace(l.text[len("CMake Error at "):])
		c.last, c.indent = s.diagnostic(l, isError, "", "", "", file, row), 0
		return true
	case !l.path || !ends(l.word, ":"):
		return false
	}
	for _, phrase := range [...]string{": undefined reference to ", ": multiple definition of ", ": error: undefined symbol: ", "ld: cannot find "} {
		if at := strings.Index(l.text, phrase); at >= 0 {
			_, message, _ := strings.Cut(l.text[at:], ": ")
			c.last, c.indent = s.diagnostic(l, isError, l.text, "", message, "", 0), 0
			return true
		}
	}
	return false
}
