package format

import (
	"math"
	"regexp"

	"taskd/internal/format/text"
)

// The end of an output is searched first, and then ever more of it.
const firstWindow, windowGrowth = 64 << 10, 16

// capturedChars is more than any number takes.
const capturedChars = 400

// Captured is the last match of a pattern in an output.
type Captured struct {
	Found bool
	Text  string // of the first group that took part in the match, or else of all of it
	// Unsearched counts the missing bytes after the match, in which there may have been a later one.
	Unsearched int64
}

// LastMatch matches lines as Search does. Its cost grows with the output after the match.
func LastMatch(src Source, encoding string, re *regexp.Regexp) (Captured, error) {
	if src.Removed {
		return Captured{Unsearched: src.Size}, nil
	}
	enc, _, err := findEncoding(encoding)
	for window := int64(firstWindow); err == nil; window *= windowGrowth {
		from := max(src.Size-window, 0)
		var decoded Source
		if decoded, err = decode(src, enc, from, math.MaxInt64); err != nil {
			break
		}
		last, err := lastMatchAfter(decoded, from, re)
		if err != nil || last.Found || from == 0 {
			return last, err
		}
	}
	return Captured{}, err
}

// lastMatchAfter leaves out a line that began before the stored offset from.
func lastMatchAfter(src Source, from int64, re *regexp.Regexp) (last Captured, err error) {
	start, err := src.DecodedOffset(from)
	if err == nil {
		src, err = src.WholeCharacters(start)
	}
	if err != nil {
		return last, err
	}
	lines := text.NewScanner(src, Mark{Offset: start})
	for from > 0 && lines.Next() && !lines.Closes {
		continue
	}
	finder, at := newFinder(lines, re), int64(-1)
	for ; lines.Next(); finder.skip() {
		state, first := finder.find()
		if first == nil {
			continue
		}
		// A match before the finder's own begins at the cut of a long line.
		if all := re.FindAllSubmatchIndex(state, -1); len(all) > 0 && all[len(all)-1][0] >= first[0] {
			last, at = Captured{Found: true, Text: firstGroup(state, all[len(all)-1])}, lines.Offset
		}
	}
	for _, gap := range src.Gaps {
		if gap.Start.Offset > at {
			last.Unsearched += gap.Size()
		}
	}
	return last, lines.Err
}

func firstGroup(line []byte, spans []int) string {
	span := spans[:2]
	for i := len(spans) - 2; i > 0; i -= 2 {
		if spans[i] >= 0 {
			span = spans[i : i+2]
		}
	}
	return text.FirstChars(text.Valid(string(line[span[0]:span[1]])), capturedChars)
}
