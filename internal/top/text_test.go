package top

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"taskd/internal/display/cells"
	"taskd/internal/format"
)

func TestAnyOutputIsShownWholeWithinTheWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "word ", "語", "e\u0301", "👍", "\u0600", "\x1b", "[31m", "]0;", "\a", "\n", "\r", "\t", "\b", "\xff", "\xc2", "\x9b", "\u202e"}
	pattern, _ := compileSearch("d a|語+")
	for range 2000 {
		var output string
		for range random.IntN(60) {
			output += pieces[random.IntN(len(pieces))]
		}
		p := pager{width: 2 + random.IntN(30), height: 1000, pattern: pattern}
		p.update(&content{text: harmless(output)})
		var shown string
		for _, line := range p.lines() {
			line = ansi.Strip(line)
			shown += line
			if cells.Width(line) > p.width {
				t.Fatalf("%q at width %d gives the row %q", output, p.width, line)
			}
		}
		if shown != strings.ReplaceAll(p.text, "\n", "") || format.Printable(shown) != shown {
			t.Fatalf("%q is shown as %q", p.text, shown)
		}
	}
}

func TestAScrolledPagerKeepsItsPlace(t *testing.T) {
	p := pager{width: 4, height: 2, anchor: atEnd}
	shows := func(want ...string) {
		t.Helper()
		if got := p.lines(); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	p.update(&content{text: "first\nb\nc\nd\n"})
	shows("c", "d")
	p.scroll(-1)
	p.update(&content{text: "first\nb\nc\nd\ne\n"})
	shows("b", "c")
	p.resize(80, 2)
	shows("b", "c")
	p.update(&content{text: "x\ny\nz\n"})
	shows("b", "c")
	p.scroll(allTheWay)
	shows("y", "z")
}

func TestOnlyAHugeCommandIsClipped(t *testing.T) {
	if argv := []string{"make", "", "all"}; !slices.Equal(clipped(argv), argv) {
		t.Errorf("got %q", clipped(argv))
	}
	for _, argv := range [][]string{{"echo", strings.Repeat("語", 40_000)}, slices.Repeat([]string{"x"}, 100_000), make([]string, 100_000)} {
		shown := strings.Join(clipped(argv), " ")
		if kept, marked := strings.CutSuffix(shown, "…"); !marked || len(kept) > 1001 || !strings.HasPrefix(strings.Join(argv, " "), kept) {
			t.Errorf("got %.2000q", shown)
		}
	}
}
