package cause

import (
	"bytes"

	"taskd/internal/format/text"
)

// The model scores lines. These rules hold a view to whole reports, each distinct one once.
const (
	partShare  = .7 // of the best line of a report, for its title, message and place
	valueShare = .8 // of that, for its values
	// Of the best line of the log: for a tool's first few reports, and for a failed test that has no report.
	sureShare, titleShare = .5, .6
	sureReports           = 3

	mostLabels      = 4    // of one diagnostic
	farthestHeading = 1000 // lines above what it names
)

// completeReports makes the title, the message, the values and the place of a
// report nearly as likely as the best of its lines. A tool's own verdict in the
// step that failed counts whatever the model says, the first ones most.
func (l *Log) completeReports(chances []float32) {
	most, steps := best(chances), l.stepFacts()
	titles := 0
	for i := range l.reports {
		r := &l.reports[i]
		title := &l.entries[r.verdict]
		sure := l.isSure(r) && steps[title.step].failed()
		if !r.full() {
			if sure && !r.listed {
				titles++
				chances[r.verdict] = max(chances[r.verdict], titleShare*most/float32(titles))
			}
			continue
		}
		least := partShare * max(best(chances[r.head:r.end]), chances[r.verdict])
		if sure && r.first == 0 {
			least = max(least, most*sureShare*min(sureReports/float32(r.ordinal), 1))
		}
		if r.python && r.test { // pytest quotes whole functions
			for j := r.head; j < r.end; j++ {
				chances[j] = min(chances[j], least/4)
			}
		}
		for _, part := range [...]int{r.verdict, r.message, r.nearest(), l.sourceBelow(r.nearest()), l.fileAbove(r.head)} {
			if part >= 0 {
				chances[part] = max(chances[part], least)
			}
		}
		for j := r.head; j < r.end; j++ {
			if e := &l.entries[j]; e.has(isValue) && e.has(marked) && r.python {
				chances[j] = max(chances[j], least)
			} else if e.has(marked) { // its place says as much
				chances[j] = max(chances[j], least/2)
			} else if e.has(isValue) || j == r.firstPlace && r.test {
				chances[j] = max(chances[j], least*valueShare)
			}
		}
	}
	l.completePlaces(chances)
	l.completeWarnings(chances, most, steps)
	l.completeLists(chances, most, steps)
}

// isSure reports whether a tool itself says that this failed, and did not when the command passed.
func (l *Log) isSure(r *report) bool {
	title := &l.entries[r.verdict]
	return (title.has(namesTest) && (r.full() || title.has(fromTool)) || title.grade == gradeSure) && !title.has(known|inLibrary)
}

// How many distinct reports are named whatever they score. A diagnostic takes one line, and a test three.
const namedDiagnostics, namedTests = 50, 12

// addDistinct makes the title, the message and the place of the first distinct reports worth their characters.
func (l *Log) addDistinct(chances []float32) {
	least := max(best(chances)*sureShare, sureShare)
	for i := range l.reports {
		r := &l.reports[i]
		if !r.full() || r.first != 0 || r.listed || !l.isSure(r) || r.ordinal > namedDiagnostics || r.test && r.ordinal > namedTests {
			continue
		}
		for _, part := range [...]int{r.verdict, r.message, r.nearest()} {
			if part >= 0 && chances[part] > 0 {
				chances[part] = max(chances[part], least)
			}
		}
		for _, label := range l.labels(r) {
			chances[label] = max(chances[label], least*valueShare)
			if l.entries[label-1].has(quotesCode) {
				chances[label-1] = max(chances[label-1], least/2)
			}
		}
	}
}

// labels returns the first lines that a diagnostic writes under its source, up to its notes and suggestions.
func (l *Log) labels(r *report) (labels []int) {
	for i := r.head + 1; i < r.end && !r.test && len(labels) < mostLabels; i++ {
		e := &l.entries[i]
		if e.isRemark() {
			break
		}
		if words := bytes.TrimLeft(e.message, "|_-^~ "); text.Starts(e.message, "|") && len(words) > 0 && !text.Starts(words, "help: ") && bytes.IndexByte(words, ' ') > 0 {
			labels = append(labels, i)
		}
	}
	return labels
}

