// Package text reads output as a terminal showed it: line by line, in bounded
// memory, without escapes and redraws. It imports nothing else of ours.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sort"
	"unicode/utf8"
)

// ReadSize is the most that a scan of the source holds at a time.
const ReadSize = 256 << 10

// Source is the output of one task. Offsets count all that the task wrote,
// Dropped bytes included.
type Source struct {
	Data    io.ReaderAt // readable from 0 to Size, outside Gaps
	Size    int64
	Gaps    []Gap  // ascending, never empty or touching
	Marks   []Mark // sparse line index, ascending; may be empty
	Path    string // the file that holds the output; empty for a pipe that was not kept
	Removed bool   // the output was deleted: one gap covers all of it
	Growing bool   // more may come, so a view stops before an incomplete character
}

// Mark says how many newlines stand before an offset.
type Mark struct {
	Offset   int64 `json:"o"`
	Newlines int64 `json:"n"`
}

// Gap is a range of output that was dropped. Its marks keep line numbers true.
type Gap struct {
	Start Mark `json:"start"`
	End   Mark `json:"end"`
}

// LineRange is 1-based and inclusive. First is 0 when unset, and Last is 0 for
// a range that runs to the end.
type LineRange struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// Size counts the bytes that were dropped.
func (g Gap) Size() int64 { return g.End.Offset - g.Start.Offset }

// Dropped counts the bytes in the gaps.
func (s Source) Dropped() (total int64) {
	for _, gap := range s.Gaps {
		total += gap.Size()
	}
	return total
}

// fill reads len(buf) stored bytes at offset.
func (s Source) fill(buf []byte, offset int64) error {
	if len(buf) == 0 {
		return nil
	}
	n, err := s.Data.ReadAt(buf, offset)
	if n == len(buf) {
		return nil
	}
	if err == nil || errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("read output at byte %d: %w", offset+int64(n), err)
}

// Read returns a range of stored bytes.
func (s Source) Read(from, to int64) ([]byte, error) {
	buf := make([]byte, to-from)
	return buf, s.fill(buf, from)
}

// GapsBefore counts the gaps that end at or before offset.
func (s Source) GapsBefore(offset int64) int {
	return sort.Search(len(s.Gaps), func(i int) bool { return s.Gaps[i].End.Offset > offset })
}

// GapAt returns the gap that holds the byte at offset.
func (s Source) GapAt(offset int64) (Gap, bool) {
	if i := s.GapsBefore(offset); i < len(s.Gaps) && s.Gaps[i].Start.Offset <= offset {
		return s.Gaps[i], true
	}
	return Gap{}, false
}

// Stored returns the unbroken range of stored bytes around offset, which must
// lie outside the gaps.
func (s Source) Stored(offset int64) (from, to int64) {
	i := s.GapsBefore(offset)
	from, to = 0, s.Size
	if i > 0 {
		from = s.Gaps[i-1].End.Offset
	}
	if i < len(s.Gaps) {
		to = min(to, s.Gaps[i].Start.Offset)
	}
	return from, to
}

// WholeCharacters shortens a growing source, not below floor, so that it ends
// before an incomplete character.
func (s Source) WholeCharacters(floor int64) (Source, error) {
	if _, dropped := s.GapAt(s.Size - 1); !s.Growing || s.Size <= floor || dropped {
		return s, nil
	}
	from, _ := s.Stored(s.Size - 1)
	end, err := s.Read(max(from, floor, s.Size-utf8.UTFMax+1), s.Size)
	if err != nil {
		return s, err
	}
	for i := range end {
		if !utf8.FullRune(end[i:]) {
			s.Size -= int64(len(end) - i)
			break
		}
	}
	return s, nil
}

// lastMark returns the latest known position that satisfies before, which must
// hold for a prefix of the output.
func (s Source) lastMark(before func(Mark) bool) Mark {
	var best Mark
	if i := sort.Search(len(s.Marks), func(i int) bool { return !before(s.Marks[i]) }); i > 0 {
		best = s.Marks[i-1]
	}
	for _, gap := range s.Gaps {
		for _, mark := range [...]Mark{gap.Start, gap.End} {
			if before(mark) && mark.Offset > best.Offset {
				best = mark
			}
		}
	}
	return best
}

// MarkAt counts the newlines before offset. For an offset inside a gap it
// returns an earlier mark of the same gap.
func (s Source) MarkAt(offset int64) (Mark, error) {
	at := s.lastMark(func(m Mark) bool { return m.Offset <= offset })
	if _, dropped := s.GapAt(at.Offset); dropped {
		return at, nil
	}
	buf := make([]byte, min(ReadSize, offset-at.Offset))
	for at.Offset < offset {
		chunk := buf[:min(int64(len(buf)), offset-at.Offset)]
		if err := s.fill(chunk, at.Offset); err != nil {
			return at, err
		}
		at.Offset += int64(len(chunk))
		at.Newlines += int64(bytes.Count(chunk, []byte{'\n'}))
	}
	return at, nil
}

// LineStart finds where a line starts: in a gap, if it starts in one, and at
// the end of the output if there is no such line.
func (s Source) LineStart(line int64) (Mark, error) {
	at := s.lastMark(func(m Mark) bool { return m.Newlines < line-1 && m.Offset <= s.Size })
	buf := make([]byte, min(ReadSize, s.Size-at.Offset))
	for at.Newlines < line-1 && at.Offset < s.Size {
		if _, dropped := s.GapAt(at.Offset); dropped {
			break
		}
		_, to := s.Stored(at.Offset)
		chunk := buf[:min(int64(len(buf)), to-at.Offset)]
		if err := s.fill(chunk, at.Offset); err != nil {
			return at, err
		}
		if n := int64(bytes.Count(chunk, []byte{'\n'})); at.Newlines+n < line-1 {
			at = Mark{at.Offset + int64(len(chunk)), at.Newlines + n}
			continue
		}
		for at.Newlines < line-1 {
			next := bytes.IndexByte(chunk, '\n') + 1
			at, chunk = Mark{at.Offset + int64(next), at.Newlines + 1}, chunk[next:]
		}
	}
	return at, nil
}
