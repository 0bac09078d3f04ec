package format

import (
	"bufio"
	"errors"
	"io"
	"unicode/utf8"

	"taskd/internal/format/text"
)

// partnersTried is how many lines of the other sign a long line is compared
// with, where it is not plain which of them it replaces.
const partnersTried = 8

// A replacement holds where the long lines start in one run of deleted and added lines.
type replacement struct{ deleted, added []int64 }

// A longLine is a changed line whose start may not show what changed.
type longLine struct {
	within *replacement // nil for any other line
	index  int
	added  bool
	style  diffStyle
}

func (r *replacement) add(start int64, added bool, style diffStyle) longLine {
	side := &r.deleted
	if added {
		side = &r.added
	}
	if len(*side) == maxEndLines {
		return longLine{}
	}
	*side = append(*side, start)
	return longLine{r, len(*side) - 1, added, style}
}

// aroundChange returns the part of the line in which it first differs from the
// one that it replaces or is replaced by. It is empty where the start shows that.
func (l longLine) aroundChange(src Source, columns int) (string, error) {
	own, others := l.within.deleted, l.within.added
	if l.added {
		own, others = others, own
	}
	if len(own) == len(others) {
		others = others[l.index : l.index+1]
	} else {
		from := max(min(l.index-partnersTried/2, len(others)-partnersTried), 0)
		others = others[from:min(from+partnersTried, len(others))]
	}
	shared := 0
	for _, other := range others {
		n, err := sharedLength(l.open(src, own[l.index]), l.open(src, other), columns)
		if err != nil {
			return "", err
		}
		shared = max(shared, n)
	}
	if shared <= text.PlainStart {
		return "", nil
	}
	const reach = text.LineWidth * utf8.UTFMax
	line, from := l.open(src, own[l.index]), max(shared-reach, columns)
	var signs, part []byte
	for at := 0; at <= shared+reach; at++ {
		b, more := line.next()
		if !more {
			break
		}
		if at < columns {
			signs = append(signs, b)
		} else if at >= from {
			part = append(part, b)
		}
	}
	before := text.AppendVisible(nil, part[:min(shared-from, len(part))], false)
	return string(signs) + text.ClipAround(text.AppendVisible(nil, part, false), len(before)), line.err
}

// sharedLength counts the bytes up to the first in which two lines differ, their signs apart.
func sharedLength(a, b *lineBytes, columns int) (int, error) {
	for n := 0; ; n++ {
		x, moreOfA := a.next()
		if !moreOfA {
			return n, a.err
		}
		if y, moreOfB := b.next(); !moreOfB || x != y && n >= columns {
			return n, b.err
		}
	}
}

// lineBytes reads a line of any length without its style.
type lineBytes struct {
	in    *bufio.Reader
	style diffStyle
	err   error
}

func (l longLine) open(src Source, start int64) *lineBytes {
	_, to := src.Stored(start)
	return &lineBytes{in: bufio.NewReader(io.NewSectionReader(src.Data, start, to-start)), style: l.style}
}

// next returns false at the end of the line or on an error.
func (l *lineBytes) next() (b byte, more bool) {
	b, err := l.in.ReadByte()
	for b == escape && l.style.coloured && err == nil {
		for b != 'm' && b != '\n' && err == nil {
			b, err = l.in.ReadByte()
		}
		if b == 'm' {
			b, err = l.in.ReadByte()
		}
	}
	if b == '\r' && l.style.crlf {
		var after []byte
		after, err = l.in.Peek(1)
		if string(after) == "\n" {
			return 0, false
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		l.err = err
	}
	return b, err == nil && b != '\n'
}
