package format

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// causes holds, for each recorded failure, parts of the lines that explain it. They are model-labelled.
var causes = map[string][]string{
	"cargo_build":  {"error[E0308]: mismatched types", "--> src/lib.rs:50:25", "expected `String`, found `usize`", "error[E0599]: no method named", "error[E0382]: borrow of moved value", "--> src/lib.rs:55:5"},
	"cargo_test":   {"panicked at src/lib.rs:197:5", "failed: rounding to tens", "left: 19", "right: 20"},
	"eslint_check": {"src/invoice.js", "'sumLines' is not defined"},
	"gcc_compile":  {"order_sum.c:3:13: error:", "3 |   return o->totl + shipping;", "order_sum.c:3:20: error:"},
	"go_build":     {"undefined: loadCart", "undefined: loadAddress"},
	"go_race":      {"WARNING: DATA RACE", "stock_test.go:40 +0x33", "stock_test.go:41 +0x118", "--- FAIL: TestReserve"},
	"go_test":      {"Discount(200, 10) = 190, want 180", "--- FAIL: TestDiscount/ten_percent", "panic: runtime error: index out of range", "invoice_test.go:15"},
	"gradle_test":  {"OrderTest > addsTax FAILED", "expected:<120> but was:<119>", "OrderTest.java:10"},
	"jest_test":    {"● adds the tax", `-   "tax": 20`, `+   "tax": 19`, "order.test.js:9:17"},
	"make_link":    {"in function `main'", "undefined reference to `round_price'"},
	"maven_test":   {"addsTax(shop.OrderTest)", "AssertionError: gross price expected:<120> but was:<119>", "OrderTest.java:10"},
	"mypy_check":   {`Name "postage" is not defined`, "Incompatible types in assignment", `Argument 1 to "tax"`},
	"node_test":    {"refunds the postage", "95 !== 100", "shop.test.js:24"},
	"npm_install":  {"ERESOLVE unable to resolve", "Found: ui@2.0.0", `peer ui@"^1.0.0" from charts@1.0.0`},
	"npm_script":   {"Cannot find module './config/production'", "- /home/dev/shop/bundle.js"},
	"py_test":      {`>       assert order ==`, "{'tax': 19} != {'tax': 20}", `>       assert rate("FR") == 20`, "E       KeyError: 'FR'"},
	"ruff_check":   {"`os` imported but unused", "total.py:1:8", "Undefined name `postage`", "total.py:5:26"},
	"tsc_check":    {"error TS2322", "Type 'string' is not assignable to type 'number'", "error TS2551"},
	"vitest_test":  {"FAIL  order.test.js > adds the tax", "AssertionError: expected", `-   "tax": 20`, "order.test.js:9:17"},
}

// prefixed puts a text before each line. The text has the line's number in place of "%".
func prefixed(prefix, text string) string {
	var out strings.Builder
	for i, line := range splitLines(text) {
		fmt.Fprintln(&out, strings.Replace(prefix, "%", fmt.Sprintf("%03d", i), 1)+line)
	}
	return out.String()
}

const actionsStamp = "2026-01-02T03:04:05.1234%Z "

// settings returns the ways in which a tool's output reaches a log. The job is
// written after the layout of GitHub Actions, with harmless errors in its other steps.
func settings(t *testing.T) map[string]func(string) string {
	job := func(text string) string {
		return strings.Replace(readFile(t, "testdata/actions-job.txt"), "{output}\n", text, 1)
	}
	return map[string]func(string) string{
		"as it is":   func(text string) string { return text },
		"CRLF":       crlf,
		"timestamps": func(text string) string { return prefixed(actionsStamp, text) },
		"Actions":    func(text string) string { return "\ufeff" + prefixed(actionsStamp, job(text)) },
		"gh run":     func(text string) string { return prefixed("ci\tCheck\t"+actionsStamp, job(text)) },
		"docker":     func(text string) string { return job(prefixed("#12 3.% ", text)) },
		"compose":    func(text string) string { return prefixed("shop-1  | ", text) },
	}
}

func TestAutoKeepsTheCauseOfRealFailures(t *testing.T) {
	files, _ := filepath.Glob("testdata/failures/*.log")
	for _, file := range files {
		tool, _, _ := strings.Cut(filepath.Base(file), ".")
		for setting, wrap := range settings(t) {
			t.Run(filepath.Base(file)+"/"+setting, func(t *testing.T) {
				c := trial{text: wrap(readFile(t, file)), chars: 2000, failed: true}
				c.check(t, "auto")
				view := render(t, c.source(), c.options("auto")).Content
				equal(t, len(causes[tool]) > 0, true)
				for _, cause := range causes[tool] {
					if !strings.Contains(view, cause) {
						t.Fatalf("%q is missing from\n%s", cause, view)
					}
				}
			})
		}
	}
}

func failedBuild(t *testing.T, text string, maxChars int) string {
	t.Helper()
	c := trial{text: text, chars: maxChars, failed: true}
	c.check(t, "build")
	return render(t, c.source(), c.options("build")).Content
}

// filler is routine output that does not fold.
func filler(lines int) string { return each(lines, "Compiling part%d\n") }

