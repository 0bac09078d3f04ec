package report

import "strings"

// eslint reads the stylish format of ESLint and Stylelint, which names a file once, above its messages.
type eslint struct {
	file string
	at   int64 // of file
}

func (e *eslint) read(s *stream, l *line) bool {
	if l.word == "✖" && like(l.text, "✖ # problem") {
		return s.total(l, 0, 0, 0)
	}
	rest, found := after(l.text, "#:# ")
	word, rest, _ := strings.Cut(rest, " ")
	level := isError
	if word == "warning" || word == "⚠" || word == "Warning:" {
		level = isWarning
	} else if word != "error" && word != "✖" && word != "Error:" || !found {
		return s.closeReport()
	}
	if s.above.indent == 0 && isFile(s.above.text) {
		e.file, e.at = s.above.text, s.above.number
	}
	row, _, _ := number(l.text)
	message, rule, _ := cutLast(trim(rest), "  ")
	f := s.diagnostic(l, level, "", trim(rule), trim(message), e.file, row)
	if e.at != 0 {
		s.addPart(f, Part{e.at, e.at, Title})
	}
	s.open = nil
	return true
}
