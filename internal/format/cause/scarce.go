package cause

import (
	"cmp"
	"slices"
)

const (
	essentialReports = 3
	essentialValues  = 2  // what was expected, and what came
	essentialShare   = .5 // of the best chance, for a report to have essentials
)

// pinEssentials puts the likeliest reports before all else, as far as they fit: the message of each
// with its place, then its values, and last their titles. By price alone, short lines would crowd them out.
func (q *quoter) pinEssentials() {
	clear(q.chosen)
	var titles []int
	for _, r := range q.likeliestReports() {
		if q.pin(max(r.message, r.head), r.nearest()) {
			q.pin(q.firstValues(r)...)
			titles = append(titles, r.verdict)
		}
	}
	for _, title := range titles {
		q.pin(title)
	}
}

// pin makes all of some entries certain to be chosen, if they fit beside those that are, or else none.
func (q *quoter) pin(entries ...int) bool {
	entries = slices.DeleteFunc(entries, func(i int) bool { return q.chosen[i] })
	for _, i := range entries {
		q.chosen[i] = true
	}
	fit := q.room.holds(q.spent()) && !slices.ContainsFunc(entries, func(i int) bool { return !q.quotable(i) })
	for _, i := range entries {
		if q.chosen[i] = fit; fit {
			q.items[i].worth = pinned
		}
	}
	return fit
}

func (q *quoter) likeliestReports() (likeliest []*report) {
	chance := func(r *report) float32 { return best(q.chances[r.head:r.end]) }
	least := essentialShare * best(q.chances)
	for i := range q.reports {
		if r := &q.reports[i]; r.nearest() >= 0 && r.first == 0 && !r.listed && chance(r) >= least {
			likeliest = append(likeliest, r)
		}
	}
	slices.SortStableFunc(likeliest, func(a, b *report) int { return cmp.Compare(chance(b), chance(a)) })
	return likeliest[:min(len(likeliest), essentialReports)]
}

// firstValues returns the first lines of a report that give a value or a label, or that end what another began.
func (l *Log) firstValues(r *report) (values []int) {
	found := 0
	for i := r.head + 1; i < r.end && found < essentialValues; i++ {
		e, above := &l.entries[i], &l.entries[i-1]
		goesOn := i-1 == max(r.message, r.head) || slices.Contains(values, i-1)
		if e.has(isValue) && i != r.message && (e.has(signed) && !r.python || e.has(explains) || e.grade == gradeValue || goesOn && endsOpen(above.message)) {
			values = append(values, i)
			if !endsOpen(e.message) {
				found++
			}
		}
	}
	return values
}
