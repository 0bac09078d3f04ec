package format

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// failedTest is the output of a test of Go that fails.
func failedTest(name string, line int, message string) string {
	return fmt.Sprintf("=== RUN   %[1]s\n    shop_test.go:%[2]d: %[3]s\n--- FAIL: %[1]s (0.00s)\n", name, line, message)
}

const goFailed = "FAIL\nFAIL\tshop\t0.02s\n"

func TestAGapSaysWhatItHolds(t *testing.T) {
	view := briefCase{text: passing(60) + "rate table is empty\n" + passing(60) + "PASS\nok  \tshop\t0.02s\n", command: "go test -v"}.view(t)
	equal(t, view.Content, "[Brief: 2 of 243 lines. Full output: /out/1.output]\n[… 1-120 passed]\nrate table is empty\n[… 122-242 passed]\nok  \tshop\t0.02s\n")

	prints := each(3000, "=== RUN   TestCart%[1]d\nlooking at cart %[1]d\n--- PASS: TestCart%[1]d (0.00s)\n")
	view = briefCase{text: prints + "PASS\n", command: "go test -v"}.view(t)
	var hidden int
	for _, row := range splitLines(view.Content) {
		var first, last, others int
		if _, err := fmt.Sscanf(row, "[… %d-%d passed, %d other line", &first, &last, &others); err == nil {
			hidden += others
		}
	}
	equal(t, hidden+strings.Count(view.Content, "looking at cart"), 3000)
}

func TestAPrintShowsInALogTooLongToJudge(t *testing.T) {
	view := briefCase{text: passing(20000) + "rate table is empty\n" + passing(20000) + "PASS\n", command: "go test -v"}.view(t)
	contains(t, view.Content, "[… 1-40000 passed]\nrate table is empty\n")

	steps := each(20000, "step %d\n")
	contains(t, briefCase{text: steps + "stock is off by 12\n" + steps, failed: true, baseline: steps + steps}.view(t).Content, "stock is off by 12\n")
}

func TestTextBesideTestsIsShownWhole(t *testing.T) {
	status, code := each(400, " M src/module%d.go\n"), readFile(t, "cause/cues.go")
	view := briefCase{text: status + passing(500) + "PASS\n", command: "git status --short && go test -v"}.view(t).Content
	contains(t, view, status)
	lacks(t, view, "--- PASS")

	view = briefCase{text: passing(500) + failedTest("TestTax", 9, "got 19") + goFailed + code, command: "go test -v; cat cues.go", failed: true}.view(t).Content
	contains(t, view, "got 19", code)
	lacks(t, view, "TestCart")

	notes := each(20, "step %d of the notes\n") + "gcc -Wall -c cart.c -o build/objects/cart.o\n" + each(20, "hint %d\n")
	contains(t, briefCase{text: passing(500) + "PASS\nok  \tshop\t0.02s\n" + notes, command: "go test -v; cat NOTES"}.view(t).Content, notes)
}

func TestOneErrorInManyFilesIsSaidOnceWithEveryPlace(t *testing.T) {
	output := each(150, "src/m%[1]d.ts(%[1]d,18): error TS2554: Expected 2 arguments, but got 1.\n")
	view := briefCase{text: output, command: "npx tsc", failed: true}.view(t)
	equal(t, strings.Count(view.Content, "Expected 2 arguments"), 1)
	contains(t, view.Content, " [and 149 more like it: ")
	for n := 2; n <= 150; n++ {
		contains(t, view.Content, fmt.Sprintf("src/m%[1]d.ts:%[1]d", n))
	}
	equal(t, len(view.Failures), 150)
}

func TestLikeFailuresKeepEachValueThatDiffersAndAreNamedInTheirGap(t *testing.T) {
	var output string
	for n := 1; n <= 9; n++ {
		output += failedTest(fmt.Sprint("TestTax/", n), 9, fmt.Sprintf("differs:\n        net: 1%[1]d00\n        + tax: %[1]d01\n        - tax: %[1]d00", n)) + passing(20)
	}
	view := briefCase{text: output + goFailed, command: "go test -v", failed: true}.view(t).Content
	contains(t, view, "TestTax/2: 1200 ⏎ + 201 ⏎ - 200; ", " like failures]\n")
}

func TestEachDistinctWarningKeepsItsPlace(t *testing.T) {
	random, output := seeded(), ""
	for n := range 20 {
		output += fmt.Sprintf("warning: this %s is never %s\n --> src/part%d.rs:4:9\n  |\n", newWord(random), newWord(random), n) +
			each(6, fmt.Sprintf("%%d |     let %s = price(cart, country);\n", newWord(random))) + "\n"
	}
	view := briefCase{text: output, command: "cargo build"}.view(t).Content
	for n := range 20 {
		contains(t, view, fmt.Sprintf("src/part%d.rs:4:9", n))
	}
	atMost(t, view, toolAim)
}

