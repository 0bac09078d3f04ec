package report

import (
	"slices"
	"strings"
)

// compiler reads diagnostics that start with their place: those of gcc, clang,
// go, javac, kotlinc, tsc, MSBuild, mypy, pyright, flake8, golangci-lint and their like.
type compiler struct {
	last    *Failure
	indent  int
	library bool // the last was a warning of Python about a library, whose source follows
}

// The words of gcc's catalogues for a warning and a note.
var (
	warningWords = []string{"warning", "advarsel", "Warnung", "προειδοποίηση", "aviso", "varoitus", "attention", "upozorenje", "peringatan", "警告", "let op",
		"предупреждение", "упозорење", "varning", "UYARI", "попередження", "cảnh báo", "information", "info", "style", "W", "C", "R"}
	noteWords = []string{"note", "bemærk", "Anmerkung", "σημείωση", "nota", "huom", "napomena", "catatan", "備考", "замечание", "напомена", "anm", "bilgi",
		"зауваження", "ghi chú", "附注", "附註"}
)

type severity uint8

const (
	noDiagnostic severity = iota
	isNote
	isWarning
	isError
)

func (c *compiler) read(s *stream, l *line) bool {
	library := c.library
	if c.library = false; library && l.indent == 2 {
		return s.routine(l, LibraryWarnings)
	}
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
		s.addLines(max(s.above.number, c.last.Last+1), l.number, Place)
		return true
	case l.number > c.last.Last+1 || l.indent <= c.indent && !isQuotedSource(l.text) && !starts(l.text, "\u00a0"):
		return false
	case l.text[0] == '|' && !isQuotedSource(l.text), starts(l.text, "+++ |"): // a suggested fix
		return s.add(l, Message)
	case isQuotedSource(l.text):
		return s.add(l, Place)
	case ends(c.last.File, ".java", ".c", ".cc", ".cpp", ".h") && !has(l.word, ":"), ends(c.last.Name, "Warning"):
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
		if c.library = inLibrary(file); c.library {
			return s.routine(l, LibraryWarnings)
		}
		s.pythonWarning(l, file, row, rest)
		c.last, c.indent = s.open, l.indent
		return true
	case level == noDiagnostic || l.indent > 0 && s.running:
		return false
	case level == isNote && s.open != nil && s.open == c.last:
		return s.add(l, Message)
	case level == isNote:
		level = isWarning
	}
	c.last, c.indent = s.diagnostic(l, level, content, code, message, file, row), l.indent
	return true
}

// diagnostic opens the report of a diagnostic. One that the tool gives again, by its key, is a repeat.
func (s *stream) diagnostic(l *line, level severity, key, code, message, file string, row int) *Failure {
	s.recognise()
	if f := s.diagnostics[key]; f != nil {
		s.listing(l, f)
		s.reopen(s.draft(Diagnostic))
		s.open.cover(l.number, l.number)
		return s.open
	}
	if level == isError {
		s.begin(Diagnostic, code)
	} else {
		s.beginWarning(code)
	}
	if s.diagnostics == nil && key != "" {
		s.diagnostics = map[string]*Failure{}
	}
	if key != "" && len(key) <= longestText && s.keys < mostFailures {
		s.keys++
		s.diagnostics[kept(key)] = s.open
	}
	s.open.at(file, row)
	s.say(l, message)
	return s.open
}

// classify reads what follows the place.
func classify(file string, hasColumn bool, rest string) (level severity, code, message string) {
	label, message, labelled := strings.Cut(strings.Replace(rest, "：", ": ", 1), ": ")
	label = strings.TrimPrefix(trim(label), "fatal ")
	if word, number, _ := strings.Cut(label, " "); labelled && isCode(number) { // "error TS2322"
		label, code = word, number
	}
	first, others, _ := strings.Cut(rest, " ")
	switch {
	case labelled && (label == "error" || label == "runtime error" || label == "E" || label == "F"):
		level = isError
	case labelled && slices.Contains(warningWords, label):
		level = isWarning
	case labelled && slices.Contains(noteWords, label):
		level = isNote
	case !hasColumn && !ends(rest, " (dupl)", " (lll)", " (gofmt)", " (goimports)", " (gofumpt)", " (funlen)", " (godox)"):
		return noDiagnostic, "", ""
	case isCode(strings.TrimSuffix(first, ":")):
		return isError, strings.TrimSuffix(first, ":"), strings.TrimPrefix(others, "[*] ")
	case ends(file, ".go") && rest != "too many errors":
		level, message = isError, rest
	case labelled && len(label) < 40 && ends(file, ".c", ".cc", ".cpp", ".h", ".hpp"): // an error in another language
		level = isError
	default:
		return noDiagnostic, "", ""
	}
	message = trim(message)
	if code == "" {
		message, code = trailingCode(file, message)
	} else if before, project, found := cutLast(message, " ["); found && ends(project, "proj]") {
		message = before
	}
	return level, code, message
}

// isCode recognises "E501" and "TS2322".
func isCode(s string) bool {
	digits := strings.TrimLeft(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	return len(digits) < len(s) && len(digits) >= 2 && isNumber(digits)
}

// trailingCode splits off the "[-Wunused]" of gcc and mypy, or the "(errcheck)" of golangci-lint and pyright.
func trailingCode(file, message string) (rest, code string) {
	rest, last, _ := cutLast(message, " ")
	if code, found := between(last, "[", "]"); found && len(code) > 2 {
		return trim(rest), code
	}
	if code, found := between(last, "(", ")"); found && (starts(code, "report") || ends(file, ".go") && len(code) > 2 && only(code, "abcdefghijklmnopqrstuvwxyz013")) {
		return rest, code
	}
	return message, ""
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
