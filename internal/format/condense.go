package format

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"taskd/internal/format/text"
)

// shortOutput is the number of characters below which nothing is condensed.
const shortOutput = 200

// condense holds a condensed view to the rules that all of them share. It gives
// the tail instead where the output is short, and where the view has nothing to
// show or is longer than the output itself.
func condense(k kind, src Source, opt Options) (View, error) {
	length, err := lengthUpTo(src, opt.Cursor, max(opt.MaxChars, shortOutput))
	if err != nil {
		return View{}, err
	}
	if length < shortOutput {
		return tail(src, opt)
	}
	var header string
	inner := opt
	if src.GapsBefore(opt.Cursor) < len(src.Gaps) {
		header = cutHeader(src, opt.MaxChars) + "\n\n"
		inner.MaxChars = max(opt.MaxChars-text.Chars(header), 0)
	}
	view, err := k.render(src, inner)
	if err != nil {
		return View{}, err
	}
	if view.Content == "" || text.Chars(header)+text.Chars(view.Content) > length {
		return tail(src, opt)
	}
	if view.Name == "" {
		view.Name = k.name
	}
	view.Content, view.Cursor = header+view.Content, src.Size
	view.Truncated = view.Truncated || header != ""
	return view, nil
}

// lengthUpTo counts the characters after the cursor. Past most it may count short.
func lengthUpTo(src Source, cursor int64, most int) (int, error) {
	if src.Size-cursor > int64(most+1)*utf8.UTFMax {
		return most + 1, nil
	}
	last, err := lastText(src, cursor, most+1)
	return text.Chars(last), err
}

// A budget is an amount of characters and lines, newlines and markers included.
type budget struct{ chars, lines int }

func (o Options) budget() budget {
	if o.MaxLines <= 0 {
		return budget{o.MaxChars, math.MaxInt32}
	}
	return budget{o.MaxChars, o.MaxLines}
}

// less returns the options for what is left of the budget after some of it, but not all, is spent.
func (o Options) less(spent budget) Options {
	o.MaxChars -= spent.chars
	if o.MaxLines > 0 {
		o.MaxLines -= spent.lines
	}
	return o
}

func (b budget) holds(other budget) bool { return other.chars <= b.chars && other.lines <= b.lines }
func (b budget) minus(other budget) budget {
	return budget{b.chars - other.chars, b.lines - other.lines}
}

// costOf measures whole lines.
func costOf(lines string) budget { return budget{text.Chars(lines), strings.Count(lines, "\n")} }

// gapMarker stands for the lines from first to last. It is empty if there are none.
func gapMarker(first, last int64) string {
	if last < first {
		return ""
	}
	return fmt.Sprintf("... [%d lines truncated by taskd: %d-%d] ...\n", last-first+1, first, last)
}

// A row is one line of a condensed view, and the lines of output that it accounts for.
type row struct {
	text        string
	first, last int64
}

// most returns the highest count from 1 to n that fits, or 0.
func most(n int, fits func(n int) bool) (best int) {
	for low, high, try := 1, n, n; low <= high; try = (low + high) / 2 {
		if fits(try) {
			best, low = try, try+1
		} else {
			high = try - 1
		}
	}
	return best
}
