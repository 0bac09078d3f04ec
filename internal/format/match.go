package format

import (
	"math"
	"regexp"

	"taskd/internal/format/text"
)

// maxRescan bounds how much of an unfinished line Match reads again.
const maxRescan = 64 << 10

// MatchEncoded is Match for output in an encoding. The offsets count the stored bytes.
func MatchEncoded(src Source, encoding string, re *regexp.Regexp, from int64) (matched bool, resume int64, err error) {
	enc, _, err := findEncoding(encoding)
	if err != nil {
		return false, from, err
	}
	from = min(max(from, 0), src.Size)
	if src, err = decode(src, enc, from, math.MaxInt64); err != nil {
		return false, from, err
	}
	start, err := src.DecodedOffset(from)
	if err != nil {
		return false, from, err
	}
	if matched, resume, err = Match(src, re, start); err != nil {
		return false, from, err
	}
	resume, err = src.StoredOffset(resume)
	return matched, resume, err
}

// Match reports whether a line from offset from on matches re. The unfinished
// last line counts too. The next call should start at resume, so that a match
// across two writes is found and no byte is read many times. It reads in small
// steps, so a source that fails once its context has ended stops it at once.
func Match(src Source, re *regexp.Regexp, from int64) (matched bool, resume int64, err error) {
	from = min(max(from, 0), src.Size)
	if src, err = src.WholeCharacters(from); err != nil {
		return false, from, err
	}
	lines := text.NewScanner(src, Mark{Offset: from})
	if _, dropped := src.GapAt(from - 1); from > 0 && !dropped {
		before, err := src.Read(from-1, from)
		if err != nil {
			return false, from, err
		}
		lines.Closes = before[0] == '\n'
	}
	finder := newFinder(lines, re)
	resume = src.Size
	for ; lines.Next(); finder.skip() {
		if _, span := finder.find(); span != nil {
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
