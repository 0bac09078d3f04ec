package format

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskd/internal/format/excerpt"
	"taskd/internal/format/text"
)

// A briefCase is a run, as the daemon describes it to the view.
type briefCase struct {
	text, command            string
	failed, stopped, growing bool
	attemptStart             int
	baseline                 string
	chars, lines             int
}

func (c briefCase) view(t *testing.T) View {
	t.Helper()
	src, opt := source(c.text), options("brief", 32000)
	if c.chars > 0 {
		opt.MaxChars = c.chars
	}
	opt.MaxLines, opt.Failed, opt.Stopped, opt.AttemptStart = c.lines, c.failed || c.stopped, c.stopped, int64(c.attemptStart)
	src.Growing, opt.Argv = c.growing, []string{"/bin/sh", "-c", c.command}
	if c.baseline != "" {
		opt.Baseline = &Baseline{Source: source(c.baseline), Name: "task 11"}
	}
	view := render(t, src, opt)
	if view.Name == "brief" {
		if err := (trial{text: c.text, lines: c.lines}).checkBrief(view, false); err != nil {
			t.Fatalf("%v in\n%s", err, view.Content)
		}
	}
	return view
}

// passing is the output of so many tests of Go that pass.
func passing(tests int) string {
	return each(tests, "=== RUN   TestCart%[1]d\n--- PASS: TestCart%[1]d (0.00s)\n")
}

func lacks(t *testing.T, view string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(view, part) {
			t.Errorf("%q should not be in\n%s", part, view)
		}
	}
}

func atMost(t *testing.T, view string, chars int) {
	t.Helper()
	if text.Chars(view) > chars {
		t.Errorf("%d characters are more than %d:\n%s", text.Chars(view), chars, view)
	}
}

func TestBriefShowsShortOutputWhole(t *testing.T) {
	for _, name := range []string{"outputs/ls.colour", "outputs/clone", "runs/rspec.pass"} {
		output := recorded(t, name)
		view := briefCase{text: output, failed: true}.view(t)
		equal(t, view.Content, Plain(output))
		equal(t, view.Truncated, false)
	}
	equal(t, briefCase{text: "\x1b[31mstart\x1b[0m\r\n" + each(100000, "\rfetched %d files") + "\nGo on? "}.view(t).Content, "start\nfetched 100000 files\nGo on? ")
	equal(t, briefCase{}.view(t), View{Name: "brief", Failures: []Failure{}, NoLongerFailing: []string{}})

	limit := passing(200)[:briefOutput-1] + "\n"
	equal(t, briefCase{text: limit}.view(t).Content, limit)
	equal(t, briefCase{text: "\n" + limit}.view(t).Truncated, true)

	const lineEnds = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-one\n+one\r\n"
	equal(t, briefCase{text: lineEnds}.view(t).Content, lineEnds)
}

func TestBriefLeavesTextThatWasAskedForAsItIs(t *testing.T) {
	failure, code := recorded(t, "runs/pytest.two"), readFile(t, "cause/cues.go")
	rows := each(300, "%d|cart|error|the payment failed\n")
	for _, c := range []briefCase{
		{text: code},
		{text: failure, command: `bash -lc "cd logs && timeout 5 cat failed.log"`},
		{text: failure, command: `find . -name '*.log' -exec cat {} +`},
		{text: "# Usage\n\n```\n" + failure + "```\n"},
		{text: "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 7\n" + rows, command: "python3 report.py"},
		{text: code, command: "sed -n 1,200p cause/cues.go"},
		{text: failure, command: "cd logs && cat failed.log 2>&1 | head -200"},
		{text: failure + "cat: nope: No such file or directory\n", command: "cat failed.log nope", failed: true},
		{text: recorded(t, "runs/pytest.pass"), command: "pytest -v | tail -200"},
		{text: passing(150), command: "go test -v | grep Cart"},
		{text: passing(500), command: "TASKD_PLAIN=1 go test -v"},
		{text: failure, command: "taskctl run -- pytest", failed: true},
		{text: strings.Repeat(recorded(t, "outputs/diff"), 3)},
		{text: strings.Repeat(recorded(t, "outputs/diff"), 3), command: "git -C shop diff --exit-code", failed: true},
		{text: strings.Repeat(recorded(t, "outputs/grep"), 9), command: "grep -rn error ."},
		{text: strings.Repeat(recorded(t, "outputs/ls"), 9)},
		{text: "[\n" + each(200, "  {\"id\": %d, \"error\": \"failed\"},\n") + "  {}\n]\n", command: "./audit", failed: true},
		{text: rows, command: "sqlite3 shop.db 'select * from orders'"},
		{text: rows, command: "python3 report.py"},
	} {
		equal(t, len(c.text) > briefOutput, true)
		if view := c.view(t); view.Truncated || strings.ReplaceAll(view.Content, "\r", "") != Plain(c.text) {
			t.Errorf("the output of %q became\n%s", c.command, view.Content)
		}
	}
	for _, command := range []string{"sed -i s/a/b/ shop.py && pytest", "cat >shop.py <<E\nx\nE\npytest", "pytest | tee log"} {
		equal(t, briefCase{text: recorded(t, "runs/pytest.pass"), command: command}.view(t).Truncated, true)
	}
}

