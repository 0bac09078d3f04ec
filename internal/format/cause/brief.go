package cause

import (
	"fmt"
	"math"
)

// Brief quotes the lines that are worth their characters, and stops.
func (l *Log) Brief(r Request) ([]Quote, error) {
	chances, price := l.briefChances(r)
	q := l.newQuoter(chances, r)
	q.closesGaps, q.unstamp = true, l.isStamped()
	for i := range l.entries {
		if q.unstamp {
			q.items[i].chars -= int32(l.entries[i].stampLength)
		}
	}
	q.countAlike()
	least := price * float64(r.Room.Chars+1)
	if r.Room.Lines < math.MaxInt32 { // lines have a price only once they are scarce
		q.room.Lines = math.MaxInt32
		q.choose(least)
		q.room = r.Room
		if r.Room.holds(q.spent()) && !q.cutCauses(cutShare*best(chances)) {
			return q.quotes()
		}
		least = price / (1/float64(r.Room.Chars+1) + 1/float64(80*max(r.Room.Lines, 1)))
	}
	if q.choose(least); q.cutCauses(cutShare * best(chances)) {
		q.choose(least)
	}
	return q.quotes()
}

// briefChances returns the chance of each entry to be wanted, and the least
// chance for which a character is spent.
func (l *Log) briefChances(r Request) (chances []float32, price float64) {
	if !l.Failed(r) {
		return l.passedChances(), 1.0 / 2000
	}
	chances = l.chances(r.Model)
	l.completeReports(chances)
	l.dropAlike(chances)
	l.discountCopies(chances, float32(.1))
	var expected float64
	for _, chance := range chances {
		expected += float64(chance)
	}
	l.addTotals(chances)
	l.nameFailedStep(chances)
	l.addRunning(chances, r.Stopped)
	if r.Running {
		l.addLast(chances, 1)
	}
	price = 8e-4
	if l.step > 0 {
		price = 3e-4
	}
	return chances, price * math.Pow(expected/5, .5)
}

// completeReports makes the title, the message and the place of a report nearly as likely as the best of its lines.
func (l *Log) completeReports(chances []float32) {
	for i := range l.reports {
		r := &l.reports[i]
		if !r.full() {
			continue
		}
		least := float32(.7) * max(best(chances[r.head:r.end]), chances[r.verdict])
		for _, part := range [...]int{r.verdict, r.message, r.nearest()} {
			if part >= 0 {
				chances[part] = max(chances[part], least)
			}
		}
	}
}

// dropAlike takes the chances of the reports that are like an earlier one, which is then as likely as they were.
func (l *Log) dropAlike(chances []float32) {
	share := float32(0)
	if l.step > 0 {
		share = float32(0)
	}
	for i := range l.entries {
		if r := l.reportOf(&l.entries[i]); r != nil && r.first != 0 {
			chances[i] *= share
		}
	}
}

// countAlike notes on the title of each report how many later ones are like it.
func (q *quoter) countAlike() {
	q.notes = map[int]string{}
	for _, r := range q.reports {
		if r.alike == 0 || q.chances[r.verdict] == 0 {
			continue
		}
		atLeast := ""
		if q.skimmed {
			atLeast = "at least "
		}
		q.notes[r.verdict] = fmt.Sprintf(" [and %s%d more like it]", atLeast, r.alike)
		q.items[r.verdict].chars += int32(len(q.notes[r.verdict]))
	}
}

// nameFailedStep makes the command and the exit status of the step that failed last as likely as any line.
func (l *Log) nameFailedStep(chances []float32) {
	most := best(chances)
	steps, last := l.failedSteps()
	for i := range l.entries {
		if e := &l.entries[i]; len(steps) > 0 && e.step == last && (e.has(namesStep) || e.role == roleExit) {
			chances[i] = max(chances[i], most)
		}
	}
}

// addTotals does the same for the last lines that count what failed.
func (l *Log) addTotals(chances []float32) {
	const within = 8 // lines of each other
	most := best(chances)
	steps, last := l.failedSteps()
	found, wanted := -1, 3
	for i := len(l.entries) - 1; i >= 0 && wanted > 0 && (found < 0 || found-i <= within); i-- {
		e := &l.entries[i]
		if len(steps) > 0 && e.step != last || e.has(muted) {
			continue
		}
		if e.role == roleSummary || e.has(countsTests) && (found >= 0 || len(l.entries)-i <= within) {
			chances[i] = max(chances[i], most)
			found, wanted = i, wanted-1
		}
	}
}
