package cause

import (
	"fmt"
	"math"

	"taskd/internal/format/text"
)

// A Quote is one line of a view, and the lines of the output that it stands for.
type Quote struct {
	Text        string
	First, Last int64
	Abridged    bool // it is cut, or stands for more than one line
}

// A Request says what is known of a run, and how much may be quoted of it.
type Request struct {
	Failed, Stopped, Running bool
	Room                     Room
	Marker                   int    // the most characters that the marker of a gap takes
	Model                    *Model // nil for the fitted one
}

func repeatNote(count int64) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprintf(" [repeated %d times]", count)
}

// CutNote ends a line of which only the start is shown.
func CutNote(number int64) string {
	return fmt.Sprintf("%s [rest of line %d truncated by taskd]", text.Ellipsis, number)
}

// lengthFactor lets a long line be worth more than a short one, though less for each character.
func lengthFactor(chars int32) float32 { return float32(math.Cbrt(float64(chars+1) / 80)) }

// A quoter turns the chances of a log's entries into quotes.
type quoter struct {
	*Log
	*chooser
	chances []float32
	width   int            // of a line that is cut
	unstamp bool           // leave out the timestamp before each line
	notes   map[int]string // to add to an entry
}

func (l *Log) newQuoter(chances []float32, r Request) *quoter {
	worth := make([]float32, len(chances))
	for i, chance := range chances {
		worth[i] = chance * lengthFactor(l.entries[i].chars-int32(l.entries[i].stampLength))
	}
	q := &quoter{Log: l, chooser: l.newChooser(worth, r.Room, r.Marker), chances: chances}
	q.width = q.cutWidth(text.Chars(CutNote(l.All.Last)))
	return q
}

// cutCauses shortens the long lines with at least that chance which were not
// chosen, so that their starts can be. It reports whether there were any.
func (q *quoter) cutCauses(least float32) (found bool) {
	if q.width < leastWidth || q.Errors == 0 {
		return false
	}
	for i := range q.entries {
		e, it := &q.entries[i], &q.items[i]
		if q.chosen[i] || int(e.chars) <= q.width || q.chances[i] < least {
			continue
		}
		short := int32(q.width + text.Chars(CutNote(e.number)+repeatNote(e.count)+q.notes[i]) + 1)
		if _, startDropped := q.src.GapAt(e.offset - 1); startDropped || it.chars <= short {
			continue
		}
		it.worth, it.chars, it.quotable = q.chances[i]*lengthFactor(short), short, true
		e.traits, found = e.traits|shortened, true
	}
	return found
}

// quotes reads the lines that were chosen.
func (q *quoter) quotes() (quotes []Quote, err error) {
	var cleaner text.Cleaner
	for i, chosen := range q.chosen {
		if !chosen {
			continue
		}
		e := &q.entries[i]
		raw, err := q.src.Read(e.offset, e.offset+int64(e.length))
		if err != nil {
			return nil, err
		}
		shown := cleaner.Shown(raw)
		if q.unstamp {
			shown = shown[min(int(e.stampLength), len(shown)):]
		}
		line := text.Valid(string(shown))
		if e.has(shortened) {
			line = text.FirstChars(line, min(q.width, text.Chars(line)-1)) + CutNote(e.number)
		}
		quotes = append(quotes, Quote{line + repeatNote(e.count) + q.notes[i], e.number, e.last(), e.count > 1 || e.has(shortened)})
	}
	return quotes, nil
}

// discountCopies leaves its chance to the likeliest of equal lines, and a share of it to the others.
func (l *Log) discountCopies(chances []float32, share float32) {
	const betterBy = 1.3 // a later copy must be so much likelier than the first to take its place
	best := map[uint32]int{}
	for i, chance := range chances {
		e := &l.entries[i]
		if chance < leastChance {
			continue
		}
		other, repeated := best[e.exact]
		switch {
		case !repeated:
			best[e.exact] = i
		case chance > chances[other]*betterBy:
			best[e.exact] = i
			chances[other] *= share
		default:
			chances[i] *= share
		}
	}
}

// leastChance is too small to make a difference.
const leastChance = 1e-4
