package format

import (
	"fmt"
	"strings"
	"testing"
)

const pytestBanner = "============================= test session starts ==============================\ncollected 60 items\n\n"

// pytestRun is a run of -v in which 60 tests pass, with some lines among them.
func pytestRun(among, totals string) string {
	return pytestBanner + each(60, "tests/test_cart.py::test_adds_an_item[%d] PASSED\n") + among + "\n========== " + totals + " in 0.10s ==========\n"
}

func nodeRun(among, closing string) string {
	return each(70, "✔ adds an item number %d (0.35ms)\n") + among + "ℹ tests 71\nℹ pass 70\nℹ fail 0\n" + closing
}

func TestWhatOnlyReadsLikeARunnersLineIsShownAndIsNoFailure(t *testing.T) {
	const inTest = "tests/test_cart.py::test_total "
	const docstring = "Traceback (most recent call last):\n  File \"/usr/lib/python3.12/json/decoder.py\", line 353, in decode\n    scan(s)\nValueError: an example\n"
	const oldLog = "tests/test_old.py::test_a PASSED\ntests/test_old.py::test_b PASSED\nFAILED tests/test_old.py::test_gone - assert 0\n"
	const migration = "Running migrations:\n  Applying shop.0001_initial... OK\n  Applying shop.0002_prices... OK\n"
	const steps = "ok 1 - the total is 9\nok 2 - the total is 18\nok 3 - the total is 27\n"
	passed, shards := pytestRun("", "60 passed"), each(5, "Collecting shard%d: rows=16\n")
	for _, c := range []struct{ command, output, shown string }{
		{"pytest -vs", pytestRun(inTest+"ERROR cannot reach the cache\nPASSED", "61 passed"), "ERROR cannot reach the cache"},
		{"pytest -vs", pytestRun(inTest+"\nERROR    shop:cart.py:3 no rate (DE)\nPASSED", "61 passed"), "no rate (DE)"},
		{"pytest -vs", pytestRun(inTest+"\nFAILED a.py::test_b - boom\n1 failed, 2 passed in 0.1s\nPASSED", "61 passed"), "test_b - boom\n1 failed, 2 passed"},
		{"pytest -vs", pytestRun(inTest+"\na.py:3:1: error: a sample\nPASSED", "61 passed"), "a.py:3:1: error: a sample"},
		{"cat shop.py; pytest -v", docstring + passed, docstring},
		{"cat old.log; pytest -v; cat old.log", oldLog + passed + oldLog, "====\n" + oldLog},
		{"pytest -v >log; echo $?; grep PASSED log", "0\n" + each(60, "tests/test_cart.py::test_adds_an_item[%d] PASSED\n"), "item[30] PASSED"},
		{"pytest -v && python show.py", passed + steps, steps},
		{"python fill.py && pytest -v", steps + passed, steps},
		{"make data", passed + shards, shards},
		{"python manage.py migrate && python manage.py test -v2", migration + each(60, "test_add%[1]d (shop.tests.Cart.test_add%[1]d) ... ok\n") + "\nRan 60 tests in 0.1s\n\nOK\n", migration},
		{"node --test", nodeRun("▶ step 2: the user is null and the cart is empty\n✔ adds the tax (0.1ms)\n", ""), "▶ step 2"},
		{"node --test", nodeRun("✖ later (0.3ms) # TODO\n  Error: not yet\n", "ℹ todo 1\n\n✖ failing tests:\n\n✖ later (0.3ms) # TODO\n  Error: not yet\n"), "todo 1"},
	} {
		view := briefCase{text: c.output, command: c.command}.view(t)
		if contains(t, view.Content, c.shown); len(view.Failures) > 0 {
			t.Errorf("%d failures in\n%s", len(view.Failures), view.Content)
		}
	}
}