// addHeadings makes what stands above a report and is needed to read it as likely as its title.
func (l *Log) addHeadings(chances []float32) {
	for i := range l.reports {
		r := &l.reports[i]
		parts := [...]int{l.testAbove(r), -1, -1}
		if place := l.placeOfLabel(r.head); place >= 0 {
			parts[1], parts[2] = place, place+1
		}
		for _, part := range parts {
			if part >= 0 {
				chances[part] = max(chances[part], chances[r.verdict])
			}
		}
	}
}

// testAbove finds the comment that names a test in TAP, where a "not ok" may name only one of its assertions, or returns -1.
// Without a block of YAML, comments are the details of the failure above them.
func (l *Log) testAbove(r *report) int {
	title := &l.entries[r.head]
	if !text.Starts(title.message, "not ok ") || !l.joined(r.head+1) || string(l.entries[r.head+1].message) != "---" {
		return -1
	}
	for i := r.head; l.joined(i) && r.head-i < farthestHeading; i-- {
		if e := &l.entries[i-1]; e.indent == title.indent && text.Starts(e.message, "# ") {
			if bytes.HasSuffix(title.message, bytes.TrimPrefix(e.message[2:], []byte("Subtest: "))) {
				break
			}
			return i - 1
		}
	}
	return -1
}

// completeLists adds the first places that are listed below a count or a heading of failures.
func (l *Log) completeLists(chances []float32, most float32, steps []stepFacts) {
	left := 0
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.role == roleBlank:
		case (e.role == roleSummary || e.has(opensFailures)) && !e.has(muted) && steps[e.step].failed():
			left = 2
		case left > 0 && e.place != 0 && e.role < roleFrame && !e.has(muted|known):
			chances[i] = max(chances[i], most/3)
			left--
		default:
			left = 0
		}
	}
}

// completeWarnings does the same for the warnings that made a command fail.
func (l *Log) completeWarnings(chances []float32, most float32, steps []stepFacts) {
	found := 0
	for i := range l.entries {
		if e := &l.entries[i]; e.role == roleWarning && e.has(blamed) && !e.has(known) && steps[e.step].strict && steps[e.step].failed() {
			found++
			for _, part := range [...]int{i, l.fileAbove(i)} {
				if part >= 0 {
					chances[part] = max(chances[part], most/float32(max(found, 2)))
				}
			}
		}
	}
}

// sourceBelow finds the line of source that a traceback quotes below a frame, or returns -1.
func (l *Log) sourceBelow(frame int) int {
	if frame < 0 || !l.joined(frame+1) || !text.Starts(l.entries[frame].message, `File "`) || l.entries[frame+1].indent <= l.entries[frame].indent {
		return -1
	}
	return frame + 1
}

// completePlaces adds the place that stands just above a message or a quote of source, where no report has it.
func (l *Log) completePlaces(chances []float32) {
	const within = 3 // lines
	for i := range l.entries {
		e := &l.entries[i]
		if r := l.reportOf(e); r == nil && !e.has(underlines) || r != nil && (r.head != i || r.firstPlace >= 0) {
			continue
		}
		for j := i; l.joined(j) && i-j < within; j-- {
			if above := &l.entries[j-1]; above.place != 0 {
				if above.role != roleFrame && above.role <= roleCause && !above.has(muted|inLibrary|logged) {
					chances[j-1] = max(chances[j-1], partShare*chances[i])
				}
				break
			}
		}
	}
}

// fileAbove finds the name of the file that a linter's message stands under, or returns -1.
func (l *Log) fileAbove(i int) int {
	if e := &l.entries[i]; e.place != 0 || !startsWithPosition(e.message) {
		return -1
	}
	for j := i; l.joined(j) && i-j < farthestHeading && l.entries[j-1].role != roleBlank; j-- {
		if !startsWithPosition(l.entries[j-1].message) {
			return j - 1
		}
	}
	return -1
}

// discountAlike leaves a share of their chances to the reports that are like an earlier one, and to lists of tests that have a report.
func (l *Log) discountAlike(chances []float32, p policy) {
	for i := range l.entries {
		switch r := l.reportOf(&l.entries[i]); {
		case r == nil || l.entries[i].role == roleSummary:
		case r.first != 0 && r.test && i != r.verdict:
			chances[i] *= p.alikeBody
		case r.first != 0, r.listed && i == r.verdict && !l.ofService:
			chances[i] *= p.alike
		}
	}
}
