package report

import "strings"

// biome reads Biome, whose second line tells an error from a warning.
type biome struct {
	head     line
	suggests bool
}

func (b *biome) read(s *stream, l *line) bool {
	switch {
	case l.indent == 0 && ends(l.text, "━━━"):
		s.open, b.head = nil, *l
		return true
	case l.text == "":
		return b.head.number != 0 || s.reading()
	case l.indent == 0:
		b.head = line{}
		if like(l.text, "Checked # file~ in #") {
			return s.total(l, 0, 0, 0)
		}
		return s.closeReport()
	case b.head.number != 0:
		return b.begin(s, l)
	case !s.reading():
		return false
	case l.word == "i" || l.word == "ℹ":
		b.suggests = has(l.text, "fix: ", "Fix: ")
	case l.word == ">" || starts(l.text, "│ ") && !b.suggests:
		return s.add(l, Place)
	}
	if b.suggests {
		return s.add(l, Message)
	}
	return s.add(l, Source)
}

func (b *biome) begin(s *stream, l *line) bool {
	head := b.head
	b.head = line{}
	file, row, found := place(head.word)
	if !found {
		file = head.word
	}
	if !isFile(file) {
		return false
	}
	level := isWarning
	if l.word == "×" || l.word == "✖" {
		level = isError
	}
	rule, _, _ := strings.Cut(head.rest(), " ")
	b.suggests = rule == "format"
	s.diagnostic(l, level, "", rule, l.rest(), file, row)
	s.addLines(head.number, head.number, Title)
	return true
}
