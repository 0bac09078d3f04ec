package excerpt

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"taskd/internal/format/text"
)

// Room is an amount of characters and lines, newlines and markers included.
type Room struct{ Chars, Lines int }

func roomOf(lines string) Room { return Room{text.Chars(lines), strings.Count(lines, "\n")} }

func (r Room) holds(other Room) bool { return other.Chars <= r.Chars && other.Lines <= r.Lines }
func (r Room) plus(other Room) Room  { return Room{r.Chars + other.Chars, r.Lines + other.Lines} }
func (r Room) minus(other Room) Room { return Room{r.Chars - other.Chars, r.Lines - other.Lines} }

// An item is a line as the chooser sees it.
type item struct {
	chars    int  // with its notes and its newline
	short    int  // the same if it is cut, or 0 if it cannot be
	cut      bool // chars is that of the cut line
	quotable bool
	ruledOut bool // it is not to be chosen by rank
	follows  bool // no line lies between it and the item before
}

// A chooser keeps the account of the chosen lines and of the markers between them.
type chooser struct {
	items  []item // and one more, which stands for the end of the output
	chosen []bool
	spent  Room
	marker int // the characters of one
	width  int // of a line that is cut
	// fillsGaps says that a gap which is shorter than its marker will be quoted.
	fillsGaps bool
}

// leastWidth is the shortest start of a line that is worth showing.
const leastWidth = 16

func newChooser(lines []line, src text.Source, all text.LineRange, room Room, marker int) *chooser {
	c := &chooser{items: make([]item, len(lines)+1), chosen: make([]bool, len(lines)), marker: marker, fillsGaps: room.Lines > len(lines)}
	note := text.Chars(CutNote(all.Last))
	c.width = min(text.LineWidth, (room.Chars-2*marker-note)*2/3) // which leaves room for some context
	next := all.First
	for i := range lines {
		ln := &lines[i]
		notes := text.Chars(repeatNote(ln.Count)+ln.note) + 1
		c.items[i] = item{chars: ln.Chars - ln.Stamp + notes, quotable: !ln.Partial, follows: ln.Number == next}
		if _, startDropped := src.GapAt(ln.Offset - 1); !startDropped && c.width >= leastWidth && ln.Chars-ln.Stamp > c.width+note {
			c.items[i].short = c.width + note + notes
		}
		next = ln.Last() + 1
	}
	c.items[len(lines)].follows = next == all.Last+1
	c.spent = c.count()
	return c
}

// gap returns the cost of the lines between two chosen ones, or the ends.
func (c *chooser) gap(above, below int) Room {
	chars := 0
	for i := above + 1; chars <= c.marker && c.items[i].follows; i++ {
		if i == below {
			return Room{chars, min(chars, 1)}
		}
		if chars += c.items[i].chars; !c.fillsGaps || !c.items[i].quotable {
			break
		}
	}
	return Room{c.marker, 1}
}

// count adds up the chosen lines and the gaps.
func (c *chooser) count() (total Room) {
	above := -1
	for i, chosen := range c.chosen {
		if chosen {
			total, above = total.plus(c.gap(above, i)).plus(Room{c.items[i].chars, 1}), i
		}
	}
	return total.plus(c.gap(above, len(c.chosen)))
}

// add chooses a line. Lines further away than a marker is long do not change what that costs.
func (c *chooser) add(i int) {
	above, below := i-1, i+1
	for above >= 0 && !c.chosen[above] && i-above <= c.marker+1 {
		above--
	}
	for below < len(c.chosen) && !c.chosen[below] && below-i <= c.marker+1 {
		below++
	}
	c.chosen[i] = true
	c.spent = c.spent.plus(c.gap(above, i)).plus(Room{c.items[i].chars, 1}).plus(c.gap(i, below)).minus(c.gap(above, below))
}

// takeWhole chooses all of some lines if what is chosen then stays within a room, and else none.
func (c *chooser) takeWhole(within Room, lines []int) bool {
	before := c.spent
	var added []int
	fit := true
	for _, i := range lines {
		if fit = c.items[i].quotable && c.spent.Chars <= within.Chars+c.marker*2; !fit {
			break
		}
		if !c.chosen[i] {
			c.add(i)
			added = append(added, i)
		}
	}
	if fit && (len(added) == 0 || within.holds(c.spent)) {
		return true
	}
	for _, i := range added {
		c.chosen[i] = false
	}
	c.spent = before
	return false
}

// take is takeWhole that cuts the long lines if it must.
func (c *chooser) take(within Room, lines ...int) bool {
	if c.takeWhole(within, lines) {
		return true
	}
	whole := map[int]item{}
	for _, i := range lines {
		if it := c.items[i]; c.cut(i) {
			whole[i] = it
		}
	}
	if len(whole) > 0 && c.takeWhole(within, lines) {
		return true
	}
	for i, it := range whole {
		c.items[i] = it
	}
	return false
}

