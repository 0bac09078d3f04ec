package cause

import (
	"bytes"

	"taskd/internal/format/text"
)

// A Part is what a line seems to be by its words and its setting, whichever tool wrote it.
type Part uint8

// The parts of a log.
const (
	Text Part = iota // none of the others
	Empty
	Title   // of a failure's report
	Message // the first line of a report that says what is wrong
	Value   // goes on with the message
	Place   // the innermost in the project's own code
	Total
	Figure // of a benchmark or of coverage
	Warning
	Frame // of a stack
	Source
	LibraryFrame
	Progress
	Advice
	Step      // the command or the exit status of the CI step that failed last
	Running   // tells of a hang, or names a test that had not ended
	PointedAt // by a last error that only says to look above
	parts
)

// farthestHeading is how many lines a heading may stand above what it names.
const farthestHeading = 1000

// parts returns the part of each entry, and the report that it serves, from 1.
func (l *Log) parts(stopped bool, steps []stepFacts) (parts []Part, owners []int32) {
	parts, owners = make([]Part, len(l.entries)), make([]int32, len(l.entries))
	step, stepFailed := l.failedStep()
	for i := range l.entries {
		e := &l.entries[i]
		parts[i], owners[i] = e.part(), e.report
		if stepFailed && e.step == step && (e.has(namesStep) || e.role == roleExit) {
			parts[i] = Step
		} else if parts[i] == Text && i > 0 && l.joined(i) && parts[i-1] == Figure && l.inTable(i) {
			parts[i] = Figure
		}
	}
	for i := range l.reports {
		r := &l.reports[i]
		for part, entries := range [...][]int{
			Title: {r.verdict, l.fileAbove(r.head), l.testAbove(r)},
			Value: append(l.labels(r), l.outerPlace(r)),
			Place: {l.sourceBelow(r.nearest()), l.placeAbove(r)},
		} {
			for _, at := range entries {
				if at >= 0 && parts[at] != Total && parts[at] != Step && (parts[at] != Message || at != r.verdict) && (owners[at] == 0 || owners[at] == int32(i+1)) {
					parts[at], owners[at] = Part(part), int32(i+1)
				}
			}
		}
	}
	for _, i := range l.blamedWarnings(steps) {
		parts[i], owners[i] = Message, int32(len(l.reports)+1)
		if file := l.fileAbove(i); file >= 0 {
			parts[file], owners[file] = Place, owners[i]
		}
	}
	for _, i := range l.pointedAt(steps) {
		parts[i] = PointedAt
	}
	for _, i := range l.running(stopped) {
		parts[i] = Running
	}
	return parts, owners
}

func (e *entry) part() Part {
	switch {
	case e.role == roleBlank:
		return Empty
	case e.has(measures):
		return Figure
	case (e.role == roleSummary && (e.has(totals) || !e.has(inBaseline)) || e.has(countsTests)) && !e.has(muted|endsSuite|quotesCode):
		return Total
	case e.has(isMessage):
		return Message
	case e.has(isNearest):
		return Place
	case e.has(isValue | marked):
		return Value
	case e.role == roleWarning || e.has(inWarning):
		return Warning
	case e.role == roleFrame && e.has(inLibrary):
		return LibraryFrame
	case e.role == roleFrame:
		return Frame
	case e.has(quotesCode | underlines):
		return Source
	case e.role == roleAdvice:
		return Advice
	case e.role == roleRoutine:
		return Progress
	}
	return Text
}

// inTable reports whether an entry is a row below the head of a table of figures.
func (l *Log) inTable(i int) bool {
	e := &l.entries[i]
	return e.has(rule) || bytes.ContainsAny(e.message, "%|") || e.indent > 0 || text.IsDigit(e.message[len(e.message)-1])
}

// blamedWarnings returns the first warnings of the steps that say they failed on them.
func (l *Log) blamedWarnings(steps []stepFacts) (found []int) {
	const most = 8
	for i := 0; i < len(l.entries) && len(found) < most; i++ {
		if e := &l.entries[i]; e.role == roleWarning && !e.has(known) && steps[e.step].strict && steps[e.step].failed() {
			found = append(found, i)
		}
	}
	return found
}

// outerPlace returns the first place of a test's report, if that is not its innermost or its message, or else -1.
func (l *Log) outerPlace(r *report) int {
	if !r.test || r.firstPlace < 0 || l.entries[r.firstPlace].has(isNearest|isMessage) || r.firstPlace == r.verdict {
		return -1
	}
	return r.firstPlace
}

// labels returns the first lines that a diagnostic writes under its source, up to its notes and suggestions.
func (l *Log) labels(r *report) (labels []int) {
	const most = 4
	for i := r.head + 1; i < r.end && !r.test && len(labels) < most && !l.entries[i].isRemark(); i++ {
		message := l.entries[i].message
		if words := bytes.TrimLeft(message, "|_-^~ "); text.Starts(message, "|") && !text.Starts(words, "help: ") && bytes.IndexByte(words, ' ') > 0 {
			labels = append(labels, i)
		}
	}
	return labels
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

// sourceBelow finds the line of source that a traceback quotes below a frame, or returns -1.
func (l *Log) sourceBelow(frame int) int {
	if frame < 0 || !l.joined(frame+1) || !text.Starts(l.entries[frame].message, `File "`) || l.entries[frame+1].indent <= l.entries[frame].indent {
		return -1
	}
	return frame + 1
}

// placeAbove finds the place that stands just above a report that has none, or returns -1.
func (l *Log) placeAbove(r *report) int {
	const within = 3 // lines
	for i := r.head; r.firstPlace < 0 && l.joined(i) && r.head-i < within; i-- {
		if above := &l.entries[i-1]; above.place != 0 {
			if above.role == roleFrame || above.role > roleCause || above.has(muted|inLibrary|logged) {
				break
			}
			return i - 1
		}
	}
	return -1
}

// running returns the first lines that tell of a hang, with what is indented below them,
// and after a hang or a stop the last tests that have no verdict.
func (l *Log) running(stopped bool) (found []int) {
	const most = 10 // of each
	for i := 0; i < len(l.entries) && len(found) < most; i++ {
		for j := i; l.entries[i].has(hangs) && !l.entries[i].has(muted) && len(found) < most && (j == i || l.joined(j) && l.entries[j].indent > l.entries[i].indent); j++ {
			found = append(found, j)
		}
	}
	if !stopped && len(found) == 0 {
		return nil
	}
	ended, left := map[uint32]bool{}, most
	for i := len(l.entries) - 1; i >= 0 && left > 0; i-- {
		switch e := &l.entries[i]; {
		case e.has(endsTest):
			ended[e.test] = true
		case e.has(opensTest) && !ended[e.test]:
			ended[e.test], found = true, append(found, i)
			left--
		}
	}
	return found
}
