package format

import (
	"fmt"
	"math"
	"strconv"
)

// lineRange gives the lines that opt.Lines names. A cut falls between lines,
// unless the first of them is already too long.
func lineRange(src Source, opt Options) (View, error) {
	from, err := src.LineStart(opt.Lines.First)
	if err != nil {
		return View{}, err
	}
	bounds, last := pageBounds{chars: opt.MaxChars, lines: opt.MaxLines, lastLine: math.MaxInt64}, ""
	if opt.Lines.Last > 0 {
		bounds.lastLine, last = opt.Lines.Last, strconv.FormatInt(opt.Lines.Last, 10)
	}
	shown, err := readPage(src, from, bounds)
	if err != nil || !shown.cut {
		return shown.view(viewLines), err
	}

	byLines := func(p page) string {
		return fmt.Sprintf("\n[Truncated. Continue with --lines %d:%s]", p.end.Newlines+1, last)
	}
	byCursor := func(p page) string {
		return fmt.Sprintf("\n[Truncated. Continue with --view head --cursor %d]", p.cursor)
	}
	bounds.chars -= max(len(byLines(shown)), len(byCursor(shown)))
	if bounds.chars <= 0 {
		return shown.view(viewLines), nil
	}
	if shown, err = readPage(src, from, bounds); err != nil {
		return View{}, err
	}
	trailer, nextLine := byCursor, int64(0)
	if !shown.dropped && shown.end.Newlines > from.Newlines {
		bounds.lines, trailer = int(shown.end.Newlines-from.Newlines), byLines
		nextLine = shown.end.Newlines + 1
		shown, err = readPage(src, from, bounds)
	}
	shown.text = append(shown.text, trailer(shown)...)
	view := shown.view(viewLines)
	view.NextLine = nextLine
	return view, err
}