func TestBriefPastTheLimitGivesTheViewOfItsKindOrBothEnds(t *testing.T) {
	diff := briefCase{text: strings.Repeat(recorded(t, "outputs/diff"), 30), chars: 3000}.view(t)
	equal(t, diff.Name, "git-diff")
	contains(t, diff.Content, "[Brief: the git-diff view. Full output: /out/1.output]\n", "\n=== cart.txt (+1 -1)\n")

	equal(t, briefCase{text: numbered(1, 1000), command: "cat x", lines: 6}.view(t).Content,
		"[Brief: 4 of 1000 lines. Full output: /out/1.output]\nline 1\nline 2\n[… 3-998 text, 996 lines]\nline 999\nline 1000\n")
	long := briefCase{text: numbered(1, 100000)}.view(t).Content
	contains(t, long, numbered(1, 1000), numbered(99000, 100000))

	oneLine := briefCase{text: `{"first":1,` + strings.Repeat(`"é":0,`, 200000) + `"last":2}`, chars: 3000}.view(t).Content
	contains(t, oneLine, "\n{\"first\":1,", "… [part of line 1 truncated by taskd] …", `"last":2}`)
}

func TestBriefGivesTheResultsOfARunThatPassed(t *testing.T) {
	for tool, results := range map[string][]string{
		"cargo_test": {"test result: ok. 87 passed", "warning: unused variable: `spare`", "--> src/lib.rs:4:41"},
		"go_test":    {"BenchmarkSlug-2", "BenchmarkGross-2", "coverage: 100.0%", "ok  \tshop"},
		"jest":       {"Tests:       88 passed", "All files |     100", " shop.js  |"},
		"make_c":     {"unused variable ‘spare’ [-Wunused-variable] [and 11 more like it: ", "refund.c:", "main.c:3:26: warning: comparison", "orders priced: 1200"},
		"maven":      {"Tests run: 27, Failures: 0", "BUILD SUCCESS", "File encoding has not been set", "Using platform encoding"},
		"minitest":   {"87 runs, 15 assertions"},
		"mocha":      {"88 passing"},
		"node_spec":  {"ℹ pass 88", "ℹ fail 0"},
		"node_tap":   {"# pass 88", "# fail 0"},
		"pytest":     {"88 passed, 1 warning", "DeprecationWarning: shop.legacy()", "TOTAL        12"},
		"unittest":   {"Ran 77 tests", "\nOK\n"},
		"vitest":     {"Tests  88 passed"},
	} {
		t.Run(tool, func(t *testing.T) {
			output := recorded(t, "runs/"+tool+".pass")
			view := briefCase{text: output}.view(t).Content
			contains(t, view, results...)
			lacks(t, view, "--- PASS", "PASSED", "✓ can", "... ok", "cc -Wall")
			if strings.Contains(output, "the stock service is down") {
				contains(t, view, "the stock service is down")
			}
			atMost(t, view, toolAim)
		})
	}
}

// A labelledRun is a line of labels.jsonl, whose causes are model-labelled.
type labelledRun struct {
	Log, Baseline string
	Cause         []string
}

func labelledRuns(t *testing.T) (runs []labelledRun) {
	for _, folder := range []string{"testdata/runs", "testdata/failures"} {
		for _, line := range splitLines(readFile(t, folder+"/labels.jsonl")) {
			var run labelledRun
			if err := json.Unmarshal([]byte(line), &run); err != nil {
				t.Fatal(err)
			}
			run.Log = filepath.Join(folder, run.Log)
			if run.Baseline != "" {
				run.Baseline = readFile(t, filepath.Join(folder, run.Baseline))
			}
			runs = append(runs, run)
		}
	}
	return runs
}

