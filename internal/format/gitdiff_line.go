package format

import (
	"bytes"
	"slices"
	"strings"

	"taskd/internal/format/text"
)

const escape = 0x1b

// A diffStyle is what a pager, a terminal or an editor did to every line of a
// diff. It is read from the line that opens a file, where no content can cause it.
type diffStyle struct{ coloured, crlf bool }

func styleOf(raw []byte) diffStyle {
	return diffStyle{coloured: bytes.IndexByte(raw, escape) >= 0, crlf: bytes.HasSuffix(raw, []byte("\r"))}
}

// content returns a line of a hunk without its style. The control characters
// that are left may be all that changed, so they show as git's pager shows them.
func (s diffStyle) content(to, raw []byte) []byte {
	if s.crlf {
		raw = bytes.TrimSuffix(raw, []byte("\r"))
	}
	return text.AppendVisible(to, raw, s.coloured || text.Starts(raw, "\x1b"))
}

// firstWordMark finds the first [-deleted-] or {+added+} of git diff --word-diff, or returns -1.
func firstWordMark(line []byte) int {
	first := -1
	for _, pair := range [...][2]string{{"[-", "-]"}, {"{+", "+}"}} {
		at := bytes.Index(line, []byte(pair[0]))
		if at >= 0 && (first < 0 || at < first) && bytes.Contains(line[at+2:], []byte(pair[1])) {
			first = at
		}
	}
	return first
}

// A span is a part of a line in one colour.
type span struct {
	colour string // the parameters of its escape sequence; empty for none
	text   []byte
}

func spansOf(raw []byte) (spans []span) {
	for i, part := range bytes.Split(raw, []byte("\x1b[")) {
		var colour string
		if end := bytes.IndexByte(part, 'm'); i > 0 && end >= 0 {
			colour, part = strings.TrimLeft(string(part[:end]), "0"), part[end+1:]
		}
		if len(part) > 0 {
			spans = append(spans, span{colour, part})
		}
	}
	return spans
}

// sign returns - for red and + for green, which are git's colours unless a user chose others.
func (s span) sign() byte {
	for code := range strings.SplitSeq(s.colour, ";") {
		switch code {
		case "31", "91":
			return '-'
		case "32", "92":
			return '+'
		case "38", "48": // the numbers after these are no codes
			return 0
		}
	}
	return 0
}

// hasColouredWords tells a line of --color-words from one that has no colour, or is coloured whole for its sign.
func hasColouredWords(raw []byte) bool {
	if bytes.Count(raw, []byte("\x1b[")) == bytes.Count(raw, []byte("\x1b[m")) {
		return false
	}
	spans := slices.DeleteFunc(spansOf(raw), func(s span) bool { return len(bytes.TrimSpace(s.text)) == 0 })
	if slices.ContainsFunc(spans, func(s span) bool { return s.colour != spans[0].colour }) {
		return true
	}
	if len(spans) == 0 || spans[0].colour == "" {
		return false
	}
	signs := spans[0].text[:min(len(spans[0].text), 2)]
	if sign := spans[0].sign(); sign != 0 {
		return bytes.IndexByte(signs, sign) < 0
	}
	return !bytes.ContainsAny(signs, "+-")
}

// markedWords writes the colours of --color-words as the marks of --word-diff.
// Without either, the old and the new words would run together.
func (s diffStyle) markedWords(to, raw []byte) []byte {
	if s.crlf {
		raw = bytes.TrimSuffix(raw, []byte("\r"))
	}
	for _, span := range spansOf(raw) {
		var before, after string
		switch sign := span.sign(); {
		case span.colour == "" || firstWordMark(span.text) == 0:
		case sign == '-':
			before, after = "[-", "-]"
		case sign == '+':
			before, after = "{+", "+}"
		default:
			before, after = "^[["+span.colour+"m", "^[[m"
		}
		to = append(text.AppendVisible(append(to, before...), span.text, true), after...)
	}
	return to
}
