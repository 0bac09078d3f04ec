package report

import (
	"strings"

	"taskd/internal/format/text"
)

// A line is one line of output, without the prefixes of services and tasks.
type line struct {
	number int64
	full   string // with its indentation, but without spaces at the end
	text   string // without its indentation
	indent int
	word   string // the first word of text
	path   bool   // word has a dot or a colon, and may name a file
	cut    bool   // it is only the start of a long line

	routine bool
	role    Role
}

const inPath, endsWord = 1, 2

var byteClasses = [256]uint8{'.': inPath, ':': inPath, ' ': endsWord, '\t': endsWord}

func (l *line) set(number int64, full string) {
	end := len(full)
	for end > 0 && isSpace(full[end-1]) {
		end--
	}
	start := 0
	for start < end && isSpace(full[start]) {
		start++
	}
	word, classes := start, uint8(0)
	for ; word < end && byteClasses[full[word]] != endsWord; word++ {
		classes |= byteClasses[full[word]]
	}
	l.number, l.full, l.text, l.indent, l.word = number, full[:end], full[start:end], start, full[start:word]
	l.path, l.cut, l.routine, l.role = classes != 0, false, false, 0
}

// rest is what follows the first word.
func (l *line) rest() string { return trim(l.text[len(l.word):]) }

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

func trim(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func starts(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(s) >= len(prefix) && s[0] == prefix[0] && s[:len(prefix)] == prefix {
			return true
		}
	}
	return false
}

func ends(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if n := len(s) - len(suffix); n >= 0 && s[len(s)-1] == suffix[len(suffix)-1] && s[n:] == suffix {
			return true
		}
	}
	return false
}

func has(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

// only reports whether s is made of the given characters, and is not empty.
func only(s, characters string) bool {
	return s != "" && strings.IndexByte(characters, s[0]) >= 0 && strings.TrimLeft(s, characters) == ""
}

// cutLast is strings.Cut at the last separator.
func cutLast(s, separator string) (before, after string, found bool) {
	if i := strings.LastIndex(s, separator); i >= 0 {
		return s[:i], s[i+len(separator):], true
	}
	return s, "", false
}

// between returns what stands between a prefix and a suffix, if s has both.
func between(s, prefix, suffix string) (string, bool) {
	if len(s) < len(prefix)+len(suffix) || !strings.HasPrefix(s, prefix) || !strings.HasSuffix(s, suffix) {
		return "", false
	}
	return s[len(prefix) : len(s)-len(suffix)], true
}

// number reads the digits that s starts with.
func number(s string) (n int, rest string, found bool) {
	i := 0
	for ; i < len(s) && text.IsDigit(s[i]); i++ {
		n = min(n*10+int(s[i]-'0'), 1<<27)
	}
	return n, s[i:], i > 0
}

func isNumber(s string) bool {
	_, rest, found := number(s)
	return found && rest == ""
}

// countBefore adds up the numbers that stand before the words, as in "3 failed, 1 error".
func countBefore(s string, words ...string) (sum int) {
	for _, word := range words {
		if before, _, found := strings.Cut(s, " "+word); found {
			n, _, _ := number(before[len(strings.TrimRight(before, "0123456789")):])
			sum += n
		}
	}
	return sum
}

// countAfter adds up the numbers that follow the labels, as in "Failures: 3, Errors: 1".
func countAfter(s string, labels ...string) (sum int) {
	for _, label := range labels {
		if _, rest, found := strings.Cut(s, label); found {
			n, _, _ := number(trim(rest))
			sum += n
		}
	}
	return sum
}

// isTime recognises "12ms", "0.3 s", "1m 2s" and "< 1 ms".
func isTime(s string) bool {
	s = strings.TrimPrefix(s, "< ")
	_, unit, found := number(s)
	if unit != "" && unit[0] == '.' {
		_, unit, _ = number(unit[1:])
	}
	switch unit {
	case "s", "ms", " s", " ms", "m", "µs":
		return found
	}
	return found && likeAny(unit, "m #s$", " m # s$")
}

// untimed takes a duration such as "(12 ms)" or "[0.3ms]" off the end of a test's name.
func untimed(s string) string {
	if !ends(s, "s)", "s]", "m)") {
		return s
	}
	open := byte('(')
	if s[len(s)-1] == ']' {
		open = '['
	}
	if i := strings.LastIndexByte(s, open); i > 0 && isTime(s[i+1:len(s)-1]) {
		return trim(s[:i])
	}
	return s
}