func collapsed(view string) string { return strings.Join(strings.Fields(view), " ") }

func TestBriefGivesEachCauseOfAFailure(t *testing.T) {
	for _, run := range labelledRuns(t) {
		t.Run(filepath.Base(run.Log), func(t *testing.T) {
			output := readFile(t, run.Log)
			view := briefCase{text: output, command: "make check", failed: true}.view(t).Content
			contains(t, collapsed(view), run.Cause...)
			atMost(t, view, toolAim*9/8)
			equal(t, briefCase{text: output, command: "make check | tee log"}.view(t).Content, view)
			equal(t, briefCase{text: "\ufeff" + crlf(output), command: "make check", failed: true}.view(t).Content, view)
			contains(t, collapsed(briefCase{text: output, failed: true, baseline: run.Baseline}.view(t).Content), run.Cause...)

			inJob := briefCase{text: settings(t)["Actions"](output), failed: true}.view(t).Content
			contains(t, collapsed(inJob), append(run.Cause, "##[group]Run ./scripts/check.sh", "Process completed with exit code 1")...)
			lacks(t, inJob, "2026-01-02T03:04:05", "database is not ready", `role "root"`)
			atMost(t, inJob, 2*toolAim)

			fromGH := briefCase{text: settings(t)["gh run"](output), failed: true}.view(t).Content
			contains(t, collapsed(fromGH), run.Cause...)
			equal(t, strings.Count(fromGH, "ci\tCheck\t"), 1)
		})
	}
}

func TestBriefNamesEachOfLikeFailuresWithItsValues(t *testing.T) {
	for _, tool := range []string{"cargo_test", "chai", "go_test", "jest", "minitest", "mocha", "node_spec", "node_tap", "pytest", "pytest_short", "rspec", "unittest", "vitest"} {
		t.Run(tool, func(t *testing.T) {
			view := briefCase{text: recorded(t, "runs/"+tool+".many"), failed: true}.view(t)
			contains(t, view.Content, " [and 11 more like it: ", "new_cart", "new_coupon", "new-coupon", "new_invoice", "new_basket", "USD")
			equal(t, len(view.Failures), 13)
		})
	}
}

func TestBriefNamesManyDistinctErrors(t *testing.T) {
	var output string
	var names []string
	for n := range 40 {
		names = append(names, "‘"+strings.Repeat("a", n/8+1)+strings.Repeat("b", n%8+1)+"’ undeclared")
		output += fmt.Sprintf("cc -c f%[1]d.c\nf%[1]d.c:3:9: error: %[2]s\n    3 |   return x;\n      |          ^\n", n, names[n])
	}
	contains(t, briefCase{text: output, failed: true}.view(t).Content, names...)
}

func TestBriefInTwentyLinesKeepsBothBugs(t *testing.T) {
	contains(t, briefCase{text: recorded(t, "runs/jest.two"), failed: true, lines: 20}.view(t).Content,
		"● adds the tax", "Received: 119", "shop.test.js:45", "● ships to France", "TypeError", "shop.js:2:44", "2 failed")
}

func TestBriefInFewCharactersGivesTheMessageAndThePlaceFirst(t *testing.T) {
	for name, essentials := range map[string][]string{
		"cargo_test.two":  {"src/lib.rs:152:29", "left: 119", "right: 120"},
		"go_test.many":    {`shop_test.go:46: got "new_cart"`},
		"jest.two":        {"shop.test.js:45:17", "Expected: 120", "Received: 119"},
		"maven.two":       {"Shop.java:3", "NumberFormatException"},
		"mocha.two":       {"shop.test.js:46:10", "119 !== 120"},
		"node_tap.two":    {"shop.test.js:46:10", "119 !== 120"},
		"pytest.two":      {"test_shop.py:150", "assert 119 == 120"},
		"rspec.two":       {"shop_spec.rb:76", "expected: 120", "got: 119"},
		"rustc.many":      {"shop.rs:16:5", "mismatched types", "expected `String`, found `u32`"},
		"shellcheck.many": {"deploy.sh line 3:", "SC2164"},
		"tape.many":       {"shop.test.js:51:7", "'new-cart'", "'new_cart'"},
		"unittest.two":    {`shop.py", line 8`, "JSONDecodeError"},
	} {
		for chars := 300; chars <= 800; chars += 100 {
			t.Run(fmt.Sprint(name, "/", chars), func(t *testing.T) {
				view := briefCase{text: recorded(t, "runs/"+name), failed: true, chars: chars}.view(t).Content
				contains(t, view, essentials...)
				atMost(t, view, chars)
			})
		}
	}
	contains(t, briefCase{text: recorded(t, "runs/pytest.two"), failed: true, chars: 500}.view(t).Content, "shop.py:8", "JSONDecodeError")
}

