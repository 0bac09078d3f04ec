package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	escape = 0x1b
	bell   = 0x07
	del    = 0x7f

	// For eight bytes in one word.
	ones, highBits = 0x0101010101010101, 0x8080808080808080

	// ByteOrderMark is what some programs write before their first line.
	ByteOrderMark = "\ufeff"
)

// Printable makes one line harmless for a terminal: control characters, those
// that reorder text and invalid bytes are shown as escapes.
func Printable(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// Plain returns text without escape sequences and control characters, tabs and
// newlines apart. A line that was redrawn is given in its last state.
func Plain(s string) string {
	var out []byte
	var cleaner Cleaner
	for line := range bytes.Lines([]byte(s)) {
		text, ended := bytes.CutSuffix(line, []byte{'\n'})
		out = append(out, LastState(cleaner.Strip(text))...)
		if ended {
			out = append(out, '\n')
		}
	}
	return Valid(string(out))
}

// A Cleaner strips lines, reusing one buffer.
type Cleaner struct{ buf []byte }

// Strip removes escape sequences, controls and a byte order mark from a line. Tabs stay,
// and each return to the first column stays as \r. The result is good until the next call.
func (c *Cleaner) Strip(line []byte) []byte {
	if n := len(line); n > 0 && line[n-1] == '\r' {
		line = line[:n-1]
	}
	if Starts(line, ByteOrderMark) {
		line = line[len(ByteOrderMark):]
	}
	i := nextControl(line)
	if i == len(line) {
		return line
	}
	out := c.buf[:0]
	for ; i < len(line); i = nextControl(line) {
		out, line = append(out, line[:i]...), line[i:]
		size := 1
		switch line[0] {
		case escape:
			size = escapeLength(line)
			if code := string(line[1:size]); code == "[G" || code == "[0G" || code == "[1G" {
				out = append(out, '\r')
			}
		case '\r':
			out = append(out, '\r')
		case 0xc2:
			size = 2
		}
		line = line[size:]
	}
	c.buf = append(out, line...)
	return c.buf
}

// nextControl finds the first C0 or C1 control other than a tab, or the end.
func nextControl(line []byte) int {
	for i := 0; i < len(line); i++ {
		for ; i+8 <= len(line); i += 8 {
			if suspects := controlBits(binary.LittleEndian.Uint64(line[i:])); suspects != 0 {
				i += bits.TrailingZeros64(suspects) / 8
				break
			}
		}
		if i == len(line) || len(line)-i < 8 && len(line) >= 8 && controlBits(binary.LittleEndian.Uint64(line[len(line)-8:])) == 0 {
			break
		}
		if b := line[i]; b < ' ' && b != '\t' || b == del || b == 0xc2 && i+1 < len(line) && line[i+1]&0xe0 == 0x80 {
			return i
		}
	}
	return len(line)
}

// controlBits sets the high bit of the first of eight bytes that may start a control.
func controlBits(word uint64) uint64 {
	deletes, leads := word^del*ones, word^0xc2*ones
	return ((word-' '*ones)&^word | (deletes-ones)&^deletes | (leads-ones)&^leads) & highBits
}

// escapeLength measures the escape sequence that s starts with. One that is
// broken off ends there, so it cannot swallow the text after it.
func escapeLength(s []byte) int {
	if len(s) < 2 {
		return 1
	}
	i, lowestFinal := 1, byte('0')
	switch s[1] {
	case '[':
		i, lowestFinal = 2, '@'
	case ']', 'P', '_', '^', 'X':
		end := 2 + bytes.IndexAny(s[2:], "\a\x1b")
		switch {
		case end >= 2 && s[end] == bell:
			return end + 1
		case end >= 2 && bytes.HasPrefix(s[end+1:], []byte{'\\'}):
			return end + 2
		}
		return 2
	}
	for i < len(s) && s[i] >= ' ' && s[i] < lowestFinal {
		i++
	}
	if i < len(s) && s[i] >= lowestFinal && s[i] < del {
		i++
	}
	return i
}

// LastState returns what a stripped line showed last, blanking aside.
func LastState(line []byte) []byte {
	if bytes.IndexByte(line, '\r') < 0 {
		return line
	}
	for {
		i := bytes.LastIndexByte(line, '\r')
		if state := line[i+1:]; i < 0 || len(bytes.TrimSpace(state)) > 0 {
			return state
		}
		line = line[:i]
	}
}

// Shown returns what a terminal showed last of a line. The section markers that
// Travis and GitLab write and at once erase do not count as shown.
func (c *Cleaner) Shown(raw []byte) []byte {
	line := c.Strip(raw)
	if len(line) == len(raw) {
		return LastState(line)
	}
	for {
		state := LastState(line)
		if !StartsAny(state, "travis_time:", "travis_fold:", "section_start:", "section_end:") {
			return state
		}
		line = line[:bytes.LastIndex(line, state)]
	}
}

// HasHidden reports whether Strip may remove something from within one of the lines.
func HasHidden(lines []byte) bool {
	var hidden uint64
	for ; len(lines) >= 8; lines = lines[8:] {
		hidden |= hiddenBits(binary.LittleEndian.Uint64(lines))
	}
	last := [8]byte([]byte("        "))
	copy(last[:], lines)
	return hidden|hiddenBits(binary.LittleEndian.Uint64(last[:])) != 0
}

// hiddenBits sets the high bit of each of eight bytes that may start a control,
// but for tabs, newlines and carriage returns.
func hiddenBits(word uint64) uint64 {
	const lowBits = 0x7f * ones
	nonZero := func(w uint64) uint64 { return w&lowBits + lowBits | w }
	printable := nonZero(word&(0xe0*ones)) & nonZero(word^del*ones) & nonZero(word^0xc2*ones)
	return ^printable & nonZero(word^'\t'*ones) & nonZero(word^'\n'*ones) & nonZero(word^'\r'*ones) & highBits
}

// AppendVisible appends a line with its control characters, tabs apart, written
// as ^M or <U+0085>. Escape sequences are left out instead if they are only style.
func AppendVisible(to, line []byte, styled bool) []byte {
	for i := nextControl(line); i < len(line); i = nextControl(line) {
		to, line = append(to, line[:i]...), line[i:]
		size := 1
		switch {
		case line[0] == escape && styled:
			size = escapeLength(line)
		case line[0] == 0xc2:
			to, size = fmt.Appendf(to, "<%U>", line[1]), 2
		default:
			to = append(to, '^', line[0]^0x40)
		}
		line = line[size:]
	}
	return append(to, line...)
}
