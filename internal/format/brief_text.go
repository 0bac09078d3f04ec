package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"taskd/internal/format/excerpt"
	"taskd/internal/format/text"
)

// text shows output that was asked for: all of it, or else the view of its kind, or else both ends.
func (b *briefing) text(s sample) (View, error) {
	if view, whole, err := b.whole(b.start, b.opt.MaxChars); whole || err != nil {
		return view, err
	}
	b.because = "text that was asked for, and is longer than the limit"
	k, known := kindOf(s)
	if !known || !k.enabled(b.opt.Condense) || b.part != "" {
		return b.ends(b.opt.MaxChars)
	}
	header := fmt.Sprintf("[Brief: the %s view%s]\n", k.name, whereTheRestIs(b.src))
	inner := b.opt
	inner.Condense = inner.Condense.filling(inner.MaxChars)
	inner.MaxChars, inner.MaxLines = inner.MaxChars-text.Chars(header), max(inner.MaxLines-1, 0)
	if inner.MaxChars < shortOutput || b.opt.MaxLines == 1 {
		return b.ends(b.opt.MaxChars)
	}
	view, err := k.render(b.src, inner)
	if err == nil && view.Content == "" {
		return b.ends(b.opt.MaxChars)
	}
	view.Name, view.Content, view.Truncated = k.name, header+view.Content, true
	return view, err
}

// filling returns settings whose counts let a view fill so many characters.
func (c Condense) filling(chars int) Condense {
	const shortestRow = 8
	rows := chars / shortestRow
	c.GitDiff.HeadLines, c.GitDiff.TailLines = rows-rows/5, rows/5
	c.GitLog.Max, c.Grep.Max, c.Ls.Max = rows, rows, rows
	return c
}

// whole shows every line from an offset on as a terminal did, if they have no more than so many characters and fit.
func (b *briefing) whole(start int64, most int) (view View, fits bool, err error) {
	if b.src.GapsBefore(start) < len(b.src.Gaps) {
		return view, false, nil
	}
	lines := text.NewReader(b.src, start)
	var quotes []excerpt.Quote
	var returns []int // the lines that end in CRLF
	chars, end := 0, start
	for lines.Next() {
		line := text.Valid(string(lines.Text))
		chars += text.Chars(line) + 1
		if chars > most+1 || !lines.Whole {
			return view, false, nil
		}
		if bytes.HasSuffix(lines.Raw, []byte("\r")) && line != "" {
			returns = append(returns, len(quotes))
		}
		quotes = append(quotes, excerpt.Quote{Text: line, First: lines.Number, Last: lines.Number})
		end = lines.Offset + int64(len(lines.Raw))
	}
	if len(quotes) == 0 && start >= b.src.Size {
		return view, true, nil
	}
	all, err := lines.Finish()
	if err != nil {
		return view, false, err
	}
	if slices.ContainsFunc(quotes, func(q excerpt.Quote) bool { return strings.HasPrefix(q.Text, "@@ -") }) && len(returns) < len(quotes)-1 {
		for _, i := range returns { // in a diff, the end of a line may be all that changed
			quotes[i].Text += "\r"
		}
	}
	body, _ := layOutText(quotes, all)
	if start == b.opt.Cursor {
		if view.Content = body; end == b.src.Size {
			view.Content = strings.TrimSuffix(body, "\n")
		}
		return view, text.Chars(view.Content) <= most && b.opt.budget().holds(budget{text.Chars(view.Content), len(quotes)}), nil
	}
	f, err := b.frame(all, start)
	if err != nil {
		return view, false, err
	}
	view = f.around(body, int64(len(quotes)), nil)
	return view, b.opt.budget().holds(costOf(view.Content)), nil
}

// textMarker stands for lines that were not looked at one by one.
func textMarker(gap LineRange) string {
	return excerpt.Marker(gap.First, gap.Last, excerpt.Counted("text", gap.Last-gap.First+1))
}

// layOutText writes quotes, and a marker for each gap.
func layOutText(quotes []excerpt.Quote, all LineRange) (body string, gaps []LineRange) {
	var out strings.Builder
	next := all.First
	skipTo := func(line int64) {
		if next < line {
			gaps = append(gaps, LineRange{First: next, Last: line - 1})
			out.WriteString(textMarker(gaps[len(gaps)-1]))
		}
	}
	for _, q := range quotes {
		skipTo(q.First)
		out.WriteString(q.Text + "\n")
		next = q.Last + 1
	}
	skipTo(all.Last + 1)
	return out.String(), gaps
}