func TestBriefGivesEachLabelOfAToolThatNoFamilyKnows(t *testing.T) {
	for _, setting := range []string{"as it is", "Actions"} {
		view := briefCase{text: settings(t)[setting](recorded(t, "runs/shellcheck.many")), failed: true}.view(t).Content
		contains(t, view, "line 3:\ncd \"$folder\"\n^----------^ SC2164", "line 4:\ncp $folder/cart.csv",
			"SC2154", "SC3014", "line 17:", "SC2045 (error)", "SC2115", "SC2162", "answer appears unused", "today appears unused", "SC2006")
	}
}

func TestBriefGivesTheLabelsOfEachDiagnostic(t *testing.T) {
	view := briefCase{text: recorded(t, "runs/rustc.many"), failed: true}.view(t).Content
	contains(t, view, "expected `String`, found `u32`", "expected `String` because of return type", "expected `String`, found `&str`",
		"expected `u32`, found `f64`", "expected `u64`, found `u32`", "expected `u8`, found `u32`", "immutable borrow later used here")
	atMost(t, view, toolAim)
}

func TestBriefNamesTheTestOfAnAssertionInTAP(t *testing.T) {
	contains(t, briefCase{text: recorded(t, "runs/tape.two"), failed: true}.view(t).Content, "# adds the tax\nnot ok 42", "# ships to France\nnot ok 87")
	many := briefCase{text: recorded(t, "runs/tape.many"), failed: true}.view(t).Content
	contains(t, many, "# makes a slug of cart\n", "slug of order", "'new_order'", "# opens an order\n")
	lacks(t, briefCase{text: recorded(t, "runs/node_tap.two"), failed: true}.view(t).Content, "# Subtest")
}

func TestBriefTellsTestsApartByTheirNumbers(t *testing.T) {
	passing := each(100, "ok %[1]d handles case %[1]d\n")
	output := "not ok 101 handles case 101\n" + passing + "not ok 102 handles case 102\n# (in test file b.bats, line 9)\n#   `ls /nope' failed\n" + passing
	contains(t, briefCase{text: output, failed: true}.view(t).Content, "not ok 101", "not ok 102", "line 9", "ls /nope")
}

func TestALintersWarningsAloneAreNoFailure(t *testing.T) {
	output := each(40, "/shop/m%d.js\n  1:5  warning  Unexpected console statement  no-console\n\n") + "✖ 40 problems (0 errors, 40 warnings)\n"
	contains(t, briefCase{text: output}.view(t).Content, "/shop/m1.js\n", "no-console [and 39 more like it: /shop/m2.js:1; ", "40 problems")
}

func TestALinterThatFailsOnWarningsGivesTheDistinctOnes(t *testing.T) {
	view := briefCase{text: recorded(t, "runs/shellcheck_gcc.many"), failed: true}.view(t).Content
	contains(t, view, "[SC2164] [and 12 more like it: deploy.sh:21, 22", "SC2154", "SC3014", "SC2115", "answer appears unused")
}

func TestUnrelatedTestsThatShareAHelperAreNotAlike(t *testing.T) {
	report := func(name, message string) string {
		return fmt.Sprintf("=== RUN   %[1]s\n    check_test.go:14: On %[2]s\n--- FAIL: %[1]s (0.00s)\n", name, message)
	}
	passing := passing(60)
	view := briefCase{text: report("TestSize", "size, got kB") + passing + report("TestRank", "rank, got 2th") + passing + "FAIL\n", failed: true}.view(t).Content
	contains(t, view, "On size", "On rank")
}

func TestBriefShowsTheEndOfAFailureThatNamesNoError(t *testing.T) {
	view := briefCase{text: each(3000, "step %d of the import\n") + "the widget count is off\n", failed: true}.view(t).Content
	contains(t, view, "the widget count is off\n")
	atMost(t, view, briefOutput)
	numbers := briefCase{text: each(9000, "%d\n"), failed: true}.view(t).Content
	contains(t, numbers, "]\n1\n2\n", "\n8996\n8997\n8998\n8999\n9000\n")
	atMost(t, numbers, 500)
}

