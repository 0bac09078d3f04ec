package format_test

import (
	"regexp"
	"strings"
	"testing"

	"taskd/internal/format"
)

func TestLastMatch(t *testing.T) {
	filler := strings.Repeat("a line that says nothing\n", 100_000)
	for _, c := range []struct{ name, output, encoding, pattern, want string }{
		{"the last line", "loss=3\nloss=2\nbye\n", "", `loss=(\S+)`, "2"},
		{"the last of a line", "loss=3 loss=2 loss=1", "", `loss=(\S+)`, "1"},
		{"redrawn and coloured", "loss=3\rloss=\x1b[1m2\x1b[0m\rdone\r\n", "", `loss=(\S+)`, "2"},
		{"no group", "took 12 s\n", "", `\d+`, "12"},
		{"the group that took part", "a=1\nb=2 x\n", "", `a=(\d)|b=(\d) (x)`, "2"},
		{"far from the end", "loss=9\nloss=8\n" + filler, "", `loss=(\S+)`, "8"},
		{"across the start of a window", "12345" + strings.Repeat("\n", 64<<10-2), "", `\d+`, "12345"},
		{"in a huge line", strings.Repeat("77% ", 100_000) + "123%" + strings.Repeat(" ", 300_000), "", `(\d+)%`, "123"},
		{"encoded", "\xcb\xf0\xca\xa7=0.5\n" + filler, "gbk", `损失=(\S+)`, "0.5"},
		{"UTF-16", "\xff\xfen\x00=\x007\x00\n\x00" + strings.Repeat("x\x00\n\x00", 50_000), "utf-16le", `n=(\d)`, "7"},
		{"none", filler, "", `loss=(\S+)`, ""},
		{"no output", "", "", `.*`, ""},
	} {
		src := format.Source{Data: strings.NewReader(c.output), Size: int64(len(c.output))}
		got, err := format.LastMatch(src, c.encoding, regexp.MustCompile(c.pattern))
		if want := (format.Captured{Found: c.want != "", Text: c.want}); got != want || err != nil {
			t.Errorf("%s: got %+v, %v; want %+v", c.name, got, err, want)
		}
	}
}

func TestLastMatchCountsTheGapsAfterIt(t *testing.T) {
	const output = "a=1\n????b=2\n"
	gap := format.Gap{Start: format.Mark{Offset: 4, Newlines: 1}, End: format.Mark{Offset: 8, Newlines: 2}}
	src := format.Source{Data: strings.NewReader(output), Size: int64(len(output)), Gaps: []format.Gap{gap}}
	for pattern, want := range map[string]int64{"a=": 4, "b=": 0, "c=": 4} {
		if got, err := format.LastMatch(src, "", regexp.MustCompile(pattern)); got.Unsearched != want || err != nil {
			t.Errorf("%s: got %+v, %v; want %d bytes unsearched", pattern, got, err, want)
		}
	}
}
