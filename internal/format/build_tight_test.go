package format

import (
	"fmt"
	"strings"
	"testing"

	"taskd/internal/format/text"
)

func TestACauseTooLongToFitShowsItsStart(t *testing.T) {
	routine := each(25, "cc -c part%d.c\n")
	for _, c := range []struct{ length, limit, shown int }{{36000, 32000, 500}, {31900, 32000, 500}, {3600, 2000, 500}, {1950, 2000, 500}, {2 * text.ReadSize, 2000, 500}, {400, 300, 113}} {
		cause := "x.c:3:1: error: " + strings.Repeat("é", c.length-16)
		view := failedBuild(t, routine+cause+"\n"+routine, c.limit)
		contains(t, view, "\n"+text.FirstChars(cause, c.shown)+"… [rest of line 26 truncated by taskd]\n")
	}
}

func TestALongCauseThatFitsStaysWhole(t *testing.T) {
	first, second := "x.c:3:1: error: "+strings.Repeat("a", 5000), "y.c:3:1: error: "+strings.Repeat("b", 5000)
	view := failedBuild(t, filler(25)+first+"\n"+filler(25)+second+"\n"+filler(25), 8000)
	equal(t, strings.Contains(view, first+"\n") != strings.Contains(view, second+"\n"), true)
	contains(t, view, first[:text.LineWidth], second[:text.LineWidth])
}

func TestALongLineThatIsNoCauseIsLeftOut(t *testing.T) {
	view := failedBuild(t, "cc -c "+strings.Repeat("-Ipath ", 900)+"\n"+filler(99)+"x.c:3:1: error: no\n", 2000)
	equal(t, strings.Contains(view, "-Ipath"), false)
}

const twoRustErrors = `   Compiling shop v0.1.0 (/home/dev/shop)
error[E0308]: mismatched types
 --> src/main.rs:2:22
  |
2 |     let total: i32 = "forty-two";
  |                ---   ^^^^^^^^^^^ expected 'i32', found '&str'
  |                |
  |                expected due to this

error[E0425]: cannot find value 'totl' in this scope
 --> src/main.rs:3:20
  |
3 |     println!("{}", totl);
  |                    ^^^^
  |
help: a local variable with a similar name exists
  |
3 |     println!("{}", total);
  |                       +

Some errors have detailed explanations: E0308, E0425.
For more information about an error, try 'rustc --explain E0308'.
error: could not compile 'shop' (bin "shop") due to 2 previous errors
`

func TestALabelOutranksASuggestion(t *testing.T) {
	second := strings.Index(twoRustErrors, "error[E0425]")
	first, end := strings.Index(twoRustErrors, "error[E0308]"), strings.Index(twoRustErrors, "Some errors")
	swapped := twoRustErrors[:first] + twoRustErrors[second:end] + twoRustErrors[first:second] + twoRustErrors[end:]
	for limit := 500; limit <= 760; limit += 20 {
		for _, text := range []string{twoRustErrors, swapped} {
			contains(t, failedBuild(t, text, limit), "error[E0308]", "expected 'i32', found '&str'", "error[E0425]")
		}
	}
	contains(t, failedBuild(t, recorded(t, "failures/cargo_build"), 900), "expected `String`, found `usize`", "method not found in `String`")
}

func TestAFailedSubtestOutranksThoseThatPassed(t *testing.T) {
	var runs, verdicts strings.Builder
	for n := range 800 {
		verdict := "PASS"
		fmt.Fprintf(&runs, "=== RUN   TestTotal/case_%[1]d\n    total_test.go:11: checking case %[1]d\n", n)
		if n == 400 {
			verdict = "FAIL"
			runs.WriteString("    total_test.go:13: total = 41, want 42\n")
		}
		fmt.Fprintf(&verdicts, "    --- %s: TestTotal/case_%d (0.00s)\n", verdict, n)
	}
	text := "=== RUN   TestTotal\n" + runs.String() + "--- FAIL: TestTotal (0.01s)\n" + verdicts.String() + "FAIL\nFAIL\tshop\t0.02s\nFAIL\n"
	for _, limits := range []budget{{32000, 8}, {32000, 10}, {32000, 12}, {400, 0}, {600, 0}} {
		c := trial{text: text, chars: limits.chars, lines: limits.lines, failed: true}
		view := render(t, c.source(), c.options("auto")).Content
		contains(t, view, "total = 41, want 42")
		if limits.lines == 8 && strings.Contains(view, "case 799") {
			t.Errorf("a subtest that passed is shown in\n%s", view)
		}
	}
}
