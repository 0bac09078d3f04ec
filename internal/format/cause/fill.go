package cause

const (
	// pinned is the worth of a line that is shown before all others.
	pinned = 100
	// What is left of the chance of a line that says nothing new.
	copyShare = .1
	// What a line gets of the chances of those just around it, and of those further away.
	nearShare, wideShare = .12, .002
	// The chances that the ends of a log have at least.
	tailChance, headChance = .004, .002
	// commonOpening is how many lines must open with the same word for all of them to be routine.
	commonOpening = 20
	// lastShare of the best chance goes to the last words of a command that failed.
	lastShare = .3
	// cutShare of the best chance makes a line worth cutting rather than leaving out.
	cutShare = .25
)

// Fill quotes the likeliest lines for as long as there is room, and both ends of the log.
func (l *Log) Fill(r Request, ends Ends) ([]Quote, error) {
	chances := l.chances(r.Model)
	l.completeReports(chances)
	l.discountAlike(chances, fillPolicy)
	l.discountForeign(chances, fillPolicy.foreign)
	l.discountCopies(chances, copyShare)
	l.nameFailedStep(chances)
	l.addSurroundings(chances, !r.Failed && l.Errors == 0)
	if last := len(chances) - 1; r.Failed && !l.ofService && last >= 0 && l.entries[last].role < roleAdvice {
		chances[last] = max(chances[last], lastShare*best(chances))
	}
	q := l.newQuoter(chances, r)
	q.addEnds(ends)
	choose := func() {
		if !q.choose(1e-7) {
			q.fill(0)
		}
	}
	choose()
	if q.cutCauses(cutShare * best(chances)) {
		choose()
	}
	return q.quotes()
}

// addSurroundings spends spare room around the likely lines, and not on routine far from them.
// Where nothing has failed, routine is left out even if no line is likelier.
func (l *Log) addSurroundings(chances []float32, passed bool) {
	most := best(chances)
	above, below := l.fade(chances, 1, .8), l.fade(chances, -1, .7)
	farAbove, farBelow := l.fade(chances, 1, .98), l.fade(chances, -1, .98)
	for i := range chances {
		e := &l.entries[i]
		switch {
		case e.role == roleBlank:
		case (passed || chances[i] < most*wideShare) && (e.role == roleRoutine || e.has(cleared) || e.role == rolePlain && l.openings.count(e.opening) >= commonOpening):
			chances[i] = 0
			if beside := max(below[i], above[i]/2); !passed && beside > most*.4 { // the command or the test that an error comes from
				chances[i] = nearShare * beside
			}
		default:
			chances[i] += nearShare*max(above[i], below[i]) + wideShare*max(farAbove[i], farBelow[i])
		}
	}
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
