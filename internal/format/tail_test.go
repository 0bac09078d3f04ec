package format

import (
	"strings"
	"testing"
)

func TestTail(t *testing.T) {
	const header = "[Truncated. Full output: /out/1.output]\n\n"
	long := numbered(1, 100)
	pipe, growing := source(long), source("ok \xf0\x9f\x98")
	pipe.Path, growing.Growing = "", true
	gone := gapped(long, 0, len(long))
	gone.Removed = true

	for name, c := range map[string]struct {
		src  Source
		opt  Options
		want string
	}{
		"empty":             {source(""), Options{MaxChars: 1}, ""},
		"fits exactly":      {source("añb\r\n"), Options{MaxChars: 5, MaxLines: 1}, "añb\r\n"},
		"by characters":     {source(long), Options{MaxChars: len(header) + 4}, header + "100\n"},
		"by lines":          {source(long), Options{MaxChars: 999, MaxLines: 2}, header + "line 99\nline 100\n"},
		"tighter limit":     {source(long), Options{MaxChars: len(header) + 2, MaxLines: 2}, header + "0\n"},
		"emoji at the cut":  {source(strings.Repeat("😀", 99)), Options{MaxChars: len(header) + 2}, header + "😀😀"},
		"latin-1 and NUL":   {source("caf\xe9\x00"), Options{MaxChars: 5}, "caf\ufffd\x00"},
		"no room for path":  {source(long), Options{MaxChars: 17}, "[Truncated]\n\n100\n"},
		"tiny limit":        {source(long), Options{MaxChars: 4}, "[Tru"},
		"pipe":              {pipe, Options{MaxChars: 99, MaxLines: 1}, "[Truncated. Input not kept; use --keep]\n\nline 100\n"},
		"after a cursor":    {source(long), Options{MaxChars: 99, Cursor: int64(len(long) - 9)}, "line 100\n"},
		"half a character":  {growing, Options{MaxChars: 99}, "ok "},
		"gap before cursor": {gapped("abcdef", 1, 3), Options{MaxChars: 99, Cursor: 3}, "def"},
		"removed":           {gone, Options{MaxChars: 99}, "[Truncated. Partial output: all 792 bytes were removed]"},
		"gap": {
			gapped("abcdef", 1, 3), Options{MaxChars: 999},
			"[Truncated. Partial output, 2 bytes dropped: /out/1.output]\n\na\n... [2 bytes dropped by taskd] ...\ndef",
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := View{Content: c.want, Name: "tail", Truncated: strings.HasPrefix(c.want, "[Tru"), Cursor: c.src.Size}
			if c.src.Growing {
				want.Cursor = int64(len(c.want))
			}
			equal(t, render(t, c.src, c.opt), want)
		})
	}
}

func TestHead(t *testing.T) {
	long := numbered(1, 100)
	equal(t, render(t, source(long), options("head", 47)), View{Content: "line 1\nl\n[Truncated. Continue with --cursor 8]", Truncated: true, Name: "head", Cursor: 8, NextCursor: 8})
	equal(t, render(t, source(long), options("head", 3)), View{Content: "lin", Truncated: true, Name: "head", Cursor: 3, NextCursor: 3})
	equal(t, render(t, gapped("abcdef", 1, 3), options("head", 99)), View{Content: "a\n... [2 bytes dropped by taskd] ...\ndef", Truncated: true, Name: "head", Cursor: 6})
	equal(t, render(t, source(long), Options{View: "head", MaxChars: 99, MaxLines: 1, Cursor: 7}),
		View{Content: "line 2\n\n[Truncated. Continue with --cursor 14]", Truncated: true, Name: "head", Cursor: 14, NextCursor: 14})
}

func TestLines(t *testing.T) {
	long := numbered(1, 100)
	holes := gapped(long, strings.Index(long, "line 11"), strings.Index(long, "ne 90"))
	for name, c := range map[string]struct {
		src      Source
		lines    LineRange
		maxChars int
		want     string
	}{
		"range":         {source(long), LineRange{First: 2, Last: 3}, 99, "line 2\nline 3\n"},
		"open end":      {source(long), LineRange{First: 100, Last: 0}, 99, "line 100\n"},
		"past the end":  {source(long), LineRange{First: 101, Last: 200}, 99, ""},
		"cut":           {source(long), LineRange{First: 2, Last: 50}, 70, "line 2\nline 3\n\n[Truncated. Continue with --lines 4:50]"},
		"tiny limit":    {source(long), LineRange{First: 2, Last: 50}, 3, "lin"},
		"one huge line": {source(strings.Repeat("x", 999)), LineRange{First: 1, Last: 1}, 54, "xxx\n[Truncated. Continue with --view head --cursor 3]"},
		"after a gap":   {holes, LineRange{First: 91, Last: 91}, 99, "line 91\n"},
		"inside a gap":  {holes, LineRange{First: 20, Last: 30}, 99, "... [634 bytes dropped by taskd] ...\n"},
		"across a gap":  {holes, LineRange{First: 10, Last: 90}, 99, "line 10\n... [634 bytes dropped by taskd] ...\nne 90\n"},
	} {
		t.Run(name, func(t *testing.T) {
			view := render(t, c.src, Options{Lines: c.lines, MaxChars: c.maxChars})
			equal(t, view.Content, c.want)
			equal(t, view.Name, "lines")
		})
	}
}
