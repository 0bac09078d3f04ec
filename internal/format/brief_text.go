package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"taskd/internal/format/cause"
	"taskd/internal/format/text"
)

// text shows output that was asked for: all of it, or else the view of its kind, or else both ends.
func (b *briefing) text(s sample) (View, error) {
	if view, whole, err := b.whole(b.opt.MaxChars); whole || err != nil {
		return view, err
	}
	k, known := kindOf(s)
	if !known || !k.enabled(b.opt.Condense) || b.part != "" {
		return b.ends(b.opt.MaxChars)
	}
	header := fmt.Sprintf("[Brief: the %s view%s]\n", k.name, whereTheRestIs(b.src))
	inner := b.opt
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

// whole shows every line as a terminal did, if they have no more than so many characters and fit.
func (b *briefing) whole(most int) (view View, fits bool, err error) {
	if b.src.GapsBefore(b.opt.Cursor) < len(b.src.Gaps) {
		return view, false, nil
	}
	lines := text.NewReader(b.src, b.opt.Cursor)
	var quotes []cause.Quote
	var returns []int // the lines that end in CRLF
	chars, end := 0, b.opt.Cursor
	for lines.Next() {
		line := text.Valid(string(lines.Text))
		chars += text.Chars(line) + 1
		if chars > most+1 || !lines.Whole {
			return view, false, nil
		}
		if bytes.HasSuffix(lines.Raw, []byte("\r")) && line != "" {
			returns = append(returns, len(quotes))
		}
		quotes = append(quotes, cause.Quote{Text: line, First: lines.Number, Last: lines.Number})
		end = lines.Offset + int64(len(lines.Raw))
	}
	if len(quotes) == 0 && b.opt.Cursor >= b.src.Size {
		return view, true, nil
	}
	all, err := lines.Finish()
	if err != nil {
		return view, false, err
	}
	if slices.ContainsFunc(quotes, func(q cause.Quote) bool { return strings.HasPrefix(q.Text, "@@ -") }) && len(returns) < len(quotes)-1 {
		for _, i := range returns { // in a diff, the end of a line may be all that changed
			quotes[i].Text += "\r"
		}
	}
	if b.part == "" {
		view.Content = layOutBrief(quotes, all, func(int64) string { return "" }).Content
		if end == b.src.Size {
			view.Content = strings.TrimSuffix(view.Content, "\n")
		}
		return view, text.Chars(view.Content) <= most && b.opt.budget().holds(budget{text.Chars(view.Content), len(quotes)}), nil
	}
	all, err = b.withEarlierParts(all)
	view = layOutBrief(quotes, all, b.header(all))
	return view, b.opt.budget().holds(costOf(view.Content)), err
}

// ends shows the start and the end, within so many characters.
func (b *briefing) ends(most int) (View, error) {
	lines := text.NewReader(b.src, b.opt.Cursor)
	own, err := lines.Finish()
	if err != nil {
		return View{}, err
	}
	all, err := b.withEarlierParts(own)
	if err != nil {
		return View{}, err
	}
	header, marker := b.header(all), costOf(briefMarker(all.Last, all.Last))
	room := budget{min(most, b.opt.MaxChars), b.opt.budget().lines}.minus(costOf(header(all.Last))).minus(marker)
	if all.First < own.First {
		room = room.minus(marker)
	}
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
	view := layOutBrief(append(start, end...), all, header)
	if len(start)+len(end) == 0 || !b.opt.budget().holds(costOf(view.Content)) {
		b.opt.Cursor = b.first
		return tail(b.src, b.opt)
	}
	return view, nil
}

// firstLines quotes lines from the cursor on while they fit, but not the last one.
func (b *briefing) firstLines(room budget, last int64) (quotes []cause.Quote, err error) {
	lines := text.NewReader(b.src, b.opt.Cursor)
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
			note := cause.CutNote(next)
			if width := min(room.chars-text.Chars(note), text.Chars(line)) - 1; len(quotes) == 0 && width > 0 && len(b.src.Gaps) == 0 {
				quotes = append(quotes, cause.Quote{Text: text.FirstChars(line, width) + note, First: next, Last: next})
			}
			break
		}
		quotes, room = append(quotes, cause.Quote{Text: line, First: next, Last: next}), room.minus(budget{text.Chars(line) + 1, 1})
	}
	return quotes, err
}

// lastLines quotes as many of the last lines of a range as fit. Of a single line that does not, it quotes both ends.
func (b *briefing) lastLines(room budget, of LineRange) (quotes []cause.Quote, err error) {
	if _, dropped := b.src.GapAt(b.src.Size - 1); dropped || room.chars <= 0 {
		return nil, nil
	}
	floor, _ := b.src.Stored(b.src.Size - 1)
	floor = max(floor, b.opt.Cursor)
	from := max(floor, b.src.Size-int64(room.chars)*2*4) // enough for colours, and for characters of four bytes
	raw, err := b.src.Read(from, b.src.Size)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(Plain(strings.TrimSuffix(string(raw), "\n")), "\n")
	for i, number := len(lines)-1, of.Last; i >= 0 && number >= of.First && room.lines > 0; i, number = i-1, number-1 {
		line := lines[i]
		if text.Chars(line) >= room.chars || i == 0 && from > b.opt.Cursor {
			if len(quotes) == 0 {
				quotes, err = b.endsOfLine(line, number, room.chars-1)
			}
			break
		}
		quotes, room = append(quotes, cause.Quote{Text: line, First: number, Last: number}), room.minus(budget{text.Chars(line) + 1, 1})
	}
	slices.Reverse(quotes)
	return quotes, err
}

// endsOfLine quotes the start and the end of the last line, given its end.
func (b *briefing) endsOfLine(end string, number int64, width int) ([]cause.Quote, error) {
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
	from := max(lineStart.Offset, b.opt.Cursor)
	if _, dropped := b.src.GapAt(from); !dropped {
		_, to := b.src.Stored(from)
		start, err = b.src.Read(from, min(to, from+int64(width)*4))
	}
	first, _, _ := strings.Cut(string(start), "\n")
	first = text.FirstChars(Plain(first), width/2)
	return []cause.Quote{{Text: first + note + text.LastChars(end, width-text.Chars(first)), First: number, Last: number}}, err
}
