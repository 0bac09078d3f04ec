package format

import (
	"strings"
	"testing"
)

func TestARangeOfLinesSaysWhereItGoesOn(t *testing.T) {
	for name, c := range map[string]struct {
		output               string
		maxChars             int
		nextLine, nextCursor int64
	}{
		"between lines":   {numbered(1, 100), 70, 4, 21},
		"within a line":   {"\n" + strings.Repeat("x", 999), 54, 0, 4},
		"without trailer": {numbered(1, 100), 3, 0, 10},
		"not cut":         {numbered(1, 100), 999, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			view := render(t, source(c.output), Options{Lines: LineRange{First: 2, Last: 50}, MaxChars: c.maxChars})
			equal(t, [2]int64{view.NextLine, view.NextCursor}, [2]int64{c.nextLine, c.nextCursor})
		})
	}
}

func TestGapsAreThoseThatTheMarkersName(t *testing.T) {
	for _, name := range []string{"diff", "log", "grep", "ls"} {
		opt := options("auto", 2000)
		opt.MaxLines = 4
		view := render(t, source(strings.Repeat(recorded(t, "outputs/"+name), 9)), opt)
		var marked []LineRange
		for _, row := range splitLines(view.Content) {
			if _, from, to, ok := parseMarker(row); ok {
				marked = append(marked, LineRange{First: int64(from), Last: int64(to)})
			}
		}
		equal(t, len(marked) > 0, true)
		equal(t, view.Gaps, marked)
	}
}

func TestASearchThatWasCutSaysWhereToGoOn(t *testing.T) {
	opt := SearchOptions{MaxChars: 999, MaxLines: 3}
	var found string
	for range 9 {
		result := search(t, source(numbered(1, 50)), "7$", opt)
		rows, _, _ := strings.Cut(result.Content, "[Truncated")
		found += rows
		opt.Lines.First = result.NextLine
		if result.NextLine == 0 {
			break
		}
	}
	equal(t, found, "7:line 7\n17:line 17\n27:line 27\n37:line 37\n47:line 47\n")
}
