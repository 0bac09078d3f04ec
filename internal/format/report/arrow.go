package report

import "strings"

// arrow reads the diagnostics of rustc, Clippy and Ruff, whose place stands
// behind an arrow in the second line.
type arrow struct {
	suggests bool // below "help:"
}

func (a *arrow) read(s *stream, l *line) bool {
	if l.word == "-->" && s.above.number == l.number-1 && !s.reading() {
		return a.begin(s, l)
	}
	if !s.reading() {
		return false
	}
	switch {
	case l.text == "":
		return s.closeReport()
	case starts(l.text, "= help: for further information visit "):
		if _, lint, found := cutLast(l.text, "#"); found {
			s.open.Name = "clippy::" + kept(lint)
		}
		return s.leaveOut(l, Advice)
	case starts(l.text, "= note: `#[", "= note: `-D ", "= help: to override `-D "):
		if _, lint, found := strings.Cut(l.text, "("); found && s.open.Name == "" && starts(l.text, "= note: `#[") {
			lint, _, _ = strings.Cut(lint, ")")
			s.open.Name = kept(lint)
		}
		return s.leaveOut(l, Advice)
	case starts(l.text, "help:", "= ", "info:"), starts(l.text, "found ") && starts(s.above.text, "= note: "):
		a.suggests = a.suggests || l.word == "help:"
		return s.say(l, l.text)
	case starts(l.text, "note:", "-->", ":::", "..."):
		a.suggests = false
		return s.add(l, Source)
	case l.indent == 0 && l.text[0]-'0' > 9:
		return s.closeReport()
	case a.suggests:
		return s.add(l, Message)
	case l.word == "|" && !only(l.text, "| ^-_/"):
		return s.say(l, strings.TrimLeft(l.text, "| ^-_"))
	}
	return s.add(l, Place)
}

func (a *arrow) begin(s *stream, l *line) bool {
	file, row, found := place(l.rest())
	head := s.above
	if !found || head.indent > 0 {
		return false
	}
	severity, code, _ := strings.Cut(strings.TrimRight(head.word, ":]"), "[")
	if severity != "error" && severity != "warning" {
		code = severity
	}
	s.recognise()
	if *a = (arrow{}); severity == "warning" {
		s.beginWarning(code)
	} else {
		s.begin(Diagnostic, code)
	}
	s.open.at(file, row)
	s.say(&head, strings.TrimPrefix(head.rest(), "[*] "))
	return s.add(l, Place)
}
