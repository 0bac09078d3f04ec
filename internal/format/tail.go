package format

import (
	"slices"
	"strings"
	"unicode/utf8"

	"taskd/internal/format/text"
)

// tail gives the end of the output. It reads only what it can show.
func tail(src Source, opt Options) (View, error) {
	content, err := lastText(src, opt.Cursor, opt.MaxChars+1)
	if err != nil {
		return View{}, err
	}
	view := View{Name: viewTail, Cursor: src.Size, Content: lastLines(content, opt.MaxLines)}
	dropped := src.GapsBefore(opt.Cursor) < len(src.Gaps)
	if dropped || len(view.Content) < len(content) || text.Chars(content) > opt.MaxChars {
		header := text.FirstChars(cutHeader(src, opt.MaxChars)+"\n\n", opt.MaxChars)
		view.Content = header + text.LastChars(view.Content, opt.MaxChars-text.Chars(header))
		view.Truncated = true
	}
	return view, nil
}

// lastText returns the last n characters after floor, or all if there are
// fewer. A gap that follows some text is marked on a line of its own.
func lastText(src Source, floor int64, n int) (string, error) {
	var parts []string
	for end := src.Size; end > floor && n > 0; {
		var part string
		if gap, dropped := src.GapAt(end - 1); dropped {
			end = gap.Start.Offset
			if end > floor {
				part = "\n" + dropMarker(gap) + "\n"
			}
		} else {
			from, _ := src.Stored(end - 1)
			from = max(from, floor, end-int64(n)*utf8.UTFMax)
			data, err := src.Read(from, end)
			if err != nil {
				return "", err
			}
			part, end = string(data), from
		}
		part = text.Valid(text.LastChars(part, n))
		parts = append(parts, part)
		n -= text.Chars(part)
	}
	slices.Reverse(parts)
	return strings.Join(parts, ""), nil
}

// lastLines returns the last n lines of text, or all of it when n is 0.
func lastLines(content string, n int) string {
	if n <= 0 {
		return content
	}
	start := len(strings.TrimSuffix(content, "\n"))
	for ; n > 0 && start >= 0; n-- {
		start = strings.LastIndexByte(content[:start], '\n')
	}
	return content[start+1:]
}
