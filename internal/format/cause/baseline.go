package cause

import "taskd/internal/format/text"

const (
	// wholeBaseline is the size up to which a baseline is always read whole. Of a larger
	// one the end is read: that much, or a quarter of the log's size, so that it adds little time.
	wholeBaseline = 4 << 20
	// A baseline is related if it has one in so many of the log's distinct lines, or the log of its.
	relatedShare = 5
)

// Compare marks the lines that a run which passed has too, apart from numbers
// and ids. A baseline that cannot be read,
// is of another command or has every line of the log tells nothing.
func (l *Log) Compare(baseline text.Source) {
	theirs, err := maskedLines(baseline, l.src.Size)
	if err != nil {
		return
	}
	ours, shared := map[uint32]bool{}, 0
	for i := range l.entries {
		if masked := hashMasked(l.entries[i].message); l.entries[i].role != roleBlank && !ours[masked] {
			ours[masked] = true
			if theirs[masked] {
				shared++
			}
		}
	}
	if shared == 0 || shared == len(ours) || shared*relatedShare < min(len(ours), len(theirs)) {
		return
	}
	for i := range l.entries {
		if e := &l.entries[i]; e.role != roleBlank && theirs[hashMasked(e.message)] {
			if e.traits |= inBaseline; e.role != roleSummary {
				e.traits |= known
			}
		}
	}
	l.compared = true
}

func maskedLines(src text.Source, logSize int64) (map[uint32]bool, error) {
	masked := map[uint32]bool{}
	if src.Removed {
		return masked, nil
	}
	from := max(src.Size-max(wholeBaseline, logSize/4), 0)
	if gap, dropped := src.GapAt(from); dropped {
		from = gap.End.Offset
	}
	src.Marks = []text.Mark{{Offset: from}} // its line numbers are of no interest
	parts, _, err := skim(src, from, Wanted{})
	if err != nil {
		return nil, err
	}
	for _, p := range parts {
		lines := p.reader(src)
		for lines.Next() {
			_, message := splitPrefix(lines.Text)
			message = message[text.Indentation(message):]
			masked[hashMasked(message[:min(len(message), judgedBytes)])] = true
			lines.SkipRepeats()
		}
		if _, err := lines.Finish(); err != nil {
			return nil, err
		}
	}
	return masked, nil
}
