package excerpt

import (
	"bytes"
	"cmp"
	"slices"

	"taskd/internal/format/cause"
	"taskd/internal/format/report"
)

// A reason is why a line is shown or left out.
type reason uint8

const (
	isPrint reason = iota
	isEmpty
	isTitle
	isMessage
	isPlace
	isOutput
	isCause
	isSource
	isListing
	isTotal
	isFigure
	isStep
	isRunning
	isPointedAt
	isEnd
	isNew
	isAskedFor
	isWarning
	isLikeRoutine
	isKnown
	isOfAnotherStep
	isRoutine
	isLibraryFrame
	isRepeat
	isAlike
	isAsBefore
)

// reasons holds for each what a gap and --explain call it, and what such a line is worth
// beside its rank, which is at most 1, when not all fit. The routine ones are never shown for themselves.
var reasons = [...]struct {
	gap, why string
	worth    float32
	routine  bool
}{
	isTitle:         {"failures", "names a failure", .5, false},
	isMessage:       {"failures", "says what is wrong", .5, false},
	isPlace:         {"frames", "a place in the project's own code", .15, false},
	isOutput:        {"output", "a failed test printed it", .6, false},
	isCause:         {"failures", "an earlier exception of a chain", .4, false},
	isSource:        {"details", "the rest of a failure's report", .06, false},
	isListing:       {"failures", "lists a failure that has no report", .4, false},
	isTotal:         {"totals", "a tool sums up", .4, false},
	isFigure:        {"figures", "a measured figure", .4, false},
	isStep:          {"output", "the command or the exit status of the step that failed", 1, false},
	isRunning:       {"output", "what was running", 1, false},
	isPointedAt:     {"output", "the last error points at it", 1, false},
	isEnd:           {"output", "the last line", 1, false},
	isNew:           {"output", "one of the few lines that the baseline lacks", 1, false},
	isAskedFor:      {"text", "the command prints it on purpose", .5, false},
	isPrint:         {"output", "not routine", .3, false},
	isWarning:       {"warnings", "a warning", .03, false},
	isLikeRoutine:   {"output", "reads like routine, but no family of tools names it", .01, false},
	isKnown:         {"output", "the baseline has it too", 0, false},
	isOfAnotherStep: {"other steps", "of a step that did not fail", 0, false},
	isEmpty:         {"empty", "empty", 0, true},
	isRoutine:       {routine: true}, // the report has the words
	isLibraryFrame:  {"library frames", "a frame outside the project's code", 0, true},
	isRepeat:        {"repeat", "the report of a failure has said this", 0, true},
	isAlike:         {"like failures", "listed beside the first that is like it", 0, true},
	isAsBefore:      {"as before", "failed in the same way before, and is listed at the end", 0, true},
}

func (l *line) isRoutine() bool { return reasons[l.reason].routine }

// word is what a gap calls the line.
func (l *line) word() string {
	switch {
	case l.reason == isRoutine:
		return l.routine.String()
	case l.reason == isAlike && l.failure.warning:
		return "like warnings"
	case l.reason == isPlace && l.failure != nil && l.failure.Kind == report.Diagnostic:
		return "source"
	}
	return reasons[l.reason].gap
}

// listsFailure reports whether the line names a failed test that has its report elsewhere.
func (l *line) listsFailure() bool {
	f := l.failure
	return l.reason == isRepeat && f != nil && f.Kind == report.FailedTest && (l.Number < f.First || l.Number > f.Last)
}

func (l *line) why() string {
	why := reasons[l.reason].why
	if l.reason == isRoutine {
		why = l.routine.Reason()
	}
	switch {
	case l.shown && l.isRoutine():
		return why + ", but shorter than a marker or of high rank"
	case !l.shown && !l.isRoutine():
		return why + ", but of too low a rank for the room"
	}
	return why
}

var (
	// byRole holds where a family of tools has read the line.
	byRole = [...]reason{
		report.Title: isTitle, report.Message: isMessage, report.Place: isPlace, report.Output: isOutput,
		report.Cause: isCause, report.Source: isSource, report.Listing: isListing,
	}
	// byPart holds where none has.
	byPart = map[cause.Part]reason{
		cause.Title: isTitle, cause.Message: isMessage, cause.Value: isMessage, cause.Place: isPlace, cause.Frame: isPlace, cause.Source: isSource,
		cause.Total: isTotal, cause.Figure: isFigure, cause.Warning: isWarning,
		cause.LibraryFrame: isLibraryFrame, cause.Progress: isLikeRoutine, cause.Advice: isLikeRoutine,
	}
	// whateverFamily outweighs what a family says.
	whateverFamily = map[cause.Part]reason{cause.Empty: isEmpty, cause.Step: isStep, cause.Running: isRunning, cause.PointedAt: isPointedAt}
)

