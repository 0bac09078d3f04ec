package format

import (
	"fmt"

	"taskd/internal/format/command"
	"taskd/internal/format/excerpt"
	"taskd/internal/format/text"
)

// The numbers of characters up to which brief shows
const (
	briefOutput = 2000 // everything,
	toolAim     = 4000 // all of a runner's or a build tool's output that is not routine,
	unknownAim  = 8000 // the same of any other program's, and all that a filter selected.
)

// brief leaves out what a reader has no need of, and ranks the rest only if that is too much.
func brief(src Source, opt Options) (View, error) {
	b, err := newBriefing(src, opt)
	if err != nil {
		return View{}, err
	}
	view, err := b.view()
	if view.Name == "" {
		view.Name = viewBrief
	}
	view.Cursor = src.Size
	view.open(b.opening)
	view.list(b.report.Failures, opt.History)
	return view, err
}

// A briefing is one brief view in the making.
type briefing struct {
	run
	src      Source
	opt      Options // less the room of the opening
	command  command.Line
	opening  string // the lines of the history
	compared bool   // with the baseline, which only a failure is

	// For Explain: how the lines were chosen, or else why they were not looked at one by one.
	excerpt excerpt.Excerpt
	because string
}

func newBriefing(src Source, opt Options) (b *briefing, err error) {
	b = &briefing{src: src, command: command.Parse(opt.Argv), opening: opt.History.opening(opt.budget())}
	b.opt = opt.less(costOf(b.opening))
	b.run, err = readRun(src, opt, b.command)
	return b, err
}

func (b *briefing) view() (View, error) {
	most := briefOutput
	if b.because = "the output is short"; b.command.Selects() {
		most, b.because = unknownAim, "a filter selected it"
	}
	if view, whole, err := b.whole(b.opt.Cursor, most); whole || err != nil {
		return view, err
	}
	if b.part != "" {
		if view, whole, err := b.whole(b.start, most); whole || err != nil {
			return view, err
		}
	}
	s, err := takeSample(b.src, b.latest())
	if err == nil {
		err = b.judge(b.src)
	}
	if err != nil {
		return View{}, err
	}
	if b.because = "text that was asked for"; b.isText(s) {
		return b.text(s)
	}
	if b.log.Lines == 1 && b.log.All.First == b.log.All.Last {
		b.because = "the only line"
		return b.ends(unknownAim)
	}
	return b.condensed()
}

// latest returns the options for the latest attempt or round alone.
func (b *briefing) latest() Options {
	opt := b.opt
	opt.Cursor = b.start
	return opt
}

func (b *briefing) hasBaseline() bool { return b.opt.Baseline != nil && !b.opt.Baseline.Removed }

// condensed shows what is not routine.
func (b *briefing) condensed() (View, error) {
	r := b.request()
	if b.compared = b.hasBaseline() && r.Failed; b.compared {
		b.log.Compare(b.opt.Baseline.Source)
	}
	f, err := b.frame(b.log.All, b.start)
	if err != nil {
		return View{}, err
	}
	room := b.opt.budget().minus(f.cost())
	r.Aim, r.Room = r.Aim-f.cost().chars, excerpt.Room{Chars: room.chars, Lines: room.lines}
	e, err := excerpt.Take(r)
	if err != nil {
		return View{}, err
	}
	view := f.around(e.Text, e.Shown, e.Gaps)
	if e.Text == "" || !b.opt.budget().holds(costOf(view.Content)) { // a file may change between two reads
		b.because = "the limit holds only the ends"
		return b.ends(briefOutput)
	}
	if whole, fits, err := b.whole(b.start, text.Chars(view.Content)*9/8); fits || err != nil {
		b.because = "the gaps would save too little"
		return whole, err
	}
	b.excerpt = e
	return view, nil
}

// request says what is known of the run, and how much of it is worth showing.
func (b *briefing) request() excerpt.Request {
	before, after := b.command.Sides()
	r := excerpt.Request{
		Source: b.src, Log: b.log, Report: b.report, Model: b.opt.Model, Aim: unknownAim,
		Failed:         b.opt.Failed || b.opt.Stopped || len(b.report.Failures) > 0 || b.log.ReportsFailure(),
		Stopped:        b.opt.Stopped,
		AsBefore:       b.opt.History.asBefore(b.report.Failures),
		AskedFor:       b.command.Prints() && b.command.Works(),
		StartsInScript: before.Script && before.Direct,
		EndsInScript:   after.Script,
		Selected:       b.command.Selects() && b.command.Ran(searchers...),
	}
	if b.ranTool() && !r.Selected {
		r.Aim = toolAim
	}
	return r
}

// A frame is what stands above the quotes: the header, and the marker for earlier attempts or rounds.
type frame struct {
	header  func(shown int64) string
	all     LineRange
	earlier []LineRange // none or one
	marker  string
}

// frame returns the one for some lines, which start at an offset.
func (b *briefing) frame(own LineRange, start int64) (frame, error) {
	f, notes := frame{all: own}, ""
	if start > b.opt.Cursor {
		first, err := b.src.MarkAt(b.opt.Cursor)
		if err != nil {
			return f, err
		}
		if f.all.First, notes = first.Newlines+1, ", from the latest "+b.part; f.all.First < own.First {
			f.earlier, f.marker = []LineRange{{First: f.all.First, Last: own.First - 1}}, excerpt.Marker(f.all.First, own.First-1, "earlier "+b.part+"s")
		}
	}
	if b.compared {
		notes += ", compared with " + text.Printable(b.opt.Baseline.Name)
	}
	notes += whereTheRestIs(b.src)
	total := f.all.Last - f.all.First + 1
	f.header = func(shown int64) string { return fmt.Sprintf("[Brief: %d of %d lines%s]\n", shown, total, notes) }
	if text.Chars(f.header(total))*2 > b.opt.MaxChars {
		notes = ""
	}
	return f, nil
}

func (f frame) cost() budget { return costOf(f.header(f.all.Last) + f.marker) }

func (f frame) around(body string, shown int64, gaps []LineRange) View {
	return View{Content: f.header(shown) + f.marker + body, Truncated: true, Gaps: append(f.earlier, gaps...)}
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