func TestBriefShowsWhatWasRunning(t *testing.T) {
	for name, c := range map[string]struct {
		stopped bool
		running []string
	}{
		"go_test.hang":      {false, []string{"test timed out after 2s", "TestReserve (2s)", "shop.go:16", "shop_test.go:86", "[select (no cases)]:", " repeat"}},
		"go_deadlock.hang":  {false, []string{"all goroutines are asleep", "=== RUN   TestReserve", "shop.go:16"}},
		"go_quit.hang":      {true, []string{"=== RUN   TestReserve", "shop.go:16"}},
		"go_stopped.hang":   {true, []string{"=== RUN   TestReserve"}},
		"cargo_test.hang":   {true, []string{"test waits_for_the_payment ... "}},
		"pytest.hang":       {true, []string{"test_payment Timeout", "line 159 in test_payment"}},
		"pytest_short.hang": {true, []string{"test_shop.py::test_payment"}},
		"java_threads.hang": {true, []string{"Java-level deadlock", `"repricer"`, "Shop.java:6", "Shop.java:11"}},
		"jest.hang":         {false, []string{"● waits for the payment", "Exceeded timeout of 500 ms", "shop.test.js:90"}},
		"mocha.hang":        {false, []string{"1) waits for the payment", "Timeout of 2000ms exceeded"}},
		"make_c.signal":     {false, []string{"./shop && true", "Segmentation fault"}},
	} {
		t.Run(name, func(t *testing.T) {
			view := briefCase{text: recorded(t, "runs/"+name), failed: true, stopped: c.stopped}.view(t).Content
			contains(t, view, c.running...)
			lacks(t, view, "/src/runtime/", "/src/testing/", "threading.py", "java.base", "--- PASS")
			atMost(t, view, unknownAim)
			equal(t, strings.Count(view, "shop.TestReserve.func1()") <= 2, true)
		})
	}
}

func TestBriefShowsTheLatestRoundOrAttempt(t *testing.T) {
	tsc := briefCase{text: recorded(t, "runs/tsc_watch.two"), growing: true}.view(t).Content
	contains(t, tsc, "of 73 lines, from the latest round. ", "[… 1-64 earlier rounds]\n", "TS2322", "Found 1 error")
	lacks(t, tsc, "TS2339")

	node := briefCase{text: recorded(t, "runs/node_watch.two"), growing: true}.view(t).Content
	contains(t, node, "✖ ships to France", "ℹ fail 1")
	lacks(t, node, "119", "more like it")

	first, second := recorded(t, "runs/jest.many"), recorded(t, "runs/jest.two")
	for _, c := range []briefCase{
		{text: first + second, failed: true, attemptStart: len(first)},
		{text: first + "\x1b[2J\x1b[3J\x1b[H" + second, growing: true},
		{text: "run at 10:00\n" + first + "run at 10:05\n" + second, growing: true},
	} {
		view := c.view(t).Content
		contains(t, view, "from the latest ", "● adds the tax", "2 failed")
		lacks(t, view, "new_cart", "13 failed")
	}
	contains(t, briefCase{text: first, failed: true, attemptStart: len(first)}.view(t).Content, "new_cart") // the next has printed nothing
}

func TestABaselineIsEvidence(t *testing.T) {
	const harmless, quiet, loud = "error: the probe for libfoo failed\n", "the widget count is off\n", "error: the tax table is gone\n"
	random := seeded()
	var steps string // too many, and too unlike each other, for any to stand out
	for range 1000 {
		steps += fmt.Sprintln("copied", newWord(random), "to", newWord(random))
	}
	steps = strings.ReplaceAll(steps, "copied", "the widget has been copied from")
	passed := steps + harmless + steps + steps
	contains(t, briefCase{text: steps + harmless + steps + quiet + steps, failed: true, baseline: passed}.view(t).Content, ", compared with task 11. ", quiet)

	view := briefCase{text: steps + loud + steps + harmless + steps, failed: true, baseline: passed, lines: 4}.view(t).Content
	contains(t, view, loud)
	lacks(t, view, harmless)

	// The cause stands in the run that passed too.
	contains(t, briefCase{text: passed + "giving up\n", failed: true, baseline: passed}.view(t).Content, harmless, "giving up\n")
}