func TestFailuresThatDoNotFitAreNamedOrCounted(t *testing.T) {
	random, output := seeded(), ""
	for n := range 90 {
		output += failedTest(fmt.Sprint("TestOrder", n, "x"), n+1, fmt.Sprintln(newWord(random), "has no", newWord(random), "in", newWord(random)))
	}
	view := briefCase{text: output + goFailed, command: "go test -v", failed: true}.view(t).Content
	for n := range 90 {
		contains(t, view, fmt.Sprint("TestOrder", n, "x"))
	}

	tight := briefCase{text: output + goFailed, command: "go test -v", failed: true, chars: 1500}.view(t).Content
	rows := splitLines(tight)
	var more int
	if _, err := fmt.Sscanf(rows[len(rows)-1], "[Also failed: %d more]", &more); err != nil {
		t.Fatalf("no count ends\n%s", tight)
	}
	for n := range 90 {
		if strings.Contains(tight, fmt.Sprint("TestOrder", n, "x")) {
			more++
		}
	}
	equal(t, more, 90)
}

func TestOfAChainTheFinalExceptionComesFirst(t *testing.T) {
	traceback := func(n int) string {
		return "Traceback (most recent call last):\n" + each(12, fmt.Sprintf("  File \"/shop/layer%d_%%[1]d.py\", line %%[1]d, in run\n    step_%[1]d_%%[1]d()\n", n))
	}
	var output string
	for n := range 6 {
		output += traceback(n) + fmt.Sprintf("KeyError: 'key%d'\n\nDuring handling of the above exception, another exception occurred:\n\n", n)
	}
	output += traceback(9) + "ValueError: no price list\n"
	contains(t, briefCase{text: output, failed: true, chars: 400}.view(t).Content, "ValueError: no price list", "layer9_12.py")
	equal(t, briefCase{text: output, failed: true}.view(t).Content, output)
}

func TestExpectedAndGotAreCutToTheirTrueDifferences(t *testing.T) {
	rows := func(odd string) string {
		return each(400, "row %d of the price list\n") + odd + each(400, "item %d of the stock\n")
	}
	output := "--- FAIL: ExampleList (0.00s)\ngot:\n" + rows("tax is 19\n") + "want:\n" + rows("tax is 20\n") + goFailed
	view := briefCase{text: output, command: "go test", failed: true}.view(t).Content
	contains(t, view, "got:\n", "tax is 19\n", "want:\n", "tax is 20\n")
	lacks(t, view, "of the price list", "of the stock")
}

func TestAHugeMessageLeavesRoomForItsDiffAndForPrints(t *testing.T) {
	output := "=== FAILURES ===\n___ test_text ___\n\n>       assert text() == want\nE       AssertionError: assert '" + strings.Repeat("line ", 1500) + "'\n" +
		each(400, "E           first part %d\n") + "E         - line 77\nE         + line seventy\n" + each(400, "E           second part %d\n") +
		"\ntest_a.py:9: AssertionError\n--- Captured stdout call ---\nDEBUG cart is empty\n=== 1 failed in 0.1s ===\n"
	view := briefCase{text: output, command: "pytest -vv", failed: true}.view(t).Content
	contains(t, view, "- line 77\n", "+ line seventy\n", "DEBUG cart is empty\n", ">       assert text() == want\n")
	atMost(t, view, toolAim)
}

func TestMatchesAndDiffsJustPastTheLimitFillIt(t *testing.T) {
	for command, output := range map[string]string{
		"grep -rn rate .": each(700, "src/m%[1]d.go:%[1]d:	return rate(country, %[1]d) + postage\n"),
		"git diff":        "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -0,0 +1,1100 @@\n" + each(1100, "+rate_%[1]d = fetch_rate(%[1]d, 'EUR')\n"),
	} {
		view := briefCase{text: output, command: command}.view(t)
		if !view.Truncated || len(view.Content) < 31000 {
			t.Errorf("%s shows %d of %d characters", command, len(view.Content), len(output))
		}
	}
}

