package cause

import (
	"bytes"
	"math/bits"

	"taskd/internal/format/cause/trees"
)

// A feature is one number that the trees are told of a line.
type feature struct {
	name      string // as --explain says it
	direction int8   // 1 if more of it can only raise the score, -1 if only lower it
}

// A rowWriter fills a row feature by feature. Given a list, it also notes their
// names, so that each feature is written down in one place.
type rowWriter struct {
	row  *trees.Row
	next int
	list *[]feature
}

const raises, either, lowers = 1, 0, -1

func (w *rowWriter) level(name string, direction int8, level uint8) {
	w.row[w.next] = level
	w.next++
	if w.list != nil {
		*w.list = append(*w.list, feature{name, direction})
	}
}

func (w *rowWriter) flag(name string, direction int8, set bool) {
	var level uint8
	if set {
		level = 1
	}
	w.level(name, direction, level)
}

// count keeps only the order of magnitude, so that a tree cannot tell one project's logs by it.
func (w *rowWriter) count(name string, direction int8, n int) {
	w.level(name, direction, uint8(bits.Len(uint(min(n, 1<<10)))))
}

// rough is count for what is the same all over a log, and so tells a project even more easily.
func (w *rowWriter) rough(name string, direction int8, n int) {
	w.level(name, direction, uint8(bits.Len(uint(min(n, 1<<6)))+1)/2)
}

// describe writes the features that need no score.
func (l *Log) describe(w *rowWriter, s *setting, i int) {
	describeLine(w, s.entry)
	l.describePosition(w, s)
	l.describeReport(w, s, i)
}

func describeLine(w *rowWriter, e *entry) {
	w.level("words of failure", raises, uint8(e.grade))
	w.flag("error", raises, e.isError())
	w.flag("detail", raises, e.role == roleDetail)
	w.flag("stack frame", either, e.role == roleFrame)
	w.flag("warning", either, e.role == roleWarning)
	w.flag("counts failures", either, e.role == roleSummary)
	w.flag("routine", lowers, e.role == roleRoutine || e.role == roleStep || e.role == roleAdvice)
	w.flag("names a test", either, e.has(namesTest))
	w.flag("heads a list", either, e.has(opensFailures|opensTraceback))
	w.flag("has a place", raises, e.place != 0)
	w.flag("library code", lowers, e.has(inLibrary))
	w.flag("red", raises, e.has(red))
	w.flag("quotes source", either, e.has(quotesCode|underlines))
	w.flag("diff", raises, e.has(signed))
	w.flag("remark", lowers, e.has(remarks|suggests))
	w.flag("tagged as an error", raises, e.has(tagged|marksEach))
	w.flag("totals", either, e.has(totals))
	w.flag("harmless setting", lowers, e.has(muted|logged) && !e.has(blamed))
	w.count("length", either, len(e.message)/8)
	w.rough("words", either, bytes.Count(e.message, []byte(" ")))
	w.flag("indented", either, e.indent > 0)
}

func (l *Log) describePosition(w *rowWriter, s *setting) {
	w.flag("CI log", either, l.OfService)
	w.flag("timestamped log", either, l.isStamped())
	w.flag("own timestamp", lowers, l.hasOwnStamp(s.entry))
	w.level("step that failed", raises, uint8(s.step.state))
	w.count("far from the end", either, s.untilEnd)
	w.rough("far from the start", either, s.sinceStart)
	w.count("far from an exit status", lowers, s.untilEcho)
	w.count("far below an error", lowers, s.sinceError)
	w.count("far above an error", lowers, s.untilError)
	w.count("empty lines below an error", lowers, s.blanksSince)
	w.level("error above", raises, uint8(s.errorGrade))
	w.level("indented below an error", raises, compare(s.indent, s.errorIndent))
	w.level("surer error in the step", lowers, uint8(max(int(s.step.grade)-int(s.grade), 0)))
	w.level("surest error of the step", either, uint8(s.step.grade)/3)
	w.rough("errors in the step", lowers, s.step.errors)
	w.count("errors before", either, s.errorsBefore)
	w.count("errors after", lowers, s.step.errors-s.errorsBefore)
	w.count("common line", lowers, int(l.shapes.count(s.shape))-1)
	w.count("common first word", lowers, int(l.openings.count(s.opening))/2)
	w.count("like earlier lines", lowers, s.sameShape)
	w.count("same phrase before", lowers, s.sameCue)
	w.flag("copy of a line", either, s.copiesBefore > 0)
	w.flag("last summary", raises, s.lastSummary)
	w.count("long paragraph", either, s.paragraph.lines)
	w.level("error in the paragraph", raises, uint8(s.paragraph.grade))
	w.level("failure in the line above", raises, uint8(s.above.grade))
	w.level("failure in the line below", raises, uint8(s.below.grade))
	w.flag("routine below", lowers, s.below.role == roleRoutine)
	w.flag("frame below", raises, s.below.role == roleFrame)
	w.flag("underlined", raises, s.below.has(underlines))
	w.flag("below a title", raises, s.above.has(namesTest|opensList))
	w.level("heads indented lines", either, compare(s.below.indent, s.indent))
}

func (l *Log) describeReport(w *rowWriter, s *setting, i int) {
	r := s.report
	if r == nil {
		r = &report{head: i, verdict: -1, message: -1, firstPlace: -1, lastPlace: -1, ordinal: far}
	}
	w.flag("in a test's report", either, r.test)
	w.level("title of its report", raises, uint8(l.entries[max(r.verdict, r.head)].grade))
	w.flag("opens a report", raises, r.verdict == i)
	w.flag("report has a message", raises, r.message >= 0)
	w.flag("report has a place", raises, r.firstPlace >= 0)
	w.count("deep in a report", lowers, s.inReport)
	w.count("said before in the report", lowers, s.saidBefore)
	w.flag("the message", raises, s.has(isMessage))
	w.flag("a value", raises, s.has(isValue))
	w.flag("only lists a test", lowers, r.listed)
	w.flag("above the message", either, i < r.message)
	w.flag("innermost own frame", raises, s.has(isNearest))
	w.flag("first own place", raises, r.firstPlace == i)
	w.flag("last own place", raises, r.lastPlace == i)
	w.flag("like an earlier report", lowers, r.first != 0)
	w.count("reports before", lowers, r.ordinal)
	w.rough("full reports in the step", lowers, s.step.fullReports)
}

func compare(a, b uint8) uint8 {
	switch {
	case a < b:
		return 0
	case a == b:
		return 1
	}
	return 2
}

// isStamped reports whether a timestamp stands before nearly every line.
func (l *Log) isStamped() bool { return l.stamped*10 > l.Lines*8 }

// hasOwnStamp tells a program's log from the lines that a CI service stamps.
func (l *Log) hasOwnStamp(e *entry) bool { return e.stamps > 1 || e.stamps == 1 && !l.isStamped() }
