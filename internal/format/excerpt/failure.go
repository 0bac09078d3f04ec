package excerpt

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

// A failure is one of the report's failures or warnings, with its lines.
type failure struct {
	*report.Failure
	warning, asBefore bool
	lines             []int      // those of its parts that were judged
	head              int        // the one of these that stands for it, or -1
	print             string     // stands for its prints in a list
	alike             []*failure // later ones that are listed beside it
	beside            *failure   // the first, if it is one of those
}

// code returns the name of a diagnostic.
func (f *failure) code() string {
	if f.Kind == report.FailedTest {
		return ""
	}
	return f.Name
}

func (f *failure) place() string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprint(f.File, ":", f.Line)
}

// isNamedBy reports whether a line holds the failure's file, and its line after that.
func (f *failure) isNamedBy(message []byte) bool {
	_, rest, found := strings.Cut(string(message), path.Base(f.File))
	return found && slices.Contains(strings.FieldsFunc(rest, func(r rune) bool { return !unicode.IsDigit(r) }), strconv.Itoa(f.Line))
}

// linesOf returns the lines of a failure that have one of the reasons.
func (l *log) linesOf(f *failure, reasons ...reason) (lines []int) {
	for _, i := range f.lines {
		if slices.Contains(reasons, l.lines[i].reason) {
			lines = append(lines, i)
		}
	}
	return lines
}

// notePrints gives each failure the last of its prints that the fewest others have too.
func (l *log) notePrints() {
	prints, copies := make([][]int, len(l.failures)), map[uint32]int{}
	for n, f := range l.failures {
		own := map[uint32]bool{}
		for _, i := range l.inRole(f, report.Output) {
			ln := &l.lines[i]
			if len(ln.Message) == 0 || text.StartsAny(ln.Message, "--- ", "-----", "=== ") { // a runner's heading
				continue
			}
			if prints[n] = append(prints[n], i); !own[ln.Exact] {
				own[ln.Exact] = true
				copies[ln.Exact]++
			}
		}
	}
	for n, f := range l.failures {
		if len(prints[n]) > 0 {
			rarest := slices.MinFunc(backward(prints[n]), func(a, b int) int { return copies[l.lines[a].Exact] - copies[l.lines[b].Exact] })
			f.print = text.Valid(string(l.lines[rarest].Message))
		}
	}
}

// headOf returns the title of a test, or else the first line of the message, or -1.
func (l *log) headOf(f *failure) int {
	order := []report.Role{report.Message, report.Title, report.Listing}
	if f.Kind == report.FailedTest {
		order = []report.Role{report.Title, report.Listing, report.Message}
	}
	for _, role := range order {
		if lines := l.inRole(f, role); len(lines) > 0 {
			return lines[0]
		}
	}
	return -1
}

// inRole returns the lines of a failure's parts with a role.
func (l *log) inRole(f *failure, role report.Role) (lines []int) {
	for _, part := range f.Parts {
		if part.Role != role {
			continue
		}
		for i, to := l.between(part.First, part.Last); i < to; i++ {
			if !l.lines[i].isRoutine() {
				lines = append(lines, i)
			}
		}
	}
	return lines
}

// placeOf returns the line that names the file and line of a failure, if there is one.
func (l *log) placeOf(f *failure) []int {
	for _, i := range slices.Concat(l.linesOf(f, isPlace), l.linesOf(f, isTitle, isMessage, isSource, isOutput, isWarning)) {
		if f.isNamedBy(l.lines[i].Message) {
			return []int{i}
		}
	}
	return nil
}

// failingSource returns the line of source that the report quotes nearest to the failure's place, if it quotes any.
func (l *log) failingSource(f *failure) []int {
	place := l.placeOf(f)
	if len(place) == 0 {
		return nil
	}
	quoted := slices.DeleteFunc(l.linesOf(f, isPlace), func(i int) bool {
		return i == place[0] || l.lines[i].Place != 0 || !slices.ContainsFunc(l.lines[i].Message, text.IsLetter)
	})
	at, below := slices.BinarySearch(quoted, place[0]+1)
	if below || at == 0 {
		return first(1, quoted[at:])
	}
	return quoted[at-1 : at]
}

// underlined returns the source that the labels of a diagnostic point at, such as "|  ^^^ not found".
func (l *log) underlined(f *failure) (lines []int) {
	for _, label := range l.linesOf(f, isMessage) {
		if !text.StartsAny(l.lines[label].Message, "|") {
			continue
		}
		for i := label - 1; i >= 0 && l.lines[i].failure == f && l.lines[i].reason == isPlace; i-- {
			lines = append(lines, i)
		}
	}
	return lines
}

// failsUnnamed reports whether the run failed and no family of tools names a failure, so that warnings may be the cause.
func (l *log) failsUnnamed() bool { return l.Failed && len(l.Report.Failures) == 0 }
