package format

import "taskd/internal/format/text"

// The names that the text package took over, for the files that still use them.

// Source is the output of one task.
type Source text.Source

func (s Source) Read(from, to int64) ([]byte, error)  { return text.Source(s).Read(from, to) }
func (s Source) GapAt(offset int64) (Gap, bool)       { return text.Source(s).GapAt(offset) }
func (s Source) GapsBefore(offset int64) int          { return text.Source(s).GapsBefore(offset) }
func (s Source) Stored(offset int64) (from, to int64) { return text.Source(s).Stored(offset) }
func (s Source) Dropped() int64                       { return text.Source(s).Dropped() }
func (s Source) LineStart(line int64) (Mark, error)   { return text.Source(s).LineStart(line) }
func (s Source) WholeCharacters(floor int64) (Source, error) {
	whole, err := text.Source(s).WholeCharacters(floor)
	return Source(whole), err
}
func (s Source) read(from, to int64) ([]byte, error)         { return s.Read(from, to) }
func (s Source) gapAt(offset int64) (Gap, bool)              { return s.GapAt(offset) }
func (s Source) gapsBefore(offset int64) int                 { return s.GapsBefore(offset) }
func (s Source) wholeCharacters(floor int64) (Source, error) { return s.WholeCharacters(floor) }
func (s Source) header(limit int) string                     { return cutHeader(s, limit) }

const (
	lineWidth     = text.LineWidth
	byteOrderMark = text.ByteOrderMark
	ellipsis      = text.Ellipsis
	readSize      = text.ReadSize
	pieceOverlap  = text.PieceOverlap
)

func chars(s string) int                             { return text.Chars(s) }
func valid(s string) string                          { return text.Valid(s) }
func firstChars(s string, n int) string              { return text.FirstChars(s, n) }
func lastState(line []byte) []byte                   { return text.LastState(line) }
func isDigit(b byte) bool                            { return text.IsDigit(b) }
func isLetter(b byte) bool                           { return text.IsLetter(b) }
func digits(line []byte) int                         { return text.Digits(line) }
func indentation(line []byte) int                    { return text.Indentation(line) }
func starts(line []byte, prefix string) bool         { return text.Starts(line, prefix) }
func startsAny(line []byte, prefixes ...string) bool { return text.StartsAny(line, prefixes...) }
func startsLike(line []byte, layout string) bool     { return text.StartsLike(line, layout) }
func mostChars(line []byte) int                      { return text.MostChars(line) }

type cleaner struct{ text.Cleaner }

func (c *cleaner) strip(line []byte) []byte { return c.Strip(line) }
func (c *cleaner) shown(line []byte) []byte { return c.Shown(line) }

type lineReader struct {
	*text.Reader
	text, raw                    []byte
	offset, start, number, first int64
	whole                        bool
}

func newLineReader(src Source, cursor int64) *lineReader {
	r := text.NewReader(text.Source(src), cursor)
	return &lineReader{Reader: r, first: r.First}
}

func (r *lineReader) next() bool {
	ok := r.Next()
	r.text, r.raw, r.offset, r.start, r.number, r.whole = r.Text, r.Raw, r.Offset, r.Start, r.Number, r.Whole
	return ok
}

func (r *lineReader) skipRepeats() int64 {
	n := r.SkipRepeats()
	r.number = r.Number
	return n
}

func (r *lineReader) finish() (LineRange, error) { return r.Finish() }

func (s *strays) fit(items int, room budget, layOut func(items int, strays []row) string) string {
	return s.fitView(items, room, func(n int, strays []row) View { return View{Content: layOut(n, strays)} }).Content
}
