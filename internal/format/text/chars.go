package text

import (
	"encoding/binary"
	"unicode/utf8"
)

const (
	// LineWidth is how many characters are shown of a line that is reshaped or searched.
	LineWidth = 500
	// PlainStart is how far into a long line something may stand for the start to show it.
	PlainStart = 400
	// Ellipsis marks a cut within a line.
	Ellipsis = "…"
)

// Chars counts characters, each invalid byte as one.
func Chars(s string) int { return utf8.RuneCountInString(s) }

// Valid shows each invalid byte as U+FFFD, so the count of characters does not
// depend on where the text was cut.
func Valid(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

// FirstChars returns the first n characters, or all.
func FirstChars(s string, n int) string {
	for i := range s {
		n--
		if n < 0 {
			return s[:i]
		}
	}
	return s
}

// LastChars returns the last n characters, or all.
func LastChars(s string, n int) string {
	start := len(s)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(s[:start])
		start -= size
	}
	return s[start:]
}

// Clip copies a line, or the start of a long one.
func Clip(text []byte) string {
	all := string(text[:min(len(text), LineWidth*utf8.UTFMax)])
	shown := FirstChars(all, LineWidth)
	if len(shown) < len(text) {
		return Valid(shown) + Ellipsis
	}
	return Valid(shown)
}

// MostChars counts the characters of valid text, and the bytes of any other.
func MostChars(text []byte) int {
	if IsASCII(text) || !utf8.Valid(text) {
		return len(text)
	}
	n := 0
	for _, b := range text {
		n += int(^b>>7 | b>>6&1) // all but 10xxxxxx
	}
	return n
}

// IsASCII reports whether no byte has its high bit set.
func IsASCII(text []byte) bool {
	var all uint64
	if len(text) < 8 {
		for _, b := range text {
			all |= uint64(b)
		}
	} else {
		all = binary.LittleEndian.Uint64(text[len(text)-8:])
	}
	for ; len(text) > 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64(text)
	}
	return all&highBits == 0
}

// ClipAround is Clip, but keeps the byte at focus and some of what follows it in sight.
func ClipAround(line []byte, focus int) string {
	const reach = LineWidth * utf8.UTFMax
	for back := 1; back < utf8.UTFMax && focus > 0 && focus < len(line) && !utf8.RuneStart(line[focus]); back++ {
		focus--
	}
	if focus <= reach && utf8.RuneCount(line[:focus]) <= PlainStart || len(line) <= reach && utf8.RuneCount(line) <= LineWidth {
		return Clip(line)
	}
	before := LastChars(string(line[max(focus-reach, 0):focus]), LineWidth-PlainStart)
	return Ellipsis + Clip(line[focus-len(before):])
}
