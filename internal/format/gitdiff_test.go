package format

import (
	"strings"
	"testing"
)

func input(t *testing.T, name string) string { return readFile(t, "testdata/inputs/"+name) }

// diffOf has a header long enough for the view to be shorter than the diff.
func diffOf(hunks string) string {
	return "diff --git a/a b/a\nindex " + strings.Repeat("1", 100) + ".." + strings.Repeat("2", 100) + "\n--- a/a\n+++ b/a\n" + hunks
}

// inColour makes the first line bold, as git does.
func inColour(diff string) string { return "\x1b[1m" + strings.Replace(diff, "\n", "\x1b[m\n", 1) }

func diffView(t *testing.T, diff string) string {
	t.Helper()
	view := render(t, source(diff), options("git-diff", 9999))
	equal(t, view.Name, "git-diff")
	return view.Content
}

func TestADiffOfWordsShowsItsChange(t *testing.T) {
	diff := input(t, "word.diff")
	equal(t, render(t, source(diff), options("auto", 9999)).Content, "=== a.txt (not counted)\n"+diff[strings.Index(diff, "@@"):])
}

func TestAHunkInDoubtIsQuotedWhole(t *testing.T) {
	for name, hunk := range map[string]string{
		"words":                "@@ -1,3 +1,3 @@\none\n[-two-]{+2+}\nthree\n",
		"words of a list":      "@@ -1,2 +1,2 @@\n- one\n- [-two-]{+2+}\n",
		"words that add up":    "@@ -1,2 +1,2 @@\n- one\n+ one\n [-two-]{+2+}\n",
		"words as porcelain":   "@@ -1 +1 @@\n rule \n-two\n+2\n~\n",
		"too few lines":        "@@ -1,9 +1,9 @@\n one\n-two\n+2\n",
		"too many lines":       "@@ -1,2 +1,2 @@\n one\n-two\n+2\n+3\n",
		"combined, too few":    "@@@ -1,5 -1,5 +1,9 @@@\n  one\n++two\n",
		"combined, with words": "@@@ -1,2 -1,2 +1,2 @@@\n  one\n  [-two-]{+2+}\n",
		"no counts":            "@@ @@\n one\n-two\n",
	} {
		t.Run(name, func(t *testing.T) {
			sound := "@@ -20,2 +20,2 @@\n context\n-old\n+new\n"
			equal(t, diffView(t, diffOf(hunk+sound)), "=== a (not counted)\n"+hunk+strings.Replace(sound, " context\n", "", 1))
		})
	}
}

func TestAHunkWithoutSignsIsQuotedWhole(t *testing.T) {
	const hunk = "@@ -1,2 +1,2 @@\n  one\n  two2\n" // --color-words, with its colours lost
	contains(t, diffView(t, diffOf(hunk)), hunk)
}

func TestColouredWordsBecomeMarks(t *testing.T) {
	for line, want := range map[string]string{
		"  rule \x1b[31mtwo\x1b[m\x1b[32m2\x1b[m of it":         "  rule [-two-]{+2+} of it",
		"  rule \x1b[31m[-two-]\x1b[m\x1b[32m{+2+}\x1b[m of it": "  rule [-two-]{+2+} of it",
		"\x1b[32mall new\x1b[m":                                 "{+all new+}",
		"  rule \x1b[35mtwo\x1b[m":                              "  rule ^[[35mtwo^[[m",
	} {
		diff := inColour(diffOf("\x1b[36m@@ -1,2 +1,2 @@\x1b[m\n  one\x1b[m\n" + line + "\n"))
		equal(t, diffView(t, diff), "=== a (not counted)\n@@ -1,2 +1,2 @@\n  one\n"+want+"\n")
	}
}

func TestACombinedDiffKeepsTheChangesOfEachParent(t *testing.T) {
	const header, changes = "@@@@ -1,2 -1,2 -1,2 +1,2 @@@@\n", "-   first\n -  second\n  - third\n+++ merged\n"
	equal(t, diffView(t, diffOf(header+"    same\n"+changes)), "=== a (+1 -3)\n"+header+changes)
}

func TestAChangeThatDoesNotPrintShows(t *testing.T) {
	contains(t, diffView(t, input(t, "line-ends.diff")), "-one\n-two\n-three\n+one^M\n+two^M\n+three\n\\ No newline at end of file\n")
	for added, want := range map[string]string{
		"+a b\r":       "+a b^M",
		"+a\rb":        "+a^Mb",
		"+\fa b":       "+^La b",
		"+a \x1b[1mb":  "+a ^[[1mb",
		"+a b\u0085":   "+a b<U+0085>",
		"+a b\x00\x7f": "+a b^@^?",
	} {
		diff := diffOf("@@ -1 +1 @@\n-a b\n" + added + "\n")
		equal(t, diffView(t, diff), "=== a (+1 -1)\n@@ -1 +1 @@\n-a b\n"+want+"\n")
		equal(t, diffView(t, crlf(diff)), diffView(t, diff)) // as from a task with a terminal
	}
}

func TestALongLineIsCutAroundItsChange(t *testing.T) {
	contains(t, diffView(t, input(t, "long-line.diff")), "x old\n+…x", "x new\n")
	for _, column := range []int{0, 399, 498, 500, 702, 5000, 300000} {
		for _, filler := range []string{"x", "é", "😀"} {
			start, end := strings.Repeat(filler, column), strings.Repeat("y", 2000)
			for name, hunk := range map[string]string{
				"a pair":        "@@ -1 +1 @@\n-" + start + "OLD" + end + "\n+" + start + "NEW" + end + "\n",
				"among others":  "@@ -1 +1,2 @@\n-" + start + "OLD" + end + "\n+" + end + "\n+" + start + "NEW" + end + "\n",
				"the line ends": "@@ -1 +1 @@\n-" + start + "OLD\n\\ No newline at end of file\n+" + start + "NEW" + end + "\n",
			} {
				for _, diff := range []string{diffOf(hunk), crlf(diffOf(hunk)), inColour(diffOf(strings.ReplaceAll(hunk, "\n+", "\n\x1b[32m+\x1b[m\x1b[32m")))} {
					view := diffView(t, diff)
					if !strings.Contains(view, "OLD") || !strings.Contains(view, "NEWyyy") {
						t.Errorf("%s, after %d times %s: the change is not in\n%s", name, column, filler, view)
					}
				}
			}
		}
	}
	contains(t, diffView(t, diffOf("@@ -1 +1 @@\n"+strings.Repeat("word ", 900)+"[-two-]{+2+} end\n")), "word [-two-]{+2+} end\n")
}
