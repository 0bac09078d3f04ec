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
	enoughChars := false
	if r.Room.Lines < math.MaxInt32 { // lines have a price only once they are scarce
		q.room.Lines = math.MaxInt32
		enoughChars = q.choose(least)
		q.room = r.Room
		if enoughChars && r.Room.holds(q.spent()) && !q.cutCauses(cutShare*best(chances)) {
			return q.quotes()
		}
		for i := range chances { // a short line now costs as much as a long one, and source is what its place can stand for
			q.items[i].worth = max(q.items[i].worth, chances[i])
			if l.entries[i].has(quotesCode) {
				q.items[i].worth /= 2
			}
		}
		least = price / (1/float64(r.Room.Chars+1) + 1/float64(80*max(r.Room.Lines, 1)))
	}
	ample := q.choose(least)
	if q.cutCauses(cutShare * best(chances)) {
		ample = q.choose(least)
	}
	if !ample && !enoughChars && l.Failed(r) {
		q.pinEssentials()
		q.choose(least)
		q.fill(float32(price))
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
	servicePolicy = policy{price: 1.3e-4, alike: .5, alikeBody: .3, foreign: 1}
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
	if !l.ofService {
		l.addDistinct(chances)
	}
	l.addHeadings(chances)
	l.addTotals(chances)
	l.nameFailedStep(chances)
	l.addRunning(chances, r.Stopped)
	switch {
	case !r.Stopped && l.onlyWarns():
		l.addWarnings(chances)
		l.addLast(chances, 1)
	case l.Errors == 0:
		l.addLast(chances, stoppedLast)
	case r.Running:
		l.addLast(chances, 1)
	}
	// The more lines are likely, the less each one adds.
	return chances, p.price * math.Sqrt(expected/usualCause)
}

// onlyWarns recognises a linter that fails on its warnings: they are most of what it prints, and nothing is an error.
func (l *Log) onlyWarns() bool {
	var warned int64
	for i := range l.entries {
		if e := &l.entries[i]; e.has(blamed) {
			warned++
		}
	}
	return len(l.reports) == 0 && warned*2 > l.Lines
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
		} else if reportsTests && (e.has(logged|cleared|inAside|inDoneStage) || l.hasOwnStamp(e) && (r == nil || !r.test)) {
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
	step, found := l.failedStep()
	for i := range l.entries {
		if e := &l.entries[i]; found && e.step == step && (e.has(namesStep) || e.role == roleExit) {
			chances[i] = max(chances[i], most)
		}
	}
}

// addTotals does the same for the last lines that count what failed, and for a tool's own count of an earlier suite.
func (l *Log) addTotals(chances []float32) {
	const within, shown = 8, 3 // lines of each other, and of each sort
	most := best(chances)
	step, stepFound := l.failedStep()
	found, last, earlier, end := -1, 0, 0, len(l.entries)
	for i := len(l.entries) - 1; i >= 0 && earlier < shown; i-- {
		e := &l.entries[i]
		counts := e.role == roleSummary || e.has(countsTests) && (found >= 0 || end-i <= within)
		switch {
		case stepFound && e.step != step:
			end = i
		case e.has(muted):
		case counts && last < shown && (found < 0 || found-i <= within):
			chances[i], found, last = max(chances[i], most), i, last+1
		case e.role == roleSummary && e.has(totals) && e.has(fromTool):
			chances[i], earlier = max(chances[i], most/2), earlier+1
		}
	}
}