func TestFailuresAreNotAlikeIfAListWouldLoseWhatTellsThemApart(t *testing.T) {
	words := []string{"cache empty", "token expired", "row missing", "lock held"}
	many := func(form string) (all string) {
		for i, said := range words {
			all += fmt.Sprintf(form, i+1, said) + each(8, "    the source of the test, line %d\n")
		}
		return all
	}
	pytest := func(form string) briefCase {
		return briefCase{command: "pytest -v", failed: true, text: pytestRun("===== FAILURES =====\n"+many("_____ test_%[1]d _____\n"+form), "4 failed, 60 passed")}
	}
	contains(t, pytest("t.py:1%[1]d: in test_%[1]d\n    read()\nshop.py:%[1]d: in read\n    price(%[2]q)\nshop.py:90: in price\n    qty * unit\nE   TypeError: qty is None\n").view(t).Content,
		"shop.py:1: in read", "shop.py:2: in read", "shop.py:3: in read", "shop.py:4: in read")
	contains(t, pytest("t.py:9: in test\nE   assert 'a' == 'b'\nE     - line %[1]d of the text\nE     + %[2]s\n").view(t).Content,
		"- line 2 of the text\nE     + token expired\n")

	cargo := "running 64 tests\n" + each(60, "test cart::adds_an_item_%d ... ok\n")
	for i, said := range words {
		cargo += fmt.Sprintf("test bad_%[1]d ... why: %[2]s\n\nthread 'bad_%[1]d' panicked at src/lib.rs:64:13:\nassertion failed: x > 100\nstack backtrace:\n", i, said) +
			each(3, "   %d: shop::cart::checks::total_is_over_the_limit\n             at ./src/lib.rs:64:13\n") + "FAILED\n"
	}
	cargo += "\ntest result: FAILED. 60 passed; 4 failed; 0 ignored\n"
	contains(t, briefCase{text: cargo, command: "cargo test -- --nocapture", failed: true}.view(t).Content, words...)
}

func TestRevealedTypesShowBesideLikeErrorsWhoseValuesAreLabelled(t *testing.T) {
	output := each(30, "m.py:%[1]d0: note: Revealed type is \"T%[1]d\"\nm.py:%[1]d1: error: Incompatible return value type (got \"int\", expected \"T%[1]d\" here)  [return-value]\n")
	view := briefCase{text: output, command: "mypy m.py", failed: true}.view(t).Content
	equal(t, strings.Count(view, "Revealed type"), 30)
	contains(t, view, `171: expected "T17"`)
}

func TestAGapTellsOfASkippedTest(t *testing.T) {
	output := pytestRun("tests/test_cart.py::test_fix SKIPPED (no database)", "60 passed, 1 skipped")
	contains(t, briefCase{text: output, command: "pytest -v"}.view(t).Content, "passed and skipped]")
}

func TestAParentsLineDoesNotPassForItsSubtests(t *testing.T) {
	output := passing(60) + "=== RUN   TestTax\n=== RUN   TestTax/de\n    tax_test.go:5: sub broke\n=== NAME  TestTax\n    tax_test.go:9: the sum is off\n" +
		"--- FAIL: TestTax (0.00s)\n    --- FAIL: TestTax/de (0.00s)\n" + goFailed
	contains(t, briefCase{text: output, command: "go test -v", failed: true}.view(t).Content, "=== NAME  TestTax\n    tax_test.go:9: the sum is off\n")
}

func TestPythonsFatalErrorIsAFailure(t *testing.T) {
	const dump = "Fatal Python error: Aborted\n\nCurrent thread 0x7f0b (most recent call first):\n  File \"/shop/cart.py\", line 3 in total\n  File \"/shop/test_cart.py\", line 8 in test_total\n"
	for _, before := range []string{"", "test_cart.py ..", "..", "test_cart.py::test_total "} {
		failures := briefCase{text: pytestBanner + before + dump, command: "pytest", stopped: true}.view(t).Failures
		if len(failures) != 1 || *failures[0].Message != "Fatal Python error: Aborted" || *failures[0].File != "/shop/cart.py" {
			t.Errorf("after %q: %+v", before, failures)
		}
	}
}

// manyFailures is a run of Go in which so many tests fail that most are only listed. The message has a number and a word of its own.
func manyFailures(message string) briefCase {
	random, output := seeded(), ""
	for n := range 20 {
		word := newWord(random)
		output += fmt.Sprintf("--- FAIL: Test%[1]s (0.00s)\n    shop_test.go:%[2]d: loading table %[2]d\n    shop_test.go:%[2]d: %[1]s() "+message+"\n", word, n+1)
	}
	return briefCase{text: output + goFailed, command: "go test", failed: true}
}

