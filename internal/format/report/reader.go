package report

import (
	"cmp"
	"slices"
	"strings"

	"taskd/internal/format/text"
)

// The bounds of a Reader's memory.
const (
	mostRuns     = 1 << 17
	mostFailures = 10000
	mostWarnings = 2000
	mostDetailed = 2000    // failures
	freeParts    = 16      // of each failure
	mostParts    = 1 << 17 // beyond those
	mostTests    = 50000
	mostTotals   = 5000
	mostStreams  = 128
	longestLine  = 8 << 10 // in bytes; a longer one is read in part, and is never routine
	longestText  = 500     // of a name, a message or a detail
	longestNames = 8 << 20 // of all tests that did not fail

	// parsedRepeats is how many equal lines in a row the families get to see.
	parsedRepeats = 64
	// fewRepeats is how often a line may come again and not be routine: a view gives no count for so few.
	fewRepeats = 2
)

// A Reader turns lines into a Report.
type Reader struct {
	report                 Report
	failures, warnings     []*Failure
	parts, nameBytes, keys int

	plain    *stream // of lines without a task's tag
	streams  map[string]*stream
	block    strings.Builder
	line     line
	previous string
	repeats  int

	// The families that may know a line, as bits.
	byFirst, byLast  [256]uint64
	byPath, byIndent uint64

	phrases *[256][]phrase

	recognised uint64 // families, as bits
	stopped    bool   // a test run did not reach its end
	counted    int    // failed tests, by the totals
}

// NewReader starts before the first line.
func NewReader() *Reader {
	r := &Reader{streams: map[string]*stream{}, phrases: phrasesByFirst()}
	r.plain = &stream{Reader: r}
	for i, f := range families {
		for _, b := range []byte(f.first) {
			r.byFirst[b] |= 1 << i
		}
		for _, b := range []byte(f.last) {
			r.byLast[b] |= 1 << i
		}
		if f.path {
			r.byPath |= 1 << i
		}
		if f.indented {
			r.byIndent |= 1 << i
		}
	}
	return r
}

// Line reads a line as a terminal showed it. Numbers must ascend.
func (r *Reader) Line(number int64, shown []byte) {
	before := r.line.number
	whole := r.copyOf(shown[:min(len(shown), longestLine)])
	whole = whole[servicePrefix(whole):]
	if whole == r.previous && len(shown) <= longestLine {
		r.repeats++
	} else {
		r.previous, r.repeats = whole, 0
	}
	if r.repeats > parsedRepeats {
		r.line.number = number
		r.mark(before+1, number, Repeat)
		return
	}
	s, rest := r.streamOf(whole)
	l := &r.line
	l.set(number, rest)
	l.cut = len(shown) > longestLine
	s.read(l)
	switch last := len(r.report.Routine) - 1; {
	case l.routine:
	case l.text == "":
		if last >= 0 && r.report.Routine[last].Last == number-1 {
			r.report.Routine[last].Last = number
		}
	case l.role == Message || l.role == Title:
	case r.repeats == fewRepeats+1:
		r.mark(number-fewRepeats, number, Repeat)
	case r.repeats > fewRepeats:
		r.mark(number, number, Repeat)
	}
}

// copyOf makes a string of a line. Lines share blocks, which saves an allocation for each.
func (r *Reader) copyOf(line []byte) string {
	if r.block.Len()+len(line) > r.block.Cap() {
		r.block.Reset()
		r.block.Grow(longestLine)
	}
	r.block.Write(line)
	return r.block.String()[r.block.Len()-len(line):]
}

// streamOf takes the tag of a task off a line, and returns that task's stream.
func (r *Reader) streamOf(whole string) (*stream, string) {
	tag, rest := r.taskTag(whole)
	if tag != "" {
		return r.streamNamed(tag), rest
	}
	if task, found := strings.CutPrefix(whole, "> nx run "); found { // its lines may come with the name of its project
		r.streamNamed(task[:strings.IndexByte(task, ':')+1])
	}
	return r.plain, whole
}

func (r *Reader) streamNamed(tag string) *stream {
	s := r.streams[tag]
	if s == nil {
		if len(r.streams) == mostStreams {
			return r.plain
		}
		s = &stream{Reader: r}
		r.streams[kept(tag)] = s
	}
	return s
}

// Finish returns the report. The Reader is of no use afterwards.
func (r *Reader) Finish() *Report {
	r.plain.finish()
	for _, s := range r.streams {
		s.finish()
	}
	out := r.report
	out.Failures, out.Warnings = ordered(r.failures), ordered(r.warnings)
	out.Routine = withoutTitles(joined(out.Routine), out.Failures)
	failed, failedSuites := out.Unlisted, map[string]bool{}
	for _, f := range out.Failures {
		if failedSuites[f.Suite] = true; f.Kind == FailedTest {
			failed++
		}
	}
	out.PassedSuites = slices.DeleteFunc(out.PassedSuites, func(suite string) bool { return failedSuites[suite] })
	out.Ended = out.Tested && !r.stopped
	out.Counted = out.Counted && !out.Skimmed && failed == r.counted && out.Unlisted == 0
	out.StartMissing = out.StartMissing || out.Skimmed || failed < r.counted
	return &out
}

func ordered(failures []*Failure) []Failure {
	out := make([]Failure, 0, len(failures))
	for _, f := range failures {
		if f.Kind == Crash && isScript(f.Suite) { // it could not be loaded
			f.at(f.Suite, 0)
		}
		if f.Kind != withdrawn {
			slices.SortStableFunc(f.Parts, func(a, b Part) int { return cmp.Compare(a.First, b.First) })
			out = append(out, *f)
		}
	}
	slices.SortStableFunc(out, func(a, b Failure) int { return cmp.Compare(a.First, b.First) })
	return out
}

// kept copies a piece of a line, so that the rest of the line can be freed.
func kept(s string) string {
	if len(s) > longestText {
		s = text.FirstChars(s, longestText)
	}
	return strings.Clone(text.Valid(s))
}
