package cause

import (
	"bytes"
	"slices"
)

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
	return l.ReportsFailure() && (l.OfService || slices.ContainsFunc(l.reports, l.isDiagnostic) || slices.ContainsFunc(l.entries[max(len(l.entries)-within, 0):], func(e entry) bool {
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