func TestAnErrorThatOnlyPointsAboveBringsWhatItPointsAt(t *testing.T) {
	requests := each(200, "  proxy | 2026/01/02 03:04:05 [%03[1]d] GET https://packages.example/left-pad/%[1]d\n")
	const job = "updater | 2026/01/02 03:04:05 "
	output := "##[group]Run updater\nwith:\n##[endgroup]\n" + requests +
		job + "ERROR <job_7> Error processing left-pad (Updater::HelperFailed)\n" + job + "ERROR <job_7> left-pad 2.0 wants node 30\n" +
		each(40, job+"ERROR <job_7> /home/updater/lib/step%[1]d.rb:%[1]d:in 'run'\n") + requests +
		job + "INFO Results:\nThe updater encountered '1' error(s) during execution, please check the logs for more details.\n" +
		"+----------+---------------+\n| left-pad | unknown_error |\n+----------+---------------+\nCleaned up container 3f\n" +
		"##[error]The job encountered an error performing the update\n\nError: The updater encountered one or more errors.\nPost job cleanup.\n"
	view := briefCase{text: prefixed(actionsStamp, output), failed: true}.view(t).Content
	contains(t, view, "Error processing left-pad", "left-pad 2.0 wants node 30", "| left-pad | unknown_error |")
	atMost(t, view, toolAim)
}

func TestFailuresAreInTheJSONOfEveryBriefView(t *testing.T) {
	for output, want := range map[string]string{
		"":       `"failures":[],"previous":null,"no_longer_failing":[]`,
		"done\n": `"failures":[],`,
		failedTest("TestTax", 9, "got 19") + goFailed: `"failures":[{"kind":"test","name":"TestTax","message":"got 19","file":"shop_test.go","line":9,` +
			`"first_line":1,"last_line":3,"change":null,"failed_on_head":null,"passed_with_same_files":null}]`,
	} {
		data, err := json.Marshal(briefCase{text: output}.view(t))
		equal(t, err, nil)
		contains(t, string(data), want)
	}
}

// withHistory views some output in which the failures with these names are new, and the others as before.
func withHistory(t *testing.T, output string, chars int, news ...string) View {
	opt := options("brief", chars)
	found, err := ReadReport(source(output), opt)
	equal(t, err, nil)
	opt.Failed, opt.History = true, &History{Lines: []string{"[Since task 12: so it goes]"}, Previous: 12, NoLongerFailing: []string{"TestShip"}}
	for _, f := range found.Failures {
		change := Change{FirstLine: f.First, Name: f.Name, Change: ChangeSame, FailedOnHead: 3}
		if strings.Contains(fmt.Sprint(news), f.Name) {
			change = Change{FirstLine: f.First, Name: f.Name, Change: ChangeNew}
		}
		opt.History.Changes = append(opt.History.Changes, change)
	}
	view := render(t, source(output), opt)
	atMost(t, view.Content, chars)
	return view
}

func TestWhatIsNewComesFirstAndTheRestTakesALineEach(t *testing.T) {
	output := failedTest("TestOld", 5, "the cart is empty") + passing(60) + failedTest("TestFresh", 9, "got 19") + failedTest("TestOlder", 7, "no stock") + goFailed
	view := withHistory(t, output, 32000, "TestFresh")
	rows := splitLines(view.Content)
	equal(t, rows[1], "[Since task 12: so it goes]")
	equal(t, rows[len(rows)-3:], []string{"[As before:]", " TestOld (shop_test.go:5): the cart is empty", " TestOlder (line 7): no stock"})
	contains(t, view.Content, "    shop_test.go:9: got 19\n")
	equal(t, strings.Count(view.Content, "TestOld"), 2)
	equal(t, []any{*view.Previous, view.NoLongerFailing, *view.Failures[0].FailedOnHead, *view.Failures[1].Change}, []any{int64(12), []string{"TestShip"}, int64(3), "new"})

	first := briefCase{text: output, failed: true}.view(t).Content
	equal(t, strings.Replace(withHistory(t, output, 32000).Content, "[Since task 12: so it goes]\n", "", 1), first)

	short := failedTest("TestOld", 5, "the cart is empty") + goFailed
	equal(t, withHistory(t, short, 32000).Content, "[Since task 12: so it goes]\n"+short)
	for chars := 1; chars < 700; chars += 7 {
		withHistory(t, output, chars, "TestFresh")
	}
}

func TestRunsAreGroupedByAllTheirFailures(t *testing.T) {
	keyOf := func(output string, params ...string) string {
		key, _ := causeOf(t, output+goFailed, params...)
		return key
	}
	tax, ship := failedTest("TestTax", 9, "got 19"), failedTest("TestShip", 12, "no parcel")
	equal(t, keyOf(tax+ship), keyOf(passing(3)+ship+failedTest("TestTax", 9, "got 21")))
	equal(t, keyOf(tax+ship) != keyOf(tax), true)
	equal(t, keyOf(failedTest("TestTax1", 9, "got 19")) != keyOf(failedTest("TestTax2", 9, "got 19")), true)
	equal(t, keyOf(failedTest("TestTax/de", 9, "no rate"), "de"), keyOf(failedTest("TestTax/fr", 9, "no rate"), "fr"))
	_, content := causeOf(t, tax+passing(90)+ship+goFailed)
	contains(t, content, "TestTax", "got 19", "TestShip", "no parcel")
}