func TestBuildKeepsBothEndsAndTheErrorBetween(t *testing.T) {
	const cause = "a.c:1:2: error: no such thing\n    1 | thing();\n      | ^~~~~\n"
	view := failedBuild(t, filler(500)+cause+filler(500), 8000)
	contains(t, view, cause)
	equal(t, strings.HasPrefix(view, filler(10)), true)
	equal(t, strings.HasSuffix(view, strings.TrimPrefix(filler(500), filler(470))), true)

	want := "... [500 lines truncated by taskd: 1-500] ...\n" + cause + "... [500 lines truncated by taskd: 504-1003] ...\n"
	equal(t, failedBuild(t, filler(500)+cause+filler(500), len(want)+8), want)
}

func TestWarningsComeAfterErrors(t *testing.T) {
	const warning, cause = "b.c:1:2: warning: this is never used\n", "a.c:1:2: error: there is no such thing\n"
	text := filler(200) + cause + filler(200) + warning + filler(200)
	contains(t, failedBuild(t, text, 4000), cause, warning)
	tight := failedBuild(t, text, 160)
	contains(t, tight, cause)
	equal(t, strings.Contains(tight, warning), false)
}

func TestRepeatsAreCounted(t *testing.T) {
	equal(t, failedBuild(t, "start\n"+strings.Repeat("waiting\n", 99999)+"end\n", 999), "start\nwaiting [repeated 99999 times]\nend\n")
	equal(t, failedBuild(t, each(50, "03:04:%02d waiting\n"), 999), "03:04:01 waiting [repeated 50 times]\n")
}

func TestAProgressBarKeepsItsLastState(t *testing.T) {
	for _, states := range []int{100, 100000} {
		src := source("start\n" + each(states, "\r\x1b[Kfetched %d files") + "\n")
		view := render(t, src, options("auto", 32000))
		equal(t, view.Content, fmt.Sprintf("start\nfetched %d files\n", states))
		equal(t, view.Truncated && view.Name == "build" && view.Cursor == src.Size, true)
	}
}

func TestTheCauseSurvivesALogTooLongToHold(t *testing.T) {
	const cause = "--- FAIL: TestTax (0.00s)\n    tax_test.go:9: got 19, want 20\n"
	noise := each(1<<16, "request %d failed, and will be sent again\nrequest served\n")
	contains(t, failedBuild(t, filler(10)+noise+cause+noise+"last\n", 8000), filler(10), cause, "last\n")
}

func TestEachMarkerOpensItsLines(t *testing.T) {
	text := recorded(t, "failures/go_test")
	src := source(text)
	src.Marks = []Mark{markIn(text, 1000), markIn(text, 4000)}
	var joined string
	for _, row := range splitLines(failedBuild(t, text, 1500)) {
		if _, from, to, ok := parseMarker(row); ok {
			joined += render(t, src, Options{Lines: LineRange{First: int64(from), Last: int64(to)}, MaxChars: 32000}).Content
		} else {
			joined += row + "\n"
		}
	}
	equal(t, joined, text)
}

func TestLineNumbersStayTrueAcrossAGap(t *testing.T) {
	const cause = "a.c:1:2: error: no such thing\n"
	text := filler(1000) + cause + filler(100)
	view := render(t, gapped(text, 100, 15000), options("build", 250))
	contains(t, view.Content, "[Truncated. Partial output, 14900 bytes dropped", ": 1-998] ...\nCompiling part999\nCompiling part1000\n"+cause, "-1101] ...\n")
}

// In each log a harmless error stands nearer to the end than the cause, and there is room for one.
func TestContextTellsTheCause(t *testing.T) {
	const cause, harmless = "error: the tax table is gone\n", "error: the cache is not there\n"
	step := func(name string) string { return "##[group]Run " + name + "\nshell: bash\n##[endgroup]\n" }
	const exit = "##[error]Process completed with exit code 1.\n"
	pad := filler(60)
	for name, text := range map[string]string{
		"a later step":         step("a") + cause + pad + exit + step("b") + pad + harmless + pad,
		"a script's own group": step("a") + "##[group]Run tests\n" + cause + pad + "##[endgroup]\n##[group]Run reports\n##[endgroup]\n" + exit + step("b") + pad + harmless + pad,
		"a step's script":      step("a") + cause + pad + "##[group]Run b\n" + harmless + "shell: bash\n" + pad + "##[endgroup]\n",
		"a section of GitLab":  "section_start:1:a\r\x1b[0Kbuild\n" + cause + pad + "ERROR: Job failed\nsection_start:2:b\r\x1b[0Kclean\n" + pad + harmless + pad,
		"a test that passed":   "=== RUN   TestA\n" + cause + "--- FAIL: TestA\n" + pad + "=== RUN   TestB\n" + harmless + "--- PASS: TestB\n" + pad,
		"a docker stage":       "#5 0.100 " + cause + pad + "#6 0.100 " + harmless + "#6 DONE 0.2s\n" + pad,
		"a debug message":      "web:build: " + cause + pad + "[DEBUG] " + harmless + pad,
		"a program's own log":  cause + pad + "[Jan 02 03:04:05] " + harmless + pad,
	} {
		t.Run(name, func(t *testing.T) {
			for limit := 130; limit < 400; limit += 10 {
				view := failedBuild(t, pad+text, limit)
				if strings.Contains(view, cause) {
					equal(t, strings.Contains(view, harmless), false)
					return
				}
			}
			t.Error("the cause is never shown")
		})
	}
}

func TestBuildLeavesOutRoutineWhereNothingFailed(t *testing.T) {
	var log strings.Builder
	for n := range 300 {
		fmt.Fprintf(&log, "Copied picture %d to the site.\n", n)
	}
	view := render(t, source(log.String()), options("build", 32000))
	equal(t, fmt.Sprint(view.Gaps), "[{11 270}]")
}
