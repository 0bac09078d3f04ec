package cause

import (
	"fmt"
	"math"
	"slices"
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

// passedPrice lets a result of up to 2,000 characters be shown.
const passedPrice = 1.0 / 2000

// usualCause is the number of lines for which a price holds as it stands.
const usualCause = 5

// A policy says how much is worth quoting of one kind of log.
type policy struct {
	price float64 // the least chance for which a character is spent

	// What is left of the chance of a diagnostic or a test's title that is like an earlier one,
	// of the rest of such a test's report, and of advice and the frames of libraries.
	alike, alikeBody, foreign float32
}

// A command that its caller can run again gets least. A CI job takes minutes to
// repeat, and one without the headers of GitHub Actions says less surely where it failed.
var (
	commandPolicy = policy{price: 8e-4}
	actionsPolicy = policy{price: 2.2e-4, alike: .7, alikeBody: .08, foreign: .3}
	servicePolicy = policy{price: 1.6e-4, alike: .5, alikeBody: .3, foreign: 1}
	fillPolicy    = policy{alike: .5, alikeBody: .5, foreign: .8}
)

func (l *Log) policy() policy {
	switch {
	case l.headers:
		return actionsPolicy
	case l.ofService:
		return servicePolicy
	}
	return commandPolicy
}

// briefChances returns the chance of each entry to be wanted, and the least
// chance for which a character is spent.
func (l *Log) briefChances(r Request) (chances []float32, price float64) {
	if !l.Failed(r) {
		return l.passedChances(), passedPrice
	}
	p := l.policy()
	chances = l.chances(r.Model)
	l.weighNews(chances)
	l.completeReports(chances)
	l.discountAlike(chances, p)
	l.discountForeign(chances, p.foreign)
	l.discountCopies(chances, copyShare)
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
	// The more lines are likely, the less each one adds.
	return chances, p.price * math.Sqrt(expected/usualCause)
}

// loggedShare is left of the chance of what a program or a test that passed has logged, where a test runner has said what failed.
const loggedShare = .1

// discountForeign lowers advice, such logs, and the frames of libraries where the project has one of its own.
func (l *Log) discountForeign(chances []float32, share float32) {
	reportsTests := slices.ContainsFunc(l.reports, func(r report) bool { return r.test && r.full() })
	for i := range l.entries {
		e := &l.entries[i]
		if r := l.reportOf(e); e.role == roleAdvice || e.role == roleFrame && e.has(inLibrary) && r != nil && r.nearest() >= 0 {
			chances[i] *= share
		} else if e.has(logged|cleared|inAside|inDoneStage) && reportsTests {
			chances[i] *= loggedShare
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
