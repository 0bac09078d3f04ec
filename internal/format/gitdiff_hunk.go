package format

import (
	"bytes"
	"slices"

	"taskd/internal/format/text"
)

// A hunk holds its lines against the counts in its header.
type hunk struct {
	line    int64   // of the header; 0 outside a hunk
	left    []int64 // how many lines are due of each old file, and last of the new one
	changed bool
	unsure  bool // something in it does not read as a diff of lines
}

// start reads a header such as @@ -9,3 +9,4 @@, which has one more @ and range for each further parent.
func (h *hunk) start(header []byte, number int64) {
	*h = hunk{line: number, left: h.left[:0]}
	ranges := bytes.TrimLeft(header, "@")
	columns := max(len(header)-len(ranges)-1, 1)
	for text.StartsAny(ranges, " -", " +") && len(h.left) <= columns {
		length := int64(1)
		_, ranges = leadingNumber(ranges[2:])
		if text.Starts(ranges, ",") {
			length, ranges = leadingNumber(ranges[1:])
		}
		h.left = append(h.left, length)
	}
	if len(h.left) != columns+1 {
		h.left, h.unsure = append(h.left[:0], 0, 0), true
	}
}

func leadingNumber(line []byte) (n int64, rest []byte) {
	digits := text.Digits(line)
	for _, b := range line[:digits] {
		n = n*10 + int64(b-'0')
	}
	return n, line[digits:]
}

// columns is how many signs stand before each line.
func (h *hunk) columns() int { return len(h.left) - 1 }

// complete reports whether no more lines are due.
func (h *hunk) complete() bool {
	for _, n := range h.left {
		if n > 0 {
			return false
		}
	}
	return true
}

// addsUp reports whether the lines were just those that the header counts.
func (h *hunk) addsUp() bool {
	return !h.unsure && !slices.ContainsFunc(h.left, func(n int64) bool { return n != 0 })
}

// count takes a line into account, and returns its sign: +, - or a space. It
// returns 0 for a line that starts with something else.
func (h *hunk) count(line []byte) (sign byte) {
	signs := line[:min(h.columns(), len(line))]
	sign = ' '
	for _, b := range signs {
		if b != ' ' && b != '+' && b != '-' {
			return 0
		}
		sign = max(sign, b)
	}
	// An old file has a deleted line where its sign is -, and any other where it is blank.
	for i := range h.columns() {
		if blank := i >= len(signs) || signs[i] == ' '; blank != (sign == '-') {
			h.left[i]--
		}
	}
	if sign != '-' {
		h.left[h.columns()]--
	}
	h.changed = h.changed || sign != ' '
	return sign
}

// doubts are the hunks to quote whole.
type doubts struct {
	miscounted unsureHunks
	unchanged  unsureHunks // no line has a sign, so the change is within the lines
}

// mostUnsureHunks bounds the memory for hunks that did not add up.
const mostUnsureHunks = 100000

// unsureHunks holds the lines of their headers, ascending.
type unsureHunks []int64

func (u *unsureHunks) add(line int64) {
	if len(*u) < mostUnsureHunks {
		*u = append(*u, line)
	}
}

// has is true of every hunk after the last that there was room for.
func (u unsureHunks) has(line int64) bool {
	at, found := slices.BinarySearch(u, line)
	return found || at == mostUnsureHunks
}
