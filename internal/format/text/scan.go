package text

import "bytes"

// PieceOverlap is how much of one piece of a huge line the next one repeats,
// so that what lies across their border stands whole in one of them.
const PieceOverlap = 4 << 10

// A Scanner reads a source line by line in bounded memory. A line longer than
// ReadSize comes in overlapping pieces, and a gap ends a line.
type Scanner struct {
	Text   []byte // the line or piece, without its newline; good until the next call
	Number int64  // of the line, from 1
	Offset int64  // of text in the source
	Opens  bool   // text starts its line
	Closes bool   // nothing of its line follows text
	Err    error

	src    Source
	buf    []byte
	unread []byte // the part of buf not yet handed out
	at     Mark   // the position of unread
}

// NewScanner starts before the line at from.
func NewScanner(src Source, from Mark) *Scanner {
	return &Scanner{src: src, at: from, Closes: true, buf: make([]byte, min(ReadSize, src.Size-from.Offset))}
}

// Position is where the next line or piece starts.
func (s *Scanner) Position() Mark { return s.at }

// Next moves to the next line or piece. It returns false at the end or on an error.
func (s *Scanner) Next() bool {
	for s.Err == nil {
		if i := bytes.IndexByte(s.unread, '\n'); i >= 0 {
			s.take(i, i+1, true)
			s.at.Newlines++
			return true
		}
		if len(s.unread) == 0 {
			if gap, dropped := s.src.GapAt(s.at.Offset); dropped {
				s.at = gap.End
			}
		}
		end := s.at.Offset + int64(len(s.unread))
		_, to := s.src.Stored(s.at.Offset)
		switch {
		case end >= to && len(s.unread) == 0:
			return false
		case end >= to:
			s.take(len(s.unread), len(s.unread), true)
			return true
		case len(s.unread) == len(s.buf):
			s.take(len(s.unread), len(s.unread)-PieceOverlap, false)
			return true
		}
		kept := copy(s.buf, s.unread)
		s.unread = s.buf[:min(int64(len(s.buf)), to-s.at.Offset)]
		s.Err = s.src.fill(s.unread[kept:], end)
	}
	s.unread = nil
	return false
}

func (s *Scanner) take(length, advance int, closes bool) {
	s.Text, s.Number, s.Offset = s.unread[:length], s.at.Newlines+1, s.at.Offset
	s.Opens, s.Closes = s.Closes, closes
	s.unread = s.unread[advance:]
	s.at.Offset += int64(advance)
}

// Peek returns the whole lines among the next n bytes that are in memory.
func (s *Scanner) Peek(n int) []byte {
	if !s.Closes {
		return nil
	}
	ahead := s.unread[:min(n, len(s.unread))]
	return ahead[:bytes.LastIndexByte(ahead, '\n')+1]
}

// Skip passes over lines that Peek returned.
func (s *Scanner) Skip(lines []byte) {
	s.unread = s.unread[len(lines):]
	s.at = Mark{s.at.Offset + int64(len(lines)), s.at.Newlines + int64(bytes.Count(lines, []byte{'\n'}))}
}

// Check reads one byte, so that a caller who works long on what is in memory
// learns that the source has failed. Next then returns false.
func (s *Scanner) Check() {
	data, at := s.src, s.Offset
	if d, isDecoded := data.Data.(*decoded); isDecoded { // which would answer from its own memory
		data, at = d.original, d.loaded.stored
	}
	if s.Err == nil {
		s.Err = data.fill(make([]byte, 1), at)
	}
}