// giveReasons gives each line its reason, and reads the failures.
func (l *log) giveReasons() {
	l.noteReport()
	for i := range l.lines {
		l.lines[i].reason = l.reasonOf(&l.lines[i])
	}
	if l.AskedFor {
		l.noteAskedFor()
	}
	l.noteScripts()
	l.noteRepeats()
	l.noteNew()
	l.noteEnd()
	l.foldAlike()
}

// reasonOf takes the first reason that holds. The line has the one that the report gives, or isPrint.
func (l *log) reasonOf(ln *line) reason {
	switch {
	case ln.Part != cause.Empty && ln.failure != nil && ln.failure.asBefore:
		return isAsBefore
	case whateverFamily[ln.Part] != isPrint:
		return whateverFamily[ln.Part]
	case ln.InAnotherStep && l.Failed:
		return isOfAnotherStep
	case ln.reason != isPrint:
		return ln.reason
	case ln.Known && ln.Part != cause.Figure && ln.Part != cause.Total:
		return isKnown
	case l.Selected && ln.Part == cause.LibraryFrame:
		return isPlace
	}
	return byPart[ln.Part]
}

// between returns the indexes of the lines from first to last that were judged; to is exclusive.
func (l *log) between(first, last int64) (from, to int) {
	from, _ = slices.BinarySearchFunc(l.lines, first, func(ln line, number int64) int { return cmp.Compare(ln.Number, number) })
	for to = from; to < len(l.lines) && l.lines[to].Number <= last; {
		to++
	}
	return from, to
}

// noteReport copies what the families of tools say onto the lines.
func (l *log) noteReport() {
	for i := range l.Report.Failures {
		l.noteFailure(&failure{Failure: &l.Report.Failures[i], asBefore: l.AsBefore != nil && l.AsBefore[i]})
	}
	for i := range l.Report.Warnings {
		l.noteFailure(&failure{Failure: &l.Report.Warnings[i], warning: true})
	}
	runs := l.Report.Routine
	for i := 0; i < len(l.lines) && !l.Selected; i++ {
		ln := &l.lines[i]
		for len(runs) > 0 && runs[0].Last < ln.Number {
			runs = runs[1:]
		}
		if len(runs) > 0 && runs[0].First <= ln.Number {
			ln.reason, ln.routine = isRoutine, runs[0].Kind
		}
	}
	l.noteStackTitles()
	for _, f := range l.failures {
		f.head = l.headOf(f)
	}
	l.notePrints()
	for _, total := range l.Report.Totals {
		if i, to := l.between(total.Line, total.Line); i < to && l.lines[i].reason == isPrint {
			l.lines[i].reason = isTotal
		}
	}
}

// noteStackTitles counts a line such as "goroutine 7 [select]:" among the frames that it stands above.
func (l *log) noteStackTitles() {
	below := isPrint
	for i := len(l.lines) - 1; i >= 0; i-- {
		ln := &l.lines[i]
		if ln.reason == isSource && below == isPlace && !ln.Indented && bytes.HasSuffix(ln.Message, []byte(":")) {
			ln.reason = isPlace
		}
		if ln.reason != isRoutine {
			below = ln.reason
		}
	}
}

func (l *log) noteFailure(f *failure) {
	l.failures = append(l.failures, f)
	titled := slices.ContainsFunc(f.Parts, func(p report.Part) bool { return p.Role == report.Title })
	for _, part := range f.Parts {
		for i, to := l.between(part.First, part.Last); i < to; i++ {
			ln := &l.lines[i]
			f.lines = append(f.lines, i)
			switch {
			case ln.failure != nil && (f.warning || f.asBefore || !ln.failure.asBefore): // the name of a file heads several
			case part.Role == report.Listing && (titled || f.warning):
				ln.failure, ln.reason = f, isRepeat
			case f.warning:
				ln.failure, ln.reason = f, isWarning
			default:
				ln.failure, ln.reason = f, byRole[part.Role]
			}
		}
	}
}

