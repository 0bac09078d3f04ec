package format

import (
	"bytes"
	"regexp"

	"taskd/internal/format/text"
)

// maxRescan bounds how much of an unfinished line Match reads again.
const maxRescan = 64 << 10

// Match reports whether a line from offset from on matches re. The unfinished
// last line counts too. The next call should start at resume, so that a match
// across two writes is found and no byte is read many times.
func Match(src Source, re *regexp.Regexp, from int64) (matched bool, resume int64, err error) {
	from = min(max(from, 0), src.Size)
	if src, err = src.WholeCharacters(from); err != nil {
		return false, from, err
	}
	lines := text.NewScanner(text.Source(src), Mark{Offset: from})
	if _, dropped := src.GapAt(from - 1); from > 0 && !dropped {
		before, err := src.Read(from-1, from)
		if err != nil {
			return false, from, err
		}
		lines.Closes = before[0] == '\n'
	}
	finder := finder{pattern: re}
	resume = src.Size
	for lines.Next() {
		if _, span := finder.find(lines); span != nil {
			return true, lines.Position().Offset, nil
		}
		if lines.Offset+int64(len(lines.Text)) == src.Size {
			resume = lines.Offset
		}
	}
	if lines.Err != nil {
		return false, from, lines.Err
	}
	if src.Size-resume > maxRescan {
		resume = src.Size - text.PieceOverlap
	}
	return false, resume, nil
}

// A finder matches a pattern against lines as a reader saw them: without
// colour, and in each state of a line that was redrawn.
type finder struct {
	pattern *regexp.Regexp
	cleaner text.Cleaner
	guarded map[[2]bool]*regexp.Regexp
}

// find returns the last state of the current line that matches, and the span
// of the match in it. Without a match it returns the last state and nil.
func (f *finder) find(line *text.Scanner) (content []byte, span []int) {
	stripped := f.cleaner.Strip(line.Text)
	if line.Opens && line.Closes && bytes.IndexByte(stripped, '\r') < 0 {
		return stripped, f.pattern.FindIndex(stripped)
	}
	for end := len(stripped); end >= 0; {
		start := bytes.LastIndexByte(stripped[:end], '\r') + 1
		if state := stripped[start:end]; len(state) > 0 {
			if span := f.findIn(state, start == 0 && !line.Opens, end == len(stripped) && !line.Closes); span != nil {
				return state, span
			}
		}
		end = start - 1
	}
	return text.LastState(stripped), nil
}

// findIn matches a part of a line. Where the line goes on beyond the part, the
// match must leave a character over, or ^, $ and \b would match at the cut.
func (f *finder) findIn(part []byte, cutBefore, cutAfter bool) []int {
	span := f.pattern.FindIndex(part)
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
	if spans := f.guarded[key].FindSubmatchIndex(part); spans != nil {
		return spans[2:4]
	}
	return nil
}
