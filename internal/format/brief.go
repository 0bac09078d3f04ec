package format

import (
	"fmt"
	"math"

	"taskd/internal/format/cause"
	"taskd/internal/format/text"
)

// briefOutput is the number of characters up to which brief shows everything.
const briefOutput = 2000

// brief shows what a reader needs of the output, and stops there.
func brief(src Source, opt Options) (View, error) {
	r, err := readRun(src, opt)
	if err != nil {
		return View{}, err
	}
	opening := opt.History.opening(opt.budget())
	b := briefing{src: src, opt: opt.less(costOf(opening)), first: opt.Cursor}
	view, err := b.view()
	view.open(opening)
	view.list(r.report.Failures, opt.History)
	if view.Name == "" {
		view.Name = viewBrief
	}
	view.Cursor = src.Size
	return view, err
}

// A briefing is one brief view in the making.
type briefing struct {
	src      Source
	opt      Options
	first    int64  // the cursor that was asked for; opt.Cursor moves on to the latest attempt or round
	part     string // names that part
	compared bool   // with the baseline, which only a failure is
}

func (b *briefing) view() (View, error) {
	if view, whole, err := b.whole(briefOutput); whole || err != nil {
		return view, err
	}
	if b.moveTo(b.opt.AttemptStart, "attempt") {
		return b.view()
	}
	s, err := takeSample(b.src, b.opt)
	if err != nil {
		return View{}, err
	}
	if wasAskedFor(s, b.opt, b.src.Growing) {
		return b.text(s)
	}
	log, err := cause.Read(b.src, b.opt.Cursor, cause.Ends{})
	if err != nil {
		return View{}, err
	}
	if b.moveTo(log.LatestRound(b.src.Growing || b.opt.Stopped), "round") {
		return b.view()
	}
	built := ranBuild(b.opt.Argv)
	if !b.opt.Failed && !b.opt.Stopped && !log.IsRoutine(built) && !log.EndsInFailure() && (!built || !log.ReportsFailure()) {
		return b.text(s)
	}
	return b.quote(log)
}

func (b *briefing) hasBaseline() bool { return b.opt.Baseline != nil && !b.opt.Baseline.Removed }

// moveTo leaves out what came before an offset. It reports whether there was any, and more follows.
func (b *briefing) moveTo(offset int64, part string) bool {
	if offset-b.opt.Cursor < int64(len(briefMarker(1, 1))) || offset >= b.src.Size {
		return false
	}
	b.opt.Cursor, b.part = offset, part
	return true
}

// quote shows the cause of a failure, or the results of a run that passed.
func (b *briefing) quote(log *cause.Log) (View, error) {
	all, err := b.withEarlierParts(log.All)
	if err != nil {
		return View{}, err
	}
	request := b.opt.request(b.src)
	b.compared = b.hasBaseline() && log.Failed(request)
	if b.compared {
		log.Compare(b.opt.Baseline.Source)
	}
	header := b.header(all)
	room := b.opt.budget().minus(costOf(header(all.Last)))
	request.Marker = text.Chars(briefMarker(all.Last, all.Last))
	if all.First < log.All.First {
		room = room.minus(budget{request.Marker, 1})
	}
	if b.opt.MaxLines <= 0 {
		room.lines = math.MaxInt32
	}
	request.Room = cause.Room{Chars: room.chars, Lines: room.lines}
	var quotes []cause.Quote
	if room.chars > 0 && room.lines > 0 {
		if quotes, err = log.Brief(request); err != nil {
			return View{}, err
		}
	}
	view := layOutBrief(quotes, all, header)
	if len(quotes) == 0 || !b.opt.budget().holds(costOf(view.Content)) { // a file may change between two reads
		return b.ends(briefOutput)
	}
	return view, nil
}

// withEarlierParts extends the lines of the latest attempt or round back to the cursor.
func (b *briefing) withEarlierParts(lines LineRange) (LineRange, error) {
	if b.part == "" {
		return lines, nil
	}
	start, err := b.src.MarkAt(b.first)
	return LineRange{First: start.Newlines + 1, Last: lines.Last}, err
}

func (o Options) request(src Source) cause.Request {
	return cause.Request{Failed: o.Failed, Stopped: o.Stopped, Running: src.Growing, Model: o.Model}
}

// header returns what writes the first line, for a number of lines that are shown.
func (b *briefing) header(all LineRange) func(shown int64) string {
	var notes string
	if b.part != "" {
		notes += ", from the latest " + b.part
	}
	if b.compared {
		notes += ", compared with " + text.Printable(b.opt.Baseline.Name)
	} else if b.hasBaseline() {
		notes += ", baseline " + text.Printable(b.opt.Baseline.Name)
	}
	long := func(shown int64) string {
		return fmt.Sprintf("[Brief: %d of %d lines%s%s]\n", shown, all.Last-all.First+1, notes, whereTheRestIs(b.src))
	}
	if text.Chars(long(all.Last))*2 <= b.opt.MaxChars {
		return long
	}
	return func(shown int64) string { return fmt.Sprintf("[Brief: %d of %d lines]\n", shown, all.Last-all.First+1) }
}

func whereTheRestIs(src Source) string {
	switch {
	case len(src.Gaps) > 0:
		return fmt.Sprintf(". Partial output, %d bytes dropped: %s", src.Dropped(), text.Printable(src.Path))
	case src.Path == "":
		return ". Input not kept; use --keep"
	}
	return FullOutput(src.Path)
}

// FullOutput is the piece of a header that names the file with all the output,
// for a front end that has a way of its own to the rest.
func FullOutput(path string) string { return ". Full output: " + text.Printable(path) }

// briefMarker stands for the lines from first to last.
func briefMarker(first, last int64) string {
	return fmt.Sprintf("[%s %d-%d]\n", text.Ellipsis, first, last)
}

// layOutBrief writes the header, the quotes and a marker for each gap.
func layOutBrief(quotes []cause.Quote, all LineRange, header func(shown int64) string) View {
	var out draft
	out.WriteString(header(int64(len(quotes))))
	next := all.First
	skipTo := func(line int64) {
		if next < line {
			out.WriteString(briefMarker(next, line-1))
			out.gaps = append(out.gaps, LineRange{First: next, Last: line - 1})
		}
	}
	for _, q := range quotes {
		skipTo(q.First)
		out.WriteString(q.Text + "\n")
		next = q.Last + 1
	}
	skipTo(all.Last + 1)
	return out.view()
}
