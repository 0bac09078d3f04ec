package format

import (
	"regexp"
	"strings"
	"testing"

	"taskd/internal/format/text"
)

func search(t *testing.T, src Source, pattern string, opt SearchOptions) SearchResult {
	t.Helper()
	opt.Pattern = regexp.MustCompile(pattern)
	result, err := Search(src, opt)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSearch(t *testing.T) {
	long := numbered(1, 100)
	gone := gapped(long, 0, len(long))
	gone.Removed = true
	for name, c := range map[string]struct {
		src     Source
		pattern string
		opt     SearchOptions
		want    SearchResult
	}{
		"none": {source(long), "absent", SearchOptions{MaxChars: 99}, SearchResult{}},
		"context": {
			source(long), " (2|3|9)$", SearchOptions{MaxChars: 999, Context: 1},
			SearchResult{"1-line 1\n2:line 2\n3:line 3\n4-line 4\n--\n8-line 8\n9:line 9\n10-line 10\n", false, 3, 0, 0, 0},
		},
		"character limit": {
			source(long), "line", SearchOptions{MaxChars: 62},
			SearchResult{"1:line 1\n2:line 2\n[Truncated. 98 of 100 matches left out]\n", true, 100, 98, 3, 0},
		},
		"context yields to the match": {
			source(long), " 50", SearchOptions{MaxChars: 999, MaxLines: 2, Context: 5},
			SearchResult{"49-line 49\n50:line 50\n[Truncated. 0 of 1 matches left out]\n", true, 1, 0, 0, 0},
		},
		"colour, CRLF and redraws": {
			source("\x1b[31mbad\x1b[0m thing\r\nbad thing\rgood\r\n"), "^bad thing$", SearchOptions{MaxChars: 99},
			SearchResult{"1:bad thing\n2:bad thing\n", false, 2, 0, 0, 0},
		},
		"true numbers after a gap": {
			gapped(long, 7, 700), "100", SearchOptions{MaxChars: 99},
			SearchResult{"100:line 100\n[Truncated. Partial output: 693 dropped bytes were not searched]\n", true, 1, 0, 0, 693},
		},
		"removed": {gone, "line", SearchOptions{MaxChars: 99}, SearchResult{"[Truncated. Partial output: all 792 bytes were removed]", true, 0, 0, 0, 792}},
	} {
		t.Run(name, func(t *testing.T) { equal(t, search(t, c.src, c.pattern, c.opt), c.want) })
	}
}

func TestSearchInAHugeLine(t *testing.T) {
	for _, at := range []int{1000, text.ReadSize - 3, 2 * text.ReadSize} {
		src := source("first\na" + strings.Repeat("x", at) + "needle" + strings.Repeat("x", 2*text.ReadSize) + "z\n")
		want := "1-first\n2:…" + strings.Repeat("x", 125) + "needle" + strings.Repeat("x", 369) + "…\n"
		equal(t, search(t, src, "needle", SearchOptions{MaxChars: 9999, Context: 1}), SearchResult{want, true, 1, 0, 0, 0})
		for pattern, matches := range map[string]int64{"^x": 0, "x$": 0, `\bx`: 0, "^ax": 1, "xz$": 1, "needle.*": 1} {
			equal(t, search(t, src, pattern, SearchOptions{MaxChars: 9999}).Matches, matches)
		}
	}
}

func TestMatchAcrossWrites(t *testing.T) {
	huge := strings.Repeat("x", 3*text.ReadSize)
	for name, c := range map[string]struct {
		pattern string
		writes  []string
		want    bool
	}{
		"split word":          {"^listening$", []string{"up\nlist", "ening"}, true},
		"colour and CRLF":     {"^ready now$", []string{"\x1b[3", "2mready\x1b[0m now\r\n"}, true},
		"split character":     {"é$", []string{"caf\xc3", "\xa9"}, true},
		"end of a huge line":  {"ready", []string{huge + "re", "ady"}, true},
		"not across lines":    {`a\sb`, []string{"a\n", "b\n"}, false},
		"no false line start": {"^x", []string{"a" + huge, "xx"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			var text string
			var from int64
			for i, write := range c.writes {
				text += write
				src := source(text)
				src.Growing = true
				matched, resume, err := Match(src, regexp.MustCompile(c.pattern), from)
				equal(t, err, nil)
				equal(t, matched, c.want && i == len(c.writes)-1)
				equal(t, resume >= from && src.Size-resume <= maxRescan, true)
				from = resume
			}
		})
	}
}
