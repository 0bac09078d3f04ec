package format

import (
	"taskd/internal/format/cause"
	"taskd/internal/format/report"
)

// A run is what has been read of the latest attempt or round.
type run struct {
	start  int64  // where that begins, or the cursor
	part   string // "attempt" or "round", if there is an earlier one after the cursor
	report *report.Report
	log    *cause.Log // nil for short output
}

func readRun(src Source, opt Options) (r run, err error) {
	r.start, r.report = opt.Cursor, &report.Report{}
	if r.start >= src.Size {
		return r, nil
	}
	r.moveTo(opt.AttemptStart, "attempt", src)
	for {
		if r.report, err = report.Read(src, r.start); err != nil {
			return r, err
		}
		if r.log == nil && src.Size-r.start <= briefOutput && !src.Growing && !opt.Stopped {
			return r, nil
		}
		if r.log, err = cause.Read(src, r.start, cause.Ends{}); err != nil {
			return r, err
		}
		if !r.moveTo(r.log.LatestRound(src.Growing || opt.Stopped), "round", src) {
			return r, nil
		}
	}
}

// moveTo leaves out what came before an offset. It reports whether there was any, and more follows.
func (r *run) moveTo(offset int64, part string, src Source) bool {
	if offset <= r.start || offset >= src.Size {
		return false
	}
	r.start, r.part = offset, part
	return true
}