// ends shows the start and the end, within so many characters.
func (b *briefing) ends(most int) (View, error) {
	own, err := text.NewReader(b.src, b.start).Finish()
	if err != nil {
		return View{}, err
	}
	f, err := b.frame(own, b.start)
	if err != nil {
		return View{}, err
	}
	marker := costOf(excerpt.Marker(own.Last, own.Last, excerpt.Counted("text", own.Last+1)))
	room := budget{min(most, b.opt.MaxChars), b.opt.budget().lines}.minus(f.cost()).minus(marker)
	start, err := b.firstLines(budget{room.chars / 2, room.lines / 2}, own.Last)
	if err != nil {
		return View{}, err
	}
	after := own.First - 1
	for _, q := range start {
		room, after = room.minus(budget{text.Chars(q.Text) + 1, 1}), q.Last
	}
	end, err := b.lastLines(room, LineRange{First: after + 1, Last: own.Last})
	if err != nil {
		return View{}, err
	}
	body, gaps := layOutText(append(start, end...), own)
	view := f.around(body, int64(len(start)+len(end)), gaps)
	if len(start)+len(end) == 0 || !b.opt.budget().holds(costOf(view.Content)) {
		return tail(b.src, b.opt)
	}
	return view, nil
}

// firstLines quotes lines from the cursor on while they fit, but not the last one.
func (b *briefing) firstLines(room budget, last int64) (quotes []excerpt.Quote, err error) {
	lines := text.NewReader(b.src, b.start)
	for next := lines.First; room.lines > 0 && next < last; next++ {
		if !lines.Next() {
			_, err = lines.Finish()
			break
		}
		if lines.Number != next {
			break
		}
		line := text.Valid(string(lines.Text))
		if !lines.Whole || text.Chars(line) >= room.chars {
			note := excerpt.CutNote(next)
			if width := min(room.chars-text.Chars(note), text.Chars(line)) - 1; len(quotes) == 0 && width > 0 && len(b.src.Gaps) == 0 {
				quotes = append(quotes, excerpt.Quote{Text: text.FirstChars(line, width) + note, First: next, Last: next})
			}
			break
		}
		quotes, room = append(quotes, excerpt.Quote{Text: line, First: next, Last: next}), room.minus(budget{text.Chars(line) + 1, 1})
	}
	return quotes, err
}

// lastLines quotes as many of the last lines of a range as fit. Of a single line that does not, it quotes both ends.
func (b *briefing) lastLines(room budget, of LineRange) (quotes []excerpt.Quote, err error) {
	if _, dropped := b.src.GapAt(b.src.Size - 1); dropped || room.chars <= 0 {
		return nil, nil
	}
	floor, _ := b.src.Stored(b.src.Size - 1)
	floor = max(floor, b.start)
	from := max(floor, b.src.Size-int64(room.chars)*2*4) // enough for colours, and for characters of four bytes
	raw, err := b.src.Read(from, b.src.Size)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(Plain(strings.TrimSuffix(string(raw), "\n")), "\n")
	for i, number := len(lines)-1, of.Last; i >= 0 && number >= of.First && room.lines > 0; i, number = i-1, number-1 {
		line := lines[i]
		if text.Chars(line) >= room.chars || i == 0 && from > b.start {
			if len(quotes) == 0 {
				quotes, err = b.endsOfLine(line, number, room.chars-1)
			}
			break
		}
		quotes, room = append(quotes, excerpt.Quote{Text: line, First: number, Last: number}), room.minus(budget{text.Chars(line) + 1, 1})
	}
	slices.Reverse(quotes)
	return quotes, err
}

// endsOfLine quotes the start and the end of the last line, given its end.
func (b *briefing) endsOfLine(end string, number int64, width int) ([]excerpt.Quote, error) {
	note := fmt.Sprintf("%[1]s [part of line %[2]d truncated by taskd] %[1]s", text.Ellipsis, number)
	width = min(width, text.Chars(end)) - text.Chars(note)
	if width < 2 {
		return nil, nil
	}
	lineStart, err := b.src.LineStart(number)
	if err != nil {
		return nil, err
	}
	var start []byte
	from := max(lineStart.Offset, b.start)
	if _, dropped := b.src.GapAt(from); !dropped {
		_, to := b.src.Stored(from)
		start, err = b.src.Read(from, min(to, from+int64(width)*4))
	}
	first, _, _ := strings.Cut(string(start), "\n")
	first = text.FirstChars(Plain(first), width/2)
	return []excerpt.Quote{{Text: first + note + text.LastChars(end, width-text.Chars(first)), First: number, Last: number}}, err
}
