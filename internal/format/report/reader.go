package report

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"taskd/internal/format/text"
)

// The bounds of a Reader's memory.
const (
	mostRuns     = 1 << 17
	mostFailures = 10000
	mostWarnings = 2000
	mostDetailed = 2000 // failures
	mostParts    = 1 << 18
	mostTests    = 50000
	mostTotals   = 5000
	mostStreams  = 128
	longestLine  = 8 << 10 // in bytes; a longer one is read in part, and is never routine
	longestText  = 500     // of a name, a message or a detail
	longestNames = 8 << 20 // of all tests that did not fail

	// parsedRepeats is how many equal lines in a row the families get to see.
	parsedRepeats = 64
)

// A Reader turns lines into a Report.
type Reader struct {
	report                 Report
	failures, warnings     []*Failure
	parts, nameBytes, keys int

	plain    *stream // of lines without a task's tag
	streams  map[string]*stream
	line     line
	previous string
	repeats  int

	// The families that may know a line, as bits.
	byFirst, byLast  [256]uint64
	byPath, byIndent uint64

	phrases *[256][]phrase

	stopped bool // a test run did not reach its end
	counted int  // failed tests, by the totals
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
	whole := string(shown[:min(len(shown), longestLine)])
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
	case r.repeats > 0 && l.role != Message && l.role != Title:
		r.mark(number, number, Repeat)
	}
}

// streamOf takes the tag of a task off a line, and returns that task's stream.
func (r *Reader) streamOf(whole string) (*stream, string) {
	tag, rest := taskTag(whole)
	if tag == "" {
		return r.plain, whole
	}
	s := r.streams[tag]
	if s == nil {
		if len(r.streams) == mostStreams {
			return r.plain, rest
		}
		s = &stream{Reader: r}
		r.streams[tag] = s
	}
	return s, rest
}

// mark notes routine lines, which may lie above those that were noted last.
func (r *Reader) mark(first, last int64, kind Routine) {
	runs := r.report.Routine
	if n := len(runs) - 1; n >= 0 && runs[n].Kind == kind && runs[n].Last+1 == first {
		runs[n].Last = last
		return
	}
	if len(runs) == mostRuns {
		runs = longerHalf(runs)
	}
	r.report.Routine = append(runs, Run{first, last, kind})
}

// longerHalf forgets the short runs, and of equally short ones the earliest.
func longerHalf(runs []Run) []Run {
	size := func(run Run) int { return bits.Len64(uint64(run.Last - run.First)) }
	var counts [65]int
	for _, run := range runs {
		counts[size(run)]++
	}
	left := len(runs) / 2
	for i, n := range counts {
		counts[i] = min(n, left)
		left -= counts[i]
	}
	return slices.DeleteFunc(runs, func(run Run) bool {
		counts[size(run)]--
		return counts[size(run)] >= 0
	})
}

// Finish returns the report. The Reader is of no use afterwards.
func (r *Reader) Finish() *Report {
	r.plain.finish()
	for _, s := range r.streams {
		s.finish()
	}
	out := r.report
	out.Routine = joined(out.Routine)
	out.Failures, out.Warnings = ordered(r.failures), ordered(r.warnings)
	failed := out.Unlisted
	for _, f := range out.Failures {
		if f.Kind == FailedTest {
			failed++
		}
	}
	out.Ended = out.Tested && !r.stopped
	out.Counted = out.Counted && failed == r.counted && out.Unlisted == 0
	out.StartMissing = out.StartMissing || failed < r.counted
	return &out
}

// joined sorts runs, and joins those of one kind that touch.
func joined(runs []Run) []Run {
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.First, b.First) })
	out := runs[:0]
	for _, run := range runs {
		if n := len(out) - 1; n >= 0 {
			run.First = max(run.First, out[n].Last+1)
			if run.Kind == out[n].Kind && run.First == out[n].Last+1 {
				out[n].Last = max(out[n].Last, run.Last)
				continue
			}
		}
		if run.First <= run.Last {
			out = append(out, run)
		}
	}
	return out
}

func ordered(failures []*Failure) []Failure {
	out := make([]Failure, 0, len(failures))
	for _, f := range failures {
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
