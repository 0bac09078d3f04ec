// Package output writes and reads the file that holds what a task printed.
//
// The file is the output, byte for byte, until something is dropped. Then a
// marker line stands in each gap:
//
//	[taskd: 1048576 bytes and 20000 lines dropped at offset 4096]
//
// A Layout maps offsets in the output to offsets in the file. The markers alone
// are enough to rebuild it.
package output

import (
	"bytes"
	"fmt"
	"slices"

	"taskd/internal/format"
)

const (
	markerPrefix = "\n[taskd: "
	markerFormat = markerPrefix + "%d bytes and %d lines dropped at offset %d]\n"
	// The line index starts at this spacing, and doubles it to stay under maxMarks.
	firstMarkSpacing = 256 << 10
	maxMarks         = 512
)

// Layout describes an output and the file that holds it.
type Layout struct {
	Bytes    int64         `json:"bytes,omitempty"` // dropped ones included
	Newlines int64         `json:"newlines,omitempty"`
	OpenLine bool          `json:"open_line,omitempty"` // the last byte is not a newline
	Stored   int64         `json:"stored,omitempty"`    // the size of the file
	Gaps     []Gap         `json:"gaps,omitempty"`
	Marks    []format.Mark `json:"marks,omitempty"`
	// OpenAt names the keeper that goes on adding to the file after an attempt's end.
	// While it is set, the other fields may be out of date.
	OpenAt string `json:"open_at,omitempty"`
}

// Gap is a dropped range. Resume is the file offset of the byte after it. A gap
// at the very end has no marker yet, and no Resume.
type Gap struct {
	format.Gap
	Resume int64 `json:"resume,omitempty"`
}

func (g Gap) marker() []byte {
	return fmt.Appendf(nil, markerFormat, g.End.Offset-g.Start.Offset, g.End.Newlines-g.Start.Newlines, g.Start.Offset)
}

// Lines counts the lines. A final newline does not start one.
func (l *Layout) Lines() int64 {
	if l.OpenLine {
		return l.Newlines + 1
	}
	return l.Newlines
}

// Dropped counts the bytes in the gaps.
func (l *Layout) Dropped() int64 {
	var n int64
	for _, gap := range l.Gaps {
		n += gap.End.Offset - gap.Start.Offset
	}
	return n
}

// Beyond counts the stored bytes that a file of this size lacks.
func (l *Layout) Beyond(fileSize int64) (n int64) {
	for _, e := range l.extents() {
		n += min(max(e.fileOffset+e.size()-fileSize, 0), e.size())
	}
	return n
}

func (l *Layout) end() format.Mark { return format.Mark{Offset: l.Bytes, Newlines: l.Newlines} }

func (l *Layout) clone() Layout {
	copied := *l
	copied.Gaps, copied.Marks = slices.Clone(l.Gaps), slices.Clone(l.Marks)
	return copied
}

// openGap returns the gap at the very end, if there is one.
func (l *Layout) openGap() *Gap {
	if n := len(l.Gaps); n > 0 && l.Gaps[n-1].End.Offset == l.Bytes {
		return &l.Gaps[n-1]
	}
	return nil
}

func (l *Layout) advance(p []byte) {
	if len(p) > 0 {
		l.Bytes += int64(len(p))
		l.Newlines += int64(bytes.Count(p, []byte{'\n'}))
		l.OpenLine = p[len(p)-1] != '\n'
	}
}

// keep records that p was appended to the file.
func (l *Layout) keep(p []byte) {
	l.advance(p)
	l.Stored += int64(len(p))
	var last int64
	if n := len(l.Marks); n > 0 {
		last = l.Marks[n-1].Offset
	}
	if l.Bytes-last < max(firstMarkSpacing, l.Stored/maxMarks*2) {
		return
	}
	if len(l.Marks) == maxMarks {
		l.thinMarks()
	}
	l.Marks = append(l.Marks, l.end())
}

// thinMarks spreads the marks evenly again: the early ones stand closer than a
// file of the present size needs.
func (l *Layout) thinMarks() {
	var last int64
	l.Marks = slices.DeleteFunc(l.Marks, func(mark format.Mark) bool {
		if mark.Offset-last < l.Stored/maxMarks*2 {
			return true
		}
		last = mark.Offset
		return false
	})
}

// drop records that p was not stored.
func (l *Layout) drop(p []byte) {
	start := l.end()
	gap := l.openGap()
	l.advance(p)
	if gap != nil {
		gap.End = l.end()
	} else if len(p) > 0 {
		l.Gaps = append(l.Gaps, Gap{Gap: format.Gap{Start: start, End: l.end()}})
	}
}

// dropUpTo records that all from the present end to the end of whole is missing.
func (l *Layout) dropUpTo(whole Layout) {
	if whole.Bytes <= l.Bytes {
		return
	}
	if l.openGap() == nil {
		l.Gaps = append(l.Gaps, Gap{Gap: format.Gap{Start: l.end(), End: l.end()}})
	}
	l.Bytes, l.Newlines, l.OpenLine = whole.Bytes, max(whole.Newlines, l.Newlines), whole.OpenLine
	l.Gaps[len(l.Gaps)-1].End = l.end()
}

// extent is a range of the output that the file holds.
type extent struct {
	start, end format.Mark
	fileOffset int64
}

func (e extent) size() int64 { return e.end.Offset - e.start.Offset }

// extents lists the stored ranges. The first and the last may be empty.
func (l *Layout) extents() []extent {
	list := []extent{{}}
	for _, gap := range l.Gaps {
		list[len(list)-1].end = gap.Start
		list = append(list, extent{start: gap.End, fileOffset: gap.Resume})
	}
	list[len(list)-1].end = l.end()
	return list
}
