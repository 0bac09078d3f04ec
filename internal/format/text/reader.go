package text

import "bytes"

// A Reader gives condensed views each line once, as a terminal showed it.
type Reader struct {
	Text   []byte // the last state, without escapes; good until the next call
	Raw    []byte // the stored bytes that text was made from
	Offset int64  // of raw
	Start  int64  // of the line, which is before offset if it is huge
	Number int64
	Whole  bool  // false if text is only a part: the line is huge or a gap cuts it
	First  int64 // the number of the first line

	scanner *Scanner
	cleaner Cleaner
	opening []byte // the start of a huge line
}

// NewReader starts before the line at cursor.
func NewReader(src Source, cursor int64) *Reader {
	from, err := src.MarkAt(cursor)
	r := &Reader{scanner: NewScanner(src, from), First: from.Newlines + 1, Number: from.Newlines}
	r.scanner.Err = err
	return r
}

// Next moves to the next line. It returns false at the end or on an error.
func (r *Reader) Next() bool {
	s := r.scanner
	for s.Err == nil && s.Next() {
		if s.Number == r.Number { // the rest of a line that a gap cut
			continue
		}
		r.Raw, r.Offset, r.Start, r.Number, r.Whole = s.Text, s.Offset, s.Offset, s.Number, true
		if !s.Closes {
			r.skipHugeLine()
		}
		if len(s.src.Gaps) > 0 {
			_, before := s.src.GapAt(r.Offset - 1)
			_, after := s.src.GapAt(s.Offset + int64(len(s.Text)))
			r.Whole = r.Whole && !before && !after
		}
		r.Text = r.cleaner.Shown(r.Raw)
		return s.Err == nil
	}
	return false
}

// skipHugeLine keeps the last states of a line that was redrawn, and the start of any other.
func (r *Reader) skipHugeLine() {
	s := r.scanner
	r.opening = append(r.opening[:0], s.Text[:PieceOverlap]...)
	for !s.Closes && s.Next() {
	}
	r.Raw, r.Whole = r.opening, false
	if stripped := r.cleaner.Strip(s.Text); len(LastState(stripped)) < len(bytes.TrimRight(stripped, "\r ")) {
		r.Raw, r.Offset, r.Whole = s.Text, s.Offset, true
	}
}

// SkipRepeats passes over lines already in memory that equal the current one,
// and counts them.
func (r *Reader) SkipRepeats() int64 {
	s, period := r.scanner, len(r.Raw)+1
	if len(s.unread) < period || s.unread[period-1] != '\n' || !bytes.Equal(s.unread[:period-1], r.Raw) {
		return 0
	}
	end := period
	for step := period; step >= period; {
		if end+step <= len(s.unread) && bytes.Equal(s.unread[:step], s.unread[end:end+step]) {
			end, step = end+step, step*2
		} else {
			step /= 2
		}
	}
	n := int64(end / period)
	s.unread, s.at = s.unread[end:], Mark{s.at.Offset + int64(end), s.at.Newlines + n}
	r.Number += n
	return n
}

// Finish counts the lines that were not read, and returns the range of all.
func (r *Reader) Finish() (LineRange, error) {
	src, at := r.scanner.src, r.scanner.at
	if r.scanner.Err != nil {
		return LineRange{}, r.scanner.Err
	}
	if at.Offset > src.lastMark(func(m Mark) bool { return m.Offset <= src.Size }).Offset {
		src.Marks = []Mark{at}
	}
	end, err := src.MarkAt(src.Size)
	all := LineRange{r.First, max(end.Newlines, r.Number)}
	if _, dropped := src.GapAt(src.Size - 1); err != nil || dropped {
		return all, err
	}
	last, err := src.Read(src.Size-1, src.Size)
	if last[0] != '\n' {
		all.Last = end.Newlines + 1
	}
	return all, err
}
