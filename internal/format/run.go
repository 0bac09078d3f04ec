package format

import (
	"math"
	"slices"

	"taskd/internal/format/cause"
	"taskd/internal/format/command"
	"taskd/internal/format/report"
)

// A run is what has been read of the latest attempt or round.
type run struct {
	start  int64  // where that begins, or the cursor
	part   string // "attempt" or "round", if there is an earlier one after the cursor
	report *report.Report
	log    *cause.Log // nil until it is judged, which short output need not be
}

func readRun(src Source, opt Options, line command.Line) (r run, err error) {
	r.start, r.report = opt.Cursor, &report.Report{}
	if r.start >= src.Size {
		return r, nil
	}
	r.moveTo(opt.AttemptStart, "attempt", src)
	running := src.Growing || opt.Stopped
	mayHaveRounds := running || src.Size-r.start > briefOutput
	for {
		if r.report, err = report.Read(src, r.start); err != nil {
			return r, err
		}
		if r.leaveOutText(line); !mayHaveRounds {
			return r, nil
		}
		if err = r.judge(src); err != nil || !r.moveTo(r.log.LatestRound(running), "round", src) {
			return r, err
		}
	}
}

// leaveOutText undoes what the families have made of text that the command shows around a test runner.
// Some runners report their failures below their totals.
func (r *run) leaveOutText(line command.Line) {
	before, after := line.Sides()
	first, last, totals := int64(0), int64(math.MaxInt64), r.report.Totals
	if before.Prints && before.Direct && line.Runs()[0].Words[0] == "pytest" {
		first = r.report.Began
	}
	if after.Prints && after.Direct && len(totals) > 0 && !slices.ContainsFunc(totals, func(t report.Total) bool { return t.Failed > 0 }) && r.report.Tested {
		last = totals[len(totals)-1].Line
	}
	r.report.Keep(first, last)
}

// moveTo leaves out what came before an offset. It reports whether there was any, and more follows.
func (r *run) moveTo(offset int64, part string, src Source) bool {
	if offset <= r.start || offset >= src.Size {
		return false
	}
	r.start, r.part, r.log = offset, part, nil
	return true
}

// judge reads the lines for their ranks, unless that is done.
func (r *run) judge(src Source) (err error) {
	if r.log == nil {
		r.log, err = cause.Read(src, r.start, cause.Wanted{Lines: wantedLines(r.report)})
	}
	return err
}

// What is judged of a long log whatever its words.
const wantedFailures, wantedBreaks = 40, 60

// wantedLines returns a line in each part of the first failures, and in the first and last breaks between routine lines.
func wantedLines(r *report.Report) (lines []int64) {
	for i := 1; i < len(r.Routine); i++ {
		if after := r.Routine[i-1].Last + 1; after < r.Routine[i].First {
			lines = append(lines, after)
		}
	}
	if len(lines) > 2*wantedBreaks {
		lines = slices.Delete(lines, wantedBreaks, len(lines)-wantedBreaks)
	}
	for _, f := range r.Failures[:min(len(r.Failures), wantedFailures)] {
		for _, part := range f.Parts {
			lines = append(lines, part.First, part.Last)
		}
	}
	slices.Sort(lines)
	return lines
}
