package cause

const (
	// pinned is the worth of a line that is shown before all others.
	pinned = 100
	// What is left of the chance of a line that says nothing new.
	copyShare, alikeShare = .1, .3
	// The chances that the ends of a log have at least.
	tailChance, headChance = .004, .002
	// cutShare of the best chance makes a line worth cutting rather than leaving out.
	cutShare = .25
)

// Fill quotes the likeliest lines for as long as there is room, and both ends of the log.
func (l *Log) Fill(r Request, ends Ends) ([]Quote, error) {
	chances := l.chances(r.Model)
	l.completeReports(chances)
	for i := range l.entries {
		if report := l.reportOf(&l.entries[i]); report != nil && report.first != 0 {
			chances[i] *= alikeShare
		}
	}
	l.discountCopies(chances, copyShare)
	l.nameFailedStep(chances)
	q := l.newQuoter(chances, r)
	q.addEnds(ends)
	choose := func() {
		if !q.choose(1e-7) {
			q.fill(0)
		}
	}
	if choose(); q.cutCauses(cutShare * best(chances)) {
		choose()
	}
	return q.quotes()
}

// addEnds gives worth to the first and last lines. They are certain only while
// they take no more than a quarter of the room.
func (q *quoter) addEnds(ends Ends) {
	var short []int
	var cost Room
	for i := range q.entries {
		switch {
		case i >= len(q.entries)-ends.Tail:
			q.items[i].worth += tailChance
		case i < ends.Head:
			q.items[i].worth += headChance
		default:
			continue
		}
		if int(q.entries[i].chars) < q.room.Chars/4 {
			short, cost = append(short, i), cost.plus(q.cost(i))
		}
	}
	if (Room{q.room.Chars / 4, q.room.Lines / 4}).holds(cost) {
		for _, i := range short {
			q.items[i].worth = pinned
		}
	}
}

func best(chances []float32) (most float32) {
	for _, chance := range chances {
		most = max(most, chance)
	}
	return most
}
