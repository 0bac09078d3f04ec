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
	page, err := readPage(src, from, bounds)
	if err != nil || !page.cut {
		return page.view(viewLines), err
	}

	byLines := func(end Mark) string {
		return fmt.Sprintf("\n[Truncated. Continue with --lines %d:%s]", end.Newlines+1, last)
	}
	byCursor := func(end Mark) string {
		return fmt.Sprintf("\n[Truncated. Continue with --view head --cursor %d]", end.Offset)
	}
	if bounds.chars -= max(len(byLines(page.end)), len(byCursor(page.end))); bounds.chars <= 0 {
		return page.view(viewLines), nil
	}
	if page, err = readPage(src, from, bounds); err != nil {
		return View{}, err
	}
	trailer, nextLine := byCursor, int64(0)
	if !page.dropped && page.end.Newlines > from.Newlines {
		bounds.lines, trailer = int(page.end.Newlines-from.Newlines), byLines
		nextLine = page.end.Newlines + 1
		page, err = readPage(src, from, bounds)
	}
	page.text = append(page.text, trailer(page.end)...)
	view := page.view(viewLines)
	view.NextLine = nextLine
	return view, err
}
