package excerpt

import (
	"slices"
	"strings"

	"taskd/internal/format/cause"
)

// A Quote is one line of a view, and the lines of the output that it stands for.
type Quote struct {
	Text        string
	First, Last int64
	Abridged    bool // it is cut, or stands for more than one line
}

const (
	// What the lines at the ends of a log are worth at least.
	headWorth, tailWorth = .002, .004
	// lastShare of the best rank goes to the last words of a command that failed.
	lastShare = .3
	// leastPrice keeps out only what is worth nothing.
	leastPrice = 1e-11
)

// Fill spends all the room on the lines of highest rank and those around them, and on so many
// at each end. It needs no report. A gap costs so many characters, and the caller marks it.
func Fill(r Request, head, tail, marker int) (quotes []Quote, err error) {
	ranked := r.Log.Rank(r.Model, false)
	if len(ranked) == 0 {
		return nil, nil
	}
	worth := r.Log.WithContext(ranked, !r.Failed && r.Log.Errors == 0)
	lines, most := linesOf(ranked), slices.Max(worth)
	var ends []int
	for i := range lines {
		ln := &lines[i]
		switch ln.Stamp = 0; {
		case ln.Part == cause.Step:
			worth[i] = most
		case i == len(lines)-1 && r.Failed && !r.Log.OfService && ln.Part != cause.Advice && ln.Part != cause.Progress:
			worth[i] = max(worth[i], lastShare*most)
		}
		switch {
		case i >= len(lines)-tail:
			worth[i] += tailWorth
		case i < head:
			worth[i] += headWorth
		default:
			continue
		}
		if ln.Chars < r.Room.Chars/4 && !ln.Partial {
			ends = append(ends, i)
		}
	}
	c := newChooser(lines, r.Source, r.Log.All, r.Room, marker)
	c.fillsGaps = false
	c.takeWhole(Room{r.Room.Chars/4 + marker, r.Room.Lines/4 + 1}, ends)
	share := float32(cutShare)
	if r.Log.Errors == 0 {
		share = 2
	}
	c.fill(r.Room, worth, leastPrice, share)
	for i := range lines {
		if !c.chosen[i] {
			continue
		}
		quote, err := c.quote(r.Source, &lines[i], i)
		if err != nil {
			return nil, err
		}
		quotes = append(quotes, Quote{strings.TrimSuffix(quote, "\n"), lines[i].Number, lines[i].Last(), lines[i].Count > 1 || c.items[i].cut})
	}
	return quotes, nil
}