func TestABaselineThatTellsNothingChangesNothing(t *testing.T) {
	output, opt := recorded(t, "runs/pytest.two"), options("brief", 32000)
	opt.Failed = true
	body := func() []string { return splitLines(render(t, source(output), opt).Content)[1:] }
	want := body()
	for name, baseline := range map[string]Source{
		"unrelated":  source(recorded(t, "runs/maven.pass")),
		"the same":   source(output),
		"empty":      source(""),
		"huge":       {Data: endless("tick\n"), Size: 1 << 40},
		"unreadable": {Data: strings.NewReader(""), Size: 1000},
		"removed":    {Size: 1000, Removed: true},
	} {
		opt.Baseline = (&Baseline{Source: baseline, Name: name})
		if !slices.Equal(body(), want) {
			t.Errorf("a baseline that is %s gives\n%s", name, strings.Join(body(), "\n"))
		}
	}
}

func TestNoGapOfBriefIsShorterThanItsMarker(t *testing.T) {
	for _, output := range recordings(t) {
		lines := shownLines(output)
		for _, gap := range (briefCase{text: output, failed: true}).view(t).Gaps {
			if left := strings.Join(lines[gap.First-1:gap.Last], "\n") + "\n"; text.Chars(left) < text.Chars(excerpt.Marker(gap.First, gap.Last, "")) {
				t.Errorf("the gap %v holds only %q", gap, left)
			}
		}
	}
}

func TestTheErrorIsFoundInEveryLanguageOfGCC(t *testing.T) {
	show := func(log, cause string) {
		t.Helper()
		for _, view := range []string{"auto", "build", "brief"} {
			c := trial{text: log, chars: 32000, lines: 20, failed: true}
			contains(t, render(t, c.source(), c.options(view)).Content, cause)
		}
	}
	show(readFile(t, "testdata/make-german.txt"), ": Fehler: ")
	languages := strings.Split("\n"+readFile(t, "testdata/gcc-languages.txt"), "\n-- ")[1:]
	equal(t, len(languages), 19)
	for _, section := range languages {
		_, section, _ = strings.Cut(section, "\n")
		reports := strings.Split(strings.TrimSuffix(section, "\n"), "\n\n")
		warnings := each(30, "cc -Wall -c warns%[1]d.c\n"+strings.ReplaceAll(reports[0], "warns.c", "warns%[1]d.c")+"\n")
		for _, failure := range reports[1:] {
			lines := splitLines(failure)
			show(warnings+failure+"\n"+warnings, lines[slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, ".c:1:") })])
		}
	}
}

func causeOf(t *testing.T, output string, params ...string) (key, content string) {
	t.Helper()
	key, content, err := Cause(source(output), options("brief", 0), params...)
	if err != nil {
		t.Fatal(err)
	}
	return key, content
}

func TestLikeFailuresHaveOneKey(t *testing.T) {
	training := recorded(t, "runs/training.two")
	key, content := causeOf(t, training)
	equal(t, key != "", true)
	contains(t, content, "line 3, in step", "RuntimeError: CUDA out of memory")
	lacks(t, content, "[Brief", "step 50 ")

	keyOf := func(output string, params ...string) string { key, _ := causeOf(t, output, params...); return key }
	equal(t, keyOf(strings.NewReplacer("2.00 GiB", "512.00 MiB", "/home/dev", "/srv").Replace(training[1000:])), key)
	equal(t, keyOf("error: no model named resnet in /data/a\n", "resnet"), keyOf("loading\nerror: no model named vit in /data/b\n", "vit"))
	equal(t, keyOf("loss is NaN at step 7\n"), "loss is NaN at step #")
	equal(t, keyOf(""), "")

	keys := map[string]string{}
	for _, name := range []string{"training.two", "unittest.two", "pytest.many", "jest.two", "go_test.two", "maven.compile", "templates.two", "make_c.signal"} {
		key := keyOf(recorded(t, "runs/"+name))
		if other, taken := keys[key]; taken || key == "" {
			t.Errorf("%s and %s have the key %q", name, other, key)
		}
		keys[key] = name
	}
}

func TestExplainScoresEachLine(t *testing.T) {
	var out strings.Builder
	output := recorded(t, "runs/training.two")
	if err := Explain(&out, source(output), options("brief", 3000)); err != nil {
		t.Fatal(err)
	}
	rows := splitLines(out.String())
	equal(t, len(rows), len(splitLines(output)))
	routine, exception := strings.Split(rows[20], "\t"), strings.Split(rows[len(rows)-1], "\t")
	equal(t, []string{routine[0], exception[0], exception[2]}, []string{"21", "95", "RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB"})
	equal(t, exception[4], "[shown: says what is wrong]")
	equal(t, routine[1] < "0.020" && exception[1] > "0.300" && strings.HasPrefix(exception[3], "[+"), true)
}