// One in strayShare lines of a text may be taken for a tool's.
const strayShare = 4

// noteAskedFor marks what stands before the first line of a tool and after the last, and makes room for it.
func (l *log) noteAskedFor() {
	isTools := func(ln *line) bool {
		return ln.failure != nil || ln.reason == isRoutine && ln.routine != report.Repeat ||
			ln.reason == isTotal && slices.ContainsFunc(l.Report.Totals, func(t report.Total) bool { return t.Line == ln.Number })
	}
	from, to := 0, len(l.lines)
	for from < to && !isTools(&l.lines[from]) {
		from++
	}
	for to > from && !isTools(&l.lines[to-1]) {
		to--
	}
	// Below the last total, a few lines of the text may read like progress.
	if n := len(l.Report.Totals); n > 0 {
		_, end := l.between(l.Report.Totals[n-1].Line, l.Report.Totals[n-1].Line)
		tools, fails := 0, false
		for i := end; i < to; i++ {
			if ln := &l.lines[i]; isTools(ln) {
				tools, fails = tools+1, fails || ln.failure != nil
			}
		}
		if !fails && end < to && tools*strayShare <= len(l.lines)-end {
			to = end
		}
	}
	for i := range l.lines {
		if ln := &l.lines[i]; i < from || i >= to {
			ln.reason, l.Aim = isAskedFor, l.Aim+ln.Chars+1
		}
	}
}

// noteScripts doubts what only reads like a tool's routine, above the runner's banner and below the last total.
func (l *log) noteScripts() {
	first, last := int64(0), l.Log.All.Last
	if l.StartsInScript {
		first = l.Report.Began
	}
	if n := len(l.Report.Totals); n > 0 && l.EndsInScript {
		last = l.Report.Totals[n-1].Line
	}
	for i := range l.lines {
		ln := &l.lines[i]
		if (ln.Number < first || ln.Number > last) && ln.reason == isRoutine && slices.Contains([]report.Routine{report.Progress, report.Download, report.Passed}, ln.routine) {
			ln.reason = isLikeRoutine
		}
	}
}

// shortestRepeat is how many frames or lines of source in a row make a repeat.
const shortestRepeat = 3

// noteRepeats finds the frames and the source that the log has shown before, in the same order.
func (l *log) noteRepeats() {
	type pair struct{ above, own uint32 }
	seen, places := map[pair]bool{}, map[int]bool{}
	for _, f := range l.failures {
		for _, i := range l.placeOf(f) {
			places[i] = true
		}
	}
	var run []int
	var above uint32
	for i := range l.lines {
		ln := &l.lines[i]
		if ln.isRoutine() {
			continue
		}
		own, quotes := ln.Exact, ln.reason == isPlace || ln.reason == isSource
		if ln.Part == cause.Frame { // without addresses, and the number of its thread
			own = ln.Shape ^ ln.Place
		}
		if !quotes || !seen[pair{above, own}] {
			run = run[:0]
		}
		if quotes && seen[pair{own: own}] {
			run = append(run, i)
		}
		for _, j := range last(shortestRepeat, run) {
			if len(run) >= shortestRepeat && !places[j] {
				l.lines[j].reason = isRepeat
			}
		}
		seen[pair{above, own}], seen[pair{own: own}], above = quotes, quotes, own
	}
}

// noteEnd keeps the last line of a run that had not ended, and of one that is all routine.
func (l *log) noteEnd() {
	for i, ln := range slices.Backward(l.lines) {
		if ln.reason == isEmpty {
			continue
		}
		if ln.isRoutine() && ln.failure == nil && (l.Stopped || l.Source.Growing || len(l.wanted()) == 0) {
			l.lines[i].reason = isEnd
		}
		return
	}
}

// fewNew is how many distinct lines that the baseline lacks are shown whatever their words.
const fewNew = 24

// noteNew marks the lines that only the baseline tells apart, if they are few.
func (l *log) noteNew() {
	var firsts []int
	shapes := map[uint32]bool{}
	for i := range l.lines {
		if ln := &l.lines[i]; ln.New && !shapes[ln.Shape] && slices.Contains([]reason{isPrint, isWarning, isLikeRoutine}, ln.reason) {
			shapes[ln.Shape], firsts = true, append(firsts, i)
		}
	}
	for i := 0; i < len(firsts) && len(firsts) <= fewNew; i++ {
		l.lines[firsts[i]].reason = isNew
	}
}
