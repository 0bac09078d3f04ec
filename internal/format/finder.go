package format

import (
	"bytes"
	"io"
	"regexp"
	"unicode/utf8"

	"taskd/internal/format/text"
)

const (
	// matchStep is how many bytes are matched between two reads of the source.
	// A slow pattern takes seconds for all that a scanner holds.
	matchStep = 4 << 10
	// skipStep is how many bytes of lines are ruled out at a time.
	skipStep = 8 << 10
)

// A finder matches a pattern against lines as a reader saw them: without
// colour, and in each state of a line that was redrawn.
type finder struct {
	lines   *text.Scanner
	pattern *regexp.Regexp
	filter  literalFilter
	cleaner text.Cleaner
	guarded map[[2]bool]*regexp.Regexp

	admitted int64 // the lines before this offset could not be ruled out together
	matched  int   // bytes since the source was last checked
}

func newFinder(lines *text.Scanner, pattern *regexp.Regexp) *finder {
	return &finder{lines: lines, pattern: pattern, filter: newLiteralFilter(pattern)}
}

// skip passes over lines in memory that cannot match.
func (f *finder) skip() {
	for f.filter.literals != nil && f.lines.Position().Offset >= f.admitted {
		ahead := f.lines.Peek(skipStep)
		if len(ahead) == 0 || text.HasHidden(ahead) || f.filter.admits(ahead) {
			f.admitted = f.lines.Position().Offset + int64(len(ahead))
			return
		}
		f.lines.Skip(ahead)
	}
}

// find returns the last state of the current line that matches, and the span
// of the match in it. Without a match it returns the last state and nil.
func (f *finder) find() (state []byte, span []int) {
	line := f.lines
	stripped := f.cleaner.Strip(line.Text)
	if !f.filter.admits(stripped) {
		return text.LastState(stripped), nil
	}
	if line.Opens && line.Closes && bytes.IndexByte(stripped, '\r') < 0 {
		return stripped, f.findIn(stripped, false, false)
	}
	for end := len(stripped); end >= 0 && line.Err == nil; {
		start := bytes.LastIndexByte(stripped[:end], '\r') + 1
		if start < end {
			if span := f.findIn(stripped[start:end], start == 0 && !line.Opens, end == len(stripped) && !line.Closes); span != nil {
				return stripped[start:end], span
			}
		}
		end = start - 1
	}
	return text.LastState(stripped), nil
}

// findIn matches a part of a line. Where the line goes on beyond the part, the
// match must leave a character over, or ^, $ and \b would match at the cut.
func (f *finder) findIn(part []byte, cutBefore, cutAfter bool) []int {
	span := f.run(part)
	if span == nil || (!cutBefore || span[0] > 0) && (!cutAfter || span[1] < len(part)) {
		return span
	}
	key := [2]bool{cutBefore, cutAfter}
	if f.guarded == nil {
		f.guarded = map[[2]bool]*regexp.Regexp{}
	}
	if f.guarded[key] == nil {
		guard := map[bool]string{true: "(?s:.)"}
		guarded, err := regexp.Compile(guard[cutBefore] + "(" + f.pattern.String() + ")" + guard[cutAfter])
		if err != nil { // an unclosed \Q takes the bracket for text
			return span
		}
		f.guarded[key] = guarded
	}
	if spans := f.guarded[key].FindReaderSubmatchIndex(&checkedRunes{f, part}); spans != nil && f.lines.Err == nil {
		return spans[2:4]
	}
	return nil
}

// run matches the pattern, and gives up when the source fails.
func (f *finder) run(part []byte) (span []int) {
	if len(part) > matchStep {
		span = f.pattern.FindReaderIndex(&checkedRunes{f, part})
	} else if f.advance(len(part) + 1) {
		span = f.pattern.FindIndex(part)
	}
	if f.lines.Err != nil {
		return nil
	}
	return span
}

// advance counts bytes that are to be matched, and reports whether to go on.
func (f *finder) advance(n int) bool {
	f.matched += n
	if f.matched >= matchStep {
		f.matched = 0
		f.lines.Check()
	}
	return f.lines.Err == nil
}

// checkedRunes reads a long line, and ends early when the source fails.
type checkedRunes struct {
	finder *finder
	rest   []byte
}

func (c *checkedRunes) ReadRune() (r rune, size int, err error) {
	r, size = utf8.DecodeRune(c.rest)
	if size == 0 || !c.finder.advance(size) {
		return 0, 0, io.EOF
	}
	c.rest = c.rest[size:]
	return r, size, nil
}
