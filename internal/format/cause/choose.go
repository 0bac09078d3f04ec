package cause

import (
	"cmp"
	"math"
	"slices"

	"taskd/internal/format/text"
)

// Room is an amount of characters and lines, newlines and markers included.
type Room struct{ Chars, Lines int }

func (r Room) holds(other Room) bool { return other.Chars <= r.Chars && other.Lines <= r.Lines }
func (r Room) plus(other Room) Room  { return Room{r.Chars + other.Chars, r.Lines + other.Lines} }
func (r Room) minus(other Room) Room { return Room{r.Chars - other.Chars, r.Lines - other.Lines} }

// An item is an entry as the chooser sees it.
type item struct {
	worth    float32
	chars    int32 // with its notes and its newline
	quotable bool
	follows  bool // no line lies between it and the item before
}

// A chooser picks items. Each gap costs a marker, so it pays to keep blocks in one piece.
type chooser struct {
	items  []item // and one more, which stands for the end of the output
	room   Room
	marker Room // the most that one can cost
	// closesGaps makes it quote every run of lines that is shorter than a marker.
	closesGaps bool
	chosen     []bool
	// For each item, whether the best way to quote it, and to leave it out, quotes the one before.
	quotedBefore [][2]bool
}

func (l *Log) newChooser(worth []float32, room Room, marker int) *chooser {
	n := len(l.entries)
	c := &chooser{items: make([]item, n+1), room: room, marker: Room{marker, 1}, chosen: make([]bool, n), quotedBefore: make([][2]bool, n)}
	next := l.All.First
	for i := range l.entries {
		e := &l.entries[i]
		c.items[i] = item{worth: worth[i], chars: e.chars + int32(len(repeatNote(e.count))) + 1, quotable: !e.has(unquotable), follows: e.number == next}
		next = e.last() + 1
	}
	c.items[n].follows = next == l.All.Last+1
	return c
}

// choose puts a price on the room, and looks for the lowest from least on at
// which the lines that are worth their price fit. It reports whether least did.
func (c *chooser) choose(least float64) (cheapest bool) {
	low, high := least, 1e7
	if c.fitsAt(low) {
		return true
	}
	for high > low*1.05 {
		if price := math.Sqrt(low * high); c.fitsAt(price) {
			high = price
		} else {
			low = price
		}
	}
	c.fitsAt(high)
	return false
}

func (c *chooser) fitsAt(price float64) bool {
	c.buyAt(price)
	if c.closesGaps {
		c.closeGaps()
	}
	return c.room.holds(c.spent())
}

// share is the part of the room that a cost takes.
func (c *chooser) share(cost Room) float64 {
	return float64(cost.Chars)/float64(c.room.Chars+1) + float64(cost.Lines)/float64(max(c.room.Lines, 1))
}

func (c *chooser) cost(i int) Room { return Room{int(c.items[i].chars), 1} }

func (c *chooser) quotable(i int) bool {
	return c.items[i].quotable && int(c.items[i].chars) <= c.room.Chars-c.marker.Chars
}

// buyAt chooses the set with the most worth over its price, markers included.
// It tracks the best gain so far for two cases: the last item is quoted, or not.
func (c *chooser) buyAt(price float64) {
	marker, perChar, perLine := price*c.share(c.marker), price*c.share(Room{Chars: 1}), price*c.share(Room{Lines: 1})
	quoted, skipped := 0.0, math.Inf(-1)
	for i := range c.chosen {
		it, adjoining := &c.items[i], quoted
		if !it.follows {
			adjoining -= marker
		}
		c.quotedBefore[i] = [2]bool{adjoining >= skipped, quoted-marker >= skipped}
		quoted, skipped = better(adjoining, skipped), better(quoted-marker, skipped)
		quoted += float64(it.worth) - perChar*float64(it.chars) - perLine
		if !c.quotable(i) {
			quoted = math.Inf(-1)
		}
	}
	if !c.items[len(c.chosen)].follows {
		quoted -= marker
	}
	quote := quoted >= skipped
	for i := len(c.chosen) - 1; i >= 0; i-- {
		c.chosen[i] = quote
		if quote {
			quote = c.quotedBefore[i][0]
		} else {
			quote = c.quotedBefore[i][1]
		}
	}
}

// better is max without its care for NaN, which is slow.
func better(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

// touches reports whether item i and the one before it would stand together without a marker.
func (c *chooser) touches(i, neighbour int) bool {
	return c.items[i].follows && (neighbour < 0 || neighbour == len(c.chosen) || c.chosen[neighbour])
}

func (c *chooser) spent() Room {
	var total Room
	for i, chosen := range c.chosen {
		if !chosen {
			continue
		}
		total = total.plus(c.cost(i))
		if !c.touches(i, i-1) {
			total = total.plus(c.marker)
		}
	}
	if end := len(c.chosen); end == 0 || !c.touches(end, end-1) {
		total = total.plus(c.marker)
	}
	return total
}

func (c *chooser) closeGaps() {
	for from := 0; from < len(c.chosen); from++ {
		if c.chosen[from] || !c.touches(from, from-1) {
			continue
		}
		to, chars := from, 0
		for ; to < len(c.chosen) && !c.chosen[to] && c.items[to].follows && c.items[to].quotable && chars <= c.marker.Chars; to++ {
			chars += int(c.items[to].chars)
		}
		if chars <= c.marker.Chars && c.touches(to, to) {
			for i := from; i < to; i++ {
				c.chosen[i] = true
			}
		}
	}
}

// fill spends what is left on the best single lines of at least some worth for each character.
func (c *chooser) fill(least float32) {
	var rest []int
	for i, chosen := range c.chosen {
		if !chosen && c.items[i].worth > least*float32(c.items[i].chars) && c.quotable(i) {
			rest = append(rest, i)
		}
	}
	slices.SortFunc(rest, func(a, b int) int { return cmp.Or(cmp.Compare(c.items[b].worth, c.items[a].worth), a-b) })
	left := c.room.minus(c.spent())
	for _, i := range rest {
		cost := c.cost(i)
		switch above, below := c.touches(i, i-1), c.touches(i+1, i+1); {
		case above && below:
			cost = cost.minus(c.marker)
		case !above && !below:
			cost = cost.plus(c.marker)
		}
		if left.holds(cost) {
			c.chosen[i], left = true, left.minus(cost)
		}
	}
	for i, chosen := range c.chosen { // a line may be shorter than the marker for it
		if !chosen && c.quotable(i) && c.touches(i, i-1) && c.touches(i+1, i+1) && c.marker.holds(c.cost(i)) {
			c.chosen[i] = true
		}
	}
}

// leastWidth is the shortest start of a line that is worth showing.
const leastWidth = 16

// cutWidth is how much is shown of a line that does not fit. It leaves room for
// a marker on each side, and for some context.
func (c *chooser) cutWidth(note int) int {
	return min(text.LineWidth, (c.room.Chars-2*c.marker.Chars-note)*2/3)
}