func TestExplainGivesEachLineItsReason(t *testing.T) {
	var out strings.Builder
	output := passing(60) + "rate table is empty\n" + failedTest("TestTax", 9, "got 19") + goFailed
	equal(t, Explain(&out, source(output), options("brief", 32000)), nil)
	rows := splitLines(out.String())
	equal(t, len(rows), len(splitLines(output)))
	for number, reason := range map[int]string{2: "[left out: a test that passed]", 121: "[shown: not routine]", 123: "[shown: says what is wrong]"} {
		equal(t, strings.Split(rows[number-1], "\t")[4], reason)
	}
}

func TestPytestBesideAScriptAndItsFailuresInAGap(t *testing.T) {
	const start = "=== test session starts ===\ncollecting ... collected 200 items\n\n"
	passes := each(100, "test_p.py::test_p[%d] PASSED                 [ 50%%]\n")
	const own = "checking for nulls... 3\nchecking for empty names... 12\nSetting up db (3) ...\n"
	view := briefCase{text: start + passes + "\n=== 100 passed in 0.1s ===\n" + own, command: "pytest -v && python3 s.py"}.view(t).Content
	contains(t, view, own, " passed]")

	failing := start + passes + "test_p.py::test_x FAILED                 [ 50%]\n" + strings.ReplaceAll(passes, "test_p[", "test_q[") +
		"\n=== FAILURES ===\n___ test_x ___\nE   assert 1 == 2\n\ntest_p.py:3: AssertionError\n=== 1 failed, 200 passed in 0.1s ===\n"
	view = briefCase{text: failing, command: "pytest -v", failed: true}.view(t).Content
	contains(t, view, "assert 1 == 2", " passed and failed]")
}

func TestALabelOfADiagnosticIsShownWithTheSourceThatItPointsAt(t *testing.T) {
	var output string
	for n := 1; n <= 60; n++ {
		word := strings.Repeat(string(rune('a'+n%26)), 3+n/26)
		output += fmt.Sprintf("error[E04%02[1]d]: cannot find %[2]s in this scope\n  --> src/main.rs:1%[1]d:13\n   |\n"+
			"1%[1]d |     let total = %[2]s + price_of_the_whole_cart(&cart, &rates, &rebates);\n   |                 ^^^ no %[2]s here\n\n", n, word)
	}
	view := briefCase{text: output + "error: aborting due to 60 previous errors\n", command: "rustc src/main.rs", failed: true}.view(t)
	rows := splitLines(view.Content)
	labels := 0
	for i, row := range rows {
		if strings.Contains(row, "|                 ^^^") {
			labels++
			contains(t, rows[i-1], "let total = ")
		}
	}
	if labels < 10 || !view.Truncated {
		t.Errorf("%d labels are quoted in:\n%s", labels, view.Content)
	}
	contains(t, view.Content, "error: aborting due to 60 previous errors\n")
}

func TestAWarningOfPytestNamesTheFirstTestsThatRaisedIt(t *testing.T) {
	output := "=== test session starts ===\n" + each(100, "test_shop.py::test_cart%d PASSED\n") + "=== warnings summary ===\n" +
		each(8, "test_shop.py::test_rate%d\n") + "  /shop/rates.py:2: DeprecationWarning: rate() is going away\n    warn()\n\n=== 108 passed, 8 warnings in 0.05s ===\n"
	view := briefCase{text: output, command: "pytest -v"}.view(t).Content
	contains(t, view, each(3, "test_shop.py::test_rate%d\n"), "rate() is going away")
	lacks(t, view, "test_rate8")
}

func TestTheWarningsOfAFailedBuildAreNamedBesideManyErrors(t *testing.T) {
	random, output := seeded(), ""
	for n := 1; n <= 24; n++ {
		output += fmt.Sprintf("cart.c:%[1]d:9: error: %[2]s undeclared (first use in this function)\n  %[1]d |   return %[2]s + price_of_the_whole_cart(cart, rates);\n      |          ^~~~\n"+
			"cart.c:%[1]d:9: note: each undeclared identifier is reported only once for each function it appears in\n", n, newWord(random))
		output += fmt.Sprintf("tax.c:%[1]d:7: warning: makes integer from pointer without a cast [-Wint-conversion]\n  %[1]d |   add(name, 1);\n      |       ^~~~\n", n)
	}
	view := briefCase{text: output, command: "make", failed: true}.view(t).Content
	contains(t, view, "[-Wint-conversion] [and 23 more like it")
	lacks(t, view, "reported only once")
}
