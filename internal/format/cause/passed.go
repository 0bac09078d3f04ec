package cause

import (
	"bytes"
	"slices"
)

// The lines that are shown of a run that passed.
const (
	shownTotals   = 16
	shownMeasures = 200
	shownWarnings = 20
	shownEnding   = 100
	// shownNames is how many warnings are shown of those that differ only in the names that they quote.
	shownNames = 3
	// tableRows bounds the rows between the head and the foot of a table of figures.
	tableRows = 40
)

// Failed reports whether there is a cause to look for.
func (l *Log) Failed(r Request) bool { return r.Failed || r.Stopped || l.ReportsFailure() }

// ReportsFailure reports whether the output itself says that the run failed,
// for a caller that has no exit code or got it from the end of a pipe.
func (l *Log) ReportsFailure() bool {
	var errors, passed bool
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.has(muted):
		case bytes.Contains(e.message, []byte("(0 errors, ")): // a linter's count of warnings
			passed = true
		case e.role == roleExit, e.role == roleEcho && e.has(fromTool), e.has(hangs):
			return true
		case e.role == roleSummary && (e.has(totals) || len(l.entries)-i <= 30):
			errors, passed = true, false
		case e.role == roleCause && e.has(namesTest) && e.has(fromTool) && !e.has(opensAside):
			return true
		case e.role == roleCause && (e.has(fromTool) || e.grade >= gradeCrash):
			errors, passed = true, false
		case e.has(totals):
			passed = !errors || !l.summarisedNear(i)
		}
	}
	return errors && !passed
}

// EndsInFailure is ReportsFailure for output that may be any text, and may only quote one.
func (l *Log) EndsInFailure() bool {
	const within = 12 // lines
	return l.ReportsFailure() && (l.ofService || slices.ContainsFunc(l.reports, l.isDiagnostic) || slices.ContainsFunc(l.entries[max(len(l.entries)-within, 0):], func(e entry) bool {
		return e.role == roleSummary || e.role == roleEcho || e.role == roleFrame || e.isError() && e.grade >= gradeError
	}))
}

// isDiagnostic recognises a compiler's error that is not indented, as an example would be.
func (l *Log) isDiagnostic(r report) bool {
	head := &l.entries[r.head]
	return head.grade == gradeSure && head.has(located) && head.indent == 0
}

// summarisedNear reports whether one of the lines just above entry i counts failures.
func (l *Log) summarisedNear(i int) bool {
	for j := max(i-8, 0); j < i; j++ {
		if l.entries[j].role == roleSummary {
			return true
		}
	}
	return false
}

// IsRoutine reports whether the output is that of a build, a test run or an
// install, whose lines nobody asked for: it ends with a test runner's totals,
// or a third of it is progress and warnings. After a command that builds, one such line is enough.
func (l *Log) IsRoutine(built bool) bool {
	var routine int64
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.has(countsTests) && len(l.entries)-i <= 30 && !e.has(quotesCode):
			return true
		case e.role == roleRoutine || e.role == roleStep || e.role == roleWarning || e.has(cleared|inWarning|inDoneStage|totals):
			routine++
		}
	}
	return built && routine+l.ToolLines > 0 || routine*3 >= l.Lines || l.ToolLines*10 >= l.Lines
}

// passedChances picks the totals, the figures and the distinct warnings of a run, and how it ends.
func (l *Log) passedChances() []float32 {
	chances := make([]float32, len(l.entries))
	totalsLeft, measuresLeft, tested := shownTotals, shownMeasures, false
	for i := len(l.entries) - 1; i >= 0; i-- {
		switch e := &l.entries[i]; {
		case e.has(measures) && measuresLeft > 0:
			chances[i] = 1
			measuresLeft--
			if heading := l.headingOf(i); heading >= 0 && heading == i-1 { // a name too long to share the line
				chances[heading] = 1
			}
		case (e.has(totals) || e.role == roleSummary) && !e.has(muted|endsSuite) && totalsLeft > 0:
			chances[i], tested = 1, tested || e.has(countsTests)
			totalsLeft--
		}
	}
	l.addEnding(chances, tested)
	l.addTables(chances)
	l.addWarnings(chances)
	return chances
}

// addEnding adds what follows the last routine line, which may be the output of
// the program that was built. After tests it is only their names, and the last line will do.
func (l *Log) addEnding(chances []float32, tested bool) {
	l.addLast(chances, 1)
	for i := len(l.entries) - 1; !tested && i >= max(len(l.entries)-shownEnding, 0); i-- {
		if e := &l.entries[i]; e.role >= roleRoutine || e.role == roleWarning || e.has(muted|totals) {
			return
		}
		chances[i] = 1
	}
}

// addTables adds the rows below the head of a table of figures.
func (l *Log) addTables(chances []float32) {
	rows := 0
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.has(opensTable):
			rows = tableRows
		case e.role == roleBlank || !l.joined(i):
			rows = 0
		case rows > 0 && !e.has(rule):
			chances[i] = 1
			rows--
		}
	}
}

// addWarnings adds the first of the warnings that say the same, with its place, and counts the others.
func (l *Log) addWarnings(chances []float32) {
	firsts, kinds := map[uint32]int{}, map[uint32][]int{}
	l.reports = l.reports[:0]
	for i := range l.entries {
		e := &l.entries[i]
		e.report = 0
		if e.role != roleWarning || e.has(cleared|inWarning) || chances[i] == 1 {
			continue
		}
		gist, kind := hashMasked(withoutPlace(e)), hashMasked(withoutQuoted(withoutPlace(e)))
		first, seen := firsts[gist]
		if !seen && len(kinds[kind]) == shownNames {
			first, seen = kinds[kind][0], true
		}
		if seen {
			l.reports[first].alike++
			continue
		}
		if len(firsts) == shownWarnings {
			continue
		}
		firsts[gist], kinds[kind] = len(l.reports), append(kinds[kind], len(l.reports))
		l.reports = append(l.reports, report{verdict: i})
		chances[i] = 1
		if l.joined(i+1) && l.entries[i+1].has(closes) {
			chances[i+1] = 1
		}
		if heading := l.headingOf(i); heading >= 0 && e.place == 0 {
			chances[heading] = 1
		}
	}
}

// headingOf finds the line that an indented one stands under, such as the name of its file, or returns -1.
func (l *Log) headingOf(i int) int {
	for j := i; l.joined(j) && i-j < tableRows && l.entries[j-1].role != roleBlank; j-- {
		if l.entries[j-1].indent < l.entries[i].indent {
			return j - 1
		}
	}
	return -1
}

// withoutQuoted leaves out the names that a message quotes.
func withoutQuoted(message []byte) (rest []byte) {
	quoting := false
	for _, r := range string(message) {
		switch r {
		case '\'', '"', '`', '‘', '’', '»', '«':
			quoting = !quoting
		default:
			if !quoting {
				rest = append(rest, string(r)...)
			}
		}
	}
	return rest
}
