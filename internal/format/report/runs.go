package report

import (
	"cmp"
	"math/bits"
	"slices"
)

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

// unmarkAbove takes back that a line is routine, since it names the test whose print follows.
func (s *stream) unmarkAbove(heading int64) {
	runs := s.report.Routine
	n := len(runs) - 1
	if s.above.number != heading || n < 0 || runs[n].First > heading || runs[n].Last < heading {
		return
	}
	if runs[n].Last = heading - 1; runs[n].First == heading {
		s.report.Routine = runs[:n]
	}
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

// withoutTitles takes out of the runs the lines that named a test before it was known to fail.
func withoutTitles(runs []Run, failures []Failure) []Run {
	var titles []Part
	for _, f := range failures {
		for _, part := range f.Parts {
			if part.Role == Title {
				titles = append(titles, part)
			}
		}
	}
	slices.SortFunc(titles, func(a, b Part) int { return cmp.Compare(a.First, b.First) })
	var out []Run
	for _, run := range runs {
		for ; len(titles) > 0 && titles[0].First <= run.Last; titles = titles[1:] {
			if title := titles[0]; title.Last >= run.First {
				if title.First > run.First {
					out = append(out, Run{run.First, title.First - 1, run.Kind})
				}
				run.First = title.Last + 1
			}
		}
		if run.First <= run.Last {
			out = append(out, run)
		}
	}
	return out
}