func TestAListedFailureShowsWhatDiffersAndAPrint(t *testing.T) {
	context := each(8, "          \tField%d: \"the same on both sides\",\n")
	view := manyFailures("mismatch (-want +got):\n" + context + "        - \tStock: %[2]d,\n        + \tStock: 0,\n" + context + "          }").view(t).Content
	contains(t, view, "⏎ - Stock: 7, ⏎ + Stock: 0, (prints: shop_test.go:7: loading table 7)\n", " failures, ")

	fields := strings.ReplaceAll(context, "\n", "")[:200]
	view = manyFailures("mismatch:\n         got: " + fields + " Stock: %[2]d, Last: 1\n        want: " + fields + " Stock: 0, Last: 1").view(t).Content
	contains(t, view, "got: … Stock: 7, … ⏎ want: … Stock: 0, …")
}

func TestAValueThatLikeFailuresShareStandsBeforeTheirPlaces(t *testing.T) {
	const unused = "m%%d.c:%d:7: warning: unused variable ‘%s’ [-Wunused-variable]\n"
	view := briefCase{text: each(20, fmt.Sprintf(unused, 3, "cart")) + each(20, fmt.Sprintf(unused, 9, "tax")), command: "make"}.view(t).Content
	contains(t, view, " | each with ‘tax’: m1.c:9; m2.c:9; ")
}

func TestEachStepOfAScriptKeepsItsTotalAndTheFirstItsPrints(t *testing.T) {
	run := manyFailures("mismatch:\n" + each(20, "        a long message, line %d\n"))
	lint := "/shop/a.js\n" + each(5, "  %d:1  error  Unexpected var  no-var\n") + "\n✖ 5 problems (5 errors, 0 warnings)\n"
	run.text, run.command = "generated 14 routes, skipped /admin\n"+lint+run.text+each(6, "ok  \tshop/part%d\t0.01s\n"), "npm run check"
	contains(t, run.view(t).Content, "generated 14 routes", "✖ 5 problems")
}

func TestAFileThatCannotBeParsedIsAFailureWithItsErrorAndPlace(t *testing.T) {
	for output, want := range map[string]string{
		"FAIL c.test.js\n  ● Test suite failed to run\n\n    Jest encountered an unexpected token\n\n    Jest failed to parse a file.\n\n    Details:\n\n    SyntaxError: Unexpected token (1:11)\n": "c.test.js: SyntaxError: Unexpected token (1:11)",
		pytestBanner + "=== ERRORS ===\n___ ERROR collecting test_g.py ___\nE     File \"/shop/test_g.py\", line 1\nE       def f(:\nE             ^\nE   SyntaxError: invalid syntax\n":             "/shop/test_g.py: SyntaxError: invalid syntax",
	} {
		f := briefCase{text: output, failed: true}.view(t).Failures[0]
		equal(t, *f.File+": "+*f.Message, want)
	}
}

func TestAListedFailureShowsItsOwnPrintAndItsCause(t *testing.T) {
	const report = "___ test_row[%[1]d] ___\nE   KeyError: 'key%[1]d'\n\nThe above exception was the direct cause of the following exception:\n\n" +
		"E   RuntimeError: cannot load\n\ntest_a.py:9: RuntimeError\n--- Captured stdout call ---\nrow %[1]d\ndone\n"
	view := briefCase{text: "F [100%]\n=== FAILURES ===\n" + each(60, report) + "=== 60 failed in 0.1s ===\n", command: "pytest", failed: true}.view(t).Content
	contains(t, view, "test_row[60] (from KeyError: 'key60') (prints: row 60)")
}

func TestAListNeverShowsOnlyShortenedSides(t *testing.T) {
	const report = "___ test_user[%[1]d] ___\nE   assert {'id': %[1]d, ...} == {'id': %[1]d, ...}\nE     Omitting 4 identical items, use -vv to show\nE     Differing items:\n" +
		"E     {'active': False} != {'active': True}\nE     Use -v to get more diff\n\ntest_a.py:9: AssertionError\n"
	view := briefCase{text: "F [100%]\n=== FAILURES ===\n" + each(30, report) + "=== 30 failed in 0.1s ===\n", command: "pytest", failed: true}.view(t).Content
	contains(t, view, "{'active': False} != {'active': True}", "test_user[30]]")

	view = manyFailures(strings.Repeat("was called wrongly ", 8) + "\n        want: 1\n        got: %[2]d").view(t).Content
	contains(t, view, "⏎ want: 1 ⏎ got: 19")
}