// takeEach takes those of some lines that fit, in their order.
func (c *chooser) takeEach(within Room, lines []int) {
	for _, i := range lines {
		c.take(within, i)
	}
}

// cut shortens a line that has not been chosen, and reports whether it could.
func (c *chooser) cut(i int) bool {
	it := &c.items[i]
	if it.short == 0 || it.cut || c.chosen[i] {
		return false
	}
	it.chars, it.cut, it.quotable = it.short, true, true
	return true
}

func (c *chooser) ruleOut(i int) { c.items[i].ruledOut = true }

// cutShare of the best worth makes a line worth cutting rather than leaving out.
const cutShare = .25

// fill adds the lines that are worth most for their room, as long as that is more than a price for each
// character. Long ones that did not fit and have some share of the best worth get a second chance, cut.
func (c *chooser) fill(room Room, worth []float32, price float64, share float32) {
	if len(worth) == 0 || !room.holds(c.spent) {
		return
	}
	a := auction{chooser: c, room: room, gains: make([]float64, len(worth)), kept: slices.Clone(c.chosen), quotedBefore: make([][2]bool, len(worth))}
	a.run(worth, price)
	again, least := false, share*slices.Max(worth)
	for i := range worth {
		again = worth[i] > 0 && worth[i] >= least && !c.items[i].ruledOut && c.cut(i) || again
	}
	if again {
		a.run(worth, price)
	}
}

// An auction puts a price on the room. Each gap costs a marker, so it pays to keep blocks in one piece.
type auction struct {
	*chooser
	room  Room
	gains []float64
	kept  []bool // were chosen before
	// For each item, whether the best way to quote it, and to leave it out, quotes the one before.
	quotedBefore [][2]bool
}

// run looks for the lowest price from least on at which the lines that are worth it fit.
func (a *auction) run(worth []float32, least float64) {
	for i := range worth { // a long line is worth more than a short one, though less for each character
		a.gains[i] = float64(worth[i]) * math.Cbrt(float64(a.items[i].chars)/80)
	}
	low, high := least*float64(a.room.Chars+1), 1e7
	if a.fitsAt(low) {
		return
	}
	for high > low*1.05 {
		if price := math.Sqrt(low * high); a.fitsAt(price) {
			high = price
		} else {
			low = price
		}
	}
	if !a.fitsAt(high) {
		copy(a.chosen, a.kept)
		a.spent = a.count()
	}
	a.spendRest(least)
}

func (a *auction) fitsAt(price float64) bool {
	a.buyAt(price)
	a.spent = a.count()
	return a.room.holds(a.spent)
}

func (a *auction) offered(i int) bool {
	it := &a.items[i]
	return it.quotable && !it.ruledOut && it.chars <= a.room.Chars-a.marker
}

// buyAt chooses the set with the most worth over its price, markers included.
// It tracks the best gain so far for two cases: the last item is quoted, or not.
func (a *auction) buyAt(price float64) {
	perChar, perLine := price/float64(a.room.Chars+1), price/float64(max(a.room.Lines, 1))
	marker := perChar*float64(a.marker) + perLine
	quoted, skipped := 0.0, math.Inf(-1)
	for i := range a.chosen {
		it, adjoining := &a.items[i], quoted
		if !it.follows {
			adjoining -= marker
		}
		a.quotedBefore[i] = [2]bool{adjoining >= skipped, quoted-marker >= skipped}
		quoted, skipped = better(adjoining, skipped), better(quoted-marker, skipped)
		switch {
		case a.kept[i]:
			skipped = math.Inf(-1)
		case a.offered(i):
			quoted += a.gains[i] - perChar*float64(it.chars) - perLine
		default:
			quoted = math.Inf(-1)
		}
	}
	if !a.items[len(a.chosen)].follows {
		quoted -= marker
	}
	quote := quoted >= skipped
	for i := len(a.chosen) - 1; i >= 0; i-- {
		a.chosen[i] = quote
		if quote {
			quote = a.quotedBefore[i][0]
		} else {
			quote = a.quotedBefore[i][1]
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

// spendRest spends what is left on the best single lines that are worth a price for each character.
func (a *auction) spendRest(price float64) {
	var rest []int
	for i, chosen := range a.chosen {
		if !chosen && a.offered(i) && a.gains[i] > price*float64(a.items[i].chars) {
			rest = append(rest, i)
		}
	}
	slices.SortFunc(rest, func(i, j int) int { return cmp.Or(cmp.Compare(a.gains[j], a.gains[i]), i-j) })
	for _, i := range rest {
		if a.spent.Chars+a.items[i].chars <= a.room.Chars+a.marker {
			a.takeWhole(a.room, []int{i})
		}
	}
}
