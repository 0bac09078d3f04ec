package format

import (
	"math"
	"strings"

	"taskd/internal/format/command"
	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

// History says how a run compares with earlier ones.
type History struct {
	// Lines open a brief view, as "[Since task 12: 1 new]" does. They are printable and
	// have no newline. Those that do not fit are dropped, the last first.
	Lines           []string
	Changes         []Change
	Previous        int64 // the run compared with, or 0
	NoLongerFailing []string
}

// A Change is what earlier runs tell of the failure with that first line and name.
type Change struct {
	FirstLine                         int64
	Name                              string
	Change                            string // ChangeNew, ChangeChanged, ChangeSame, or empty if no run tells
	FailedOnHead, PassedWithSameFiles int64  // the ids of runs, or 0
	NewPrints                         bool   // it fails as before, but has printed something else
}

// How a failure compares with the last time.
const (
	ChangeNew     = "new"
	ChangeChanged = "changed"
	ChangeSame    = "same"
)

// A Failure is a failed test, a diagnostic or a crash. What the output does not say is nil.
type Failure struct {
	Kind      string  `json:"kind"`
	Name      *string `json:"name"`
	Message   *string `json:"message"`
	File      *string `json:"file"`
	Line      *int64  `json:"line"`
	FirstLine int64   `json:"first_line"`
	LastLine  int64   `json:"last_line"`

	Change              *string `json:"change"`
	FailedOnHead        *int64  `json:"failed_on_head"`
	PassedWithSameFiles *int64  `json:"passed_with_same_files"`
}

// ReadReport returns the failures, the totals and the tests of the latest attempt or round, as brief sees them.
func ReadReport(src Source, opt Options) (*report.Report, error) {
	src, opt, err := decodeAll(src, opt)
	if err != nil || src.Removed {
		return &report.Report{}, err
	}
	r, err := readRun(src, opt, command.Parse(opt.Argv))
	return r.report, err
}

// decodeAll gives the output and its baseline in UTF-8, with the offsets of opt to match.
func decodeAll(src Source, opt Options) (Source, Options, error) {
	opt.Cursor = min(max(opt.Cursor, 0), src.Size)
	if opt.Encoding == "" || src.Removed {
		return src, opt, nil
	}
	enc, _, err := findEncoding(opt.Encoding)
	if err != nil {
		return src, opt, err
	}
	if src, err = decode(src, enc, 0, math.MaxInt64); err != nil {
		return src, opt, err
	}
	opt, err = opt.decoded(src, enc)
	return src, opt, err
}

// changes returns what the history tells of each failure.
func (h *History) changes(failures []report.Failure) []Change {
	changes := make([]Change, len(failures))
	if h == nil {
		return changes
	}
	known := make(map[Change]Change, len(h.Changes))
	for _, c := range h.Changes {
		known[Change{FirstLine: c.FirstLine, Name: c.Name}] = c
	}
	for i, f := range failures {
		changes[i] = known[Change{FirstLine: f.First, Name: f.Name}]
	}
	return changes
}

// asBefore says which failures are no news, if any other is.
func (h *History) asBefore(failures []report.Failure) []bool {
	same, news := make([]bool, len(failures)), false
	for i, c := range h.changes(failures) {
		same[i], news = c.Change == ChangeSame && !c.NewPrints, news || c.Change == ChangeNew || c.Change == ChangeChanged
	}
	if !news {
		return nil
	}
	return same
}

// opening returns the first of the lines that take at most half of a budget.
func (h *History) opening(room budget) (lines string) {
	if h == nil {
		return ""
	}
	for _, line := range h.Lines {
		more := lines + text.Printable(line) + "\n"
		if !(budget{room.chars / 2, room.lines / 2}).holds(costOf(more)) {
			break
		}
		lines = more
	}
	return lines
}

// open puts lines at the top of a view, below its header.
func (v *View) open(lines string) {
	at := 0
	if v.Truncated && strings.HasPrefix(v.Content, "[Brief") {
		at = strings.IndexByte(v.Content, '\n') + 1
	}
	v.Content = v.Content[:at] + lines + v.Content[at:]
}

// list fills in the fields that only brief has.
func (v *View) list(failures []report.Failure, h *History) {
	v.Failures, v.NoLongerFailing = make([]Failure, len(failures)), []string{}
	for i, c := range h.changes(failures) {
		f := &failures[i]
		v.Failures[i] = Failure{
			Kind: string(f.Kind), Name: orNil(f.Name), Message: orNil(f.Message), File: orNil(f.File), Line: orNil(int64(f.Line)),
			FirstLine: f.First, LastLine: f.Last,
			Change: orNil(c.Change), FailedOnHead: orNil(c.FailedOnHead), PassedWithSameFiles: orNil(c.PassedWithSameFiles),
		}
	}
	if h != nil {
		v.Previous, v.NoLongerFailing = orNil(h.Previous), append(v.NoLongerFailing, h.NoLongerFailing...)
	}
}

func orNil[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
