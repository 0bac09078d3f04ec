package history

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"taskd/internal/format"
	"taskd/internal/format/command"
	"taskd/internal/format/report"
)

// ran is a command and its output. It exits 1 if it reports a failure.
type ran struct{ command, output string }

func (r ran) outcome(t *testing.T, id int) *Outcome {
	read, err := format.ReadReport(format.Source{Data: strings.NewReader(r.output), Size: int64(len(r.output))}, format.Options{})
	if err != nil {
		t.Fatal(err)
	}
	run := Run{Command: command.ParseText(r.command), ExitCode: new(min(len(read.Failures), 1)), Lines: int64(strings.Count(r.output, "\n"))}
	if steps := MainSteps(run.Command); steps != nil {
		run.Folder.Path = steps[0].Dir
	}
	run.Stopped = strings.HasPrefix(r.command, "timeout")
	stored, _ := json.Marshal(New(run, read))
	o := &Outcome{ID: int64(id), Skipped: Tests{}}
	if err := json.Unmarshal(stored, o); err != nil {
		t.Fatal(err)
	}
	return o
}

func compareLast(outcomes ...*Outcome) Comparison {
	earlier := slices.Clone(outcomes[:len(outcomes)-1])
	slices.Reverse(earlier)
	all := slices.Values(earlier)
	return Compare(outcomes[len(outcomes)-1], Earlier{all, all, all})
}

// pytest writes what pytest -q does. Each failure is "ID MESSAGE".
func pytest(totals string, failures ...string) string {
	text := "..F                                      [100%]\n=========== short test summary info ===========\n"
	for _, f := range failures {
		text += "FAILED " + strings.Replace(f, " ", " - ", 1) + "\n"
	}
	return text + totals + " in 0.12s\n"
}

// goFails writes a package in which tests fail. Each is "NAME MESSAGE".
func goFails(pkg string, failures ...string) (text string) {
	for i, f := range failures {
		name, message, _ := strings.Cut(f, " ")
		text += fmt.Sprintf("--- FAIL: %s (0.00s)\n    a_test.go:%d: %s\n", name, 10*i+len(f), message)
	}
	return text + "FAIL\nFAIL\t" + pkg + "\t0.01s\n"
}

// nodeRun writes the verdicts of tests of one name. Those that fail are in a.test.js.
func nodeRun(verdicts ...string) string {
	text, failed := "TAP version 13\n", 0
	for i, verdict := range verdicts {
		if text += fmt.Sprintf("%s %d - works\n", verdict, i+1); verdict != "ok" {
			text += "  ---\n  error: 'no'\n  stack: |-\n    TestContext.<anonymous> (/shop/a.test.js:2:9)\n  ...\n"
			failed++
		}
	}
	return text + fmt.Sprintf("1..%[1]d\n# tests %[1]d\n# pass %d\n# fail %d\n", len(verdicts), len(verdicts)-failed, failed)
}

const jestFails = "FAIL ./a.test.js\n  ● adds\n\n    expect(received).toBe(expected)\n\nPASS ./b.test.js\n\nTest Suites: 1 failed, 1 passed, 2 total\nTests:       1 failed, 2 passed, 3 total\n"

func jestPasses(counts string) string {
	return "PASS ./a.test.js\nPASS ./b.test.js\n\nTest Suites: 2 passed, 2 total\nTests:       " + counts + ", 3 total\n"
}

// cargoRun writes the verdict of one test, in a binary that -q would not name.
func cargoRun(binary, verdict string) (text string) {
	if binary != "" {
		text = "     Running tests/x.rs (target/debug/deps/" + binary + "-a35a48c092d3f767)\n"
	}
	failed := strings.Count(verdict, "FAILED")
	return text + fmt.Sprintf("\nrunning 1 test\ntest works ... %[1]s\n\ntest result: %[1]s. %d passed; %d failed; 0 ignored\n", verdict, 1-failed, failed)
}

func doctest(line int, verdict string) string {
	return "   Doc-tests shop\n" + strings.Replace(cargoRun("", verdict), "works", fmt.Sprintf("src/lib.rs - total (line %d)", line), 1)
}

func pytestReport(report string) string {
	return "F [100%]\n=== FAILURES ===\n___ test_a ___\n" + report + "\ntest_a.py:9: Error\n=== 1 failed in 0.1s ===\n"
}

func chained(cause string) string {
	return pytestReport("E   " + cause + "\n\nThe above exception was the direct cause of the following exception:\n\nE   RuntimeError: cannot load\n")
}

func goOK(pkg string) string { return "ok  \t" + pkg + "\t0.01s\n" }

func TestClaims(t *testing.T) {
	const a, b, c = "test_a.py::test_a assert 1 == 2", "test_a.py::test_b assert 3 == 4", "test_c.py::test_c KeyError: 'c'"
	both, onlyA := pytest("2 failed, 1 passed", a, b), pytest("1 failed, 2 passed", a)
	goA := goFails("m/a", "TestA got 1")
	const unused, undefined = "a.go:%d:2: declared and not used: x\n", "b.go:9:2: undefined: y\n"
	vet := func(lines ...int) (text string) {
		for _, line := range lines {
			text += fmt.Sprintf(unused, line)
		}
		return "# m\n" + text
	}
	for name, test := range map[string]struct {
		runs []ran
		want string
	}{
		"other words, the same tests":         {[]ran{{"cd . && sed -i s/a/b/ x && pytest -q test_a.py | tail -3", both}, {"python -m pytest --tb short test_a.py", onlyA}}, "1: 1 as before, 1 no longer failing"},
		"from another folder":                 {[]ran{{"cd x && pytest test_a.py", both}, {"pytest x/test_a.py", strings.ReplaceAll(onlyA, "test_a.py", "x/test_a.py")}}, "1: 1 as before, 1 no longer failing"},
		"in a folder beside":                  {[]ran{{"cd x && pytest", both}, {"cd y && pytest", onlyA}}, ""},
		"broken":                              {[]ran{{"pytest", onlyA}, {"pytest", both}}, "1: 1 new, 1 as before"},
		"broken, in a narrower run":           {[]ran{{"pytest", pytest("9 passed")}, {"pytest test_a.py::test_a", pytest("1 failed", a)}}, "1: 1 new"},
		"wider":                               {[]ran{{"pytest test_a.py", onlyA}, {"pytest", pytest("3 failed", a, b, c)}}, "1: 1 new, 1 as before, 1 not compared"},
		"narrower":                            {[]ran{{"pytest", pytest("2 failed", a, c)}, {"pytest test_a.py", onlyA}}, "1: 1 as before"},
		"fixed, by its id":                    {[]ran{{"pytest", both}, {"pytest test_a.py::test_b", pytest("1 passed")}}, "1: 1 no longer failing"},
		"fixed, by a pattern":                 {[]ran{{"pytest", both}, {"pytest -k test_b", pytest("1 passed, 2 deselected")}}, "1: 1 no longer failing"},
		"left out by a pattern":               {[]ran{{"pytest", both}, {"pytest -k 'not test_b'", pytest("1 failed, 1 passed, 1 deselected", a)}}, "1: 1 as before"},
		"left out by an option":               {[]ran{{"pytest --ignore x test_a.py", both}, {"pytest --ignore test_a.py", pytest("9 passed")}}, ""},
		"a file that is not found":            {[]ran{{"pytest repro.py", pytest("1 failed", "repro.py::test_a no")}, {"pytest", pytest("9 passed")}}, ""},
		"skipped":                             {[]ran{{"pytest", both}, {"pytest", pytest("1 failed, 1 passed, 1 skipped", a)}}, "1: 1 as before"},
		"no longer skipped":                   {[]ran{{"pytest", pytest("1 failed, 1 passed, 1 skipped", a)}, {"pytest", both}}, "1: 1 as before, 1 not compared"},
		"deleted":                             {[]ran{{"pytest", both}, {"pytest", pytest("1 failed, 1 passed", a)}}, "1: 1 as before"},
		"beyond -x":                           {[]ran{{"pytest", both}, {"pytest -x", pytest("1 failed, 2 passed", a)}}, "1: 1 as before"},
		"after -x":                            {[]ran{{"pytest -x", onlyA}, {"pytest", both}}, "1: 1 as before, 1 not compared"},
		"beyond a tail":                       {[]ran{{"pytest", both}, {"pytest | tail -4", pytest("2 failed, 1 passed", b)}}, "1: 1 as before"},
		"beyond a timeout":                    {[]ran{{"pytest", both}, {"timeout 1 pytest", onlyA}}, "1: 1 as before"},
		"a script stops at a failure":         {[]ran{{"make test", pytest("9 passed") + pytest("1 failed", c)}, {"make test", pytest("1 failed, 20 passed", a)}}, "1: 1 new"},
		"another script":                      {[]ran{{"make test", both}, {"make test-unit", pytest("9 passed")}}, ""},
		"a shortened message":                 {[]ran{{"pytest", pytest("1 failed", a+" and some more words")}, {"pytest -q", pytest("1 failed", a+" and so...")}}, "1: 1 as before"},
		"named only by its title":             {[]ran{{"pytest", "=== FAILURES ===\n___ Cart.test_a ___\nE   assert 1 == 2\n=== 1 failed in 0.1s ===\n"}, {"pytest", pytest("1 failed", "test_a.py::Cart::test_a assert 1 == 2")}}, "1: 1 as before"},
		"left out by a variable":              {[]ran{{"pytest", both}, {"PYTEST_ADDOPTS='-k test_z' pytest", pytest("1 passed, 2 deselected")}, {"pytest -k 'test_a or test_b'", pytest("2 failed, 1 deselected", a, b)}}, "1: 2 as before"},
		"run twice":                           {[]ran{{"pytest", both}, {"pytest; pytest", both + both}}, "1: 2 as before"},
		"a namesake in another file":          {[]ran{{"node --test a.test.js", nodeRun("not ok")}, {"node --test b.test.js", nodeRun("ok")}}, ""},
		"a namesake that passed before":       {[]ran{{"node --test", nodeRun("not ok", "ok")}, {"node --test", nodeRun("ok")}}, ""},
		"fixed, beside a namesake":            {[]ran{{"node --test", nodeRun("not ok", "ok")}, {"node --test", nodeRun("ok", "ok")}}, "1: 1 no longer failing"},
		"fixed, in its file alone":            {[]ran{{"node --test", nodeRun("not ok", "ok")}, {"node --test a.test.js", nodeRun("ok")}}, "1: 1 no longer failing"},
		"jest: fixed":                         {[]ran{{"jest", jestFails}, {"jest", jestPasses("3 passed")}}, "1: 1 no longer failing"},
		"jest: skipped in a file that passes": {[]ran{{"jest", jestFails}, {"jest", jestPasses("1 skipped, 2 passed")}}, ""},
		"cargo: a namesake in another binary": {[]ran{{"cargo test", cargoRun("i", "FAILED")}, {"cargo test --lib", cargoRun("m", "ok")}, {"cargo test -q", cargoRun("", "FAILED")}}, "1: 1 as before"},
		"another number in hex":               {[]ran{{"pytest", pytest("1 failed", a+" or 0xdeadbee0")}, {"pytest", pytest("1 failed", a+" or 0xdeadbee1")}}, "1: 1 changed"},
		"a set in another order":              {[]ran{{"pytest", pytest("1 failed", a+" in {'a', 'b'}")}, {"pytest", pytest("1 failed", a+" in {'b', 'a'}")}}, "1: 1 as before"},
		"differing items in another order":    {[]ran{{"pytest", pytestReport("E   assert a == b\nE     Differing items:\nE     {'x': 1} != {'x': 2}\nE     {'y': 1} != {'y': 2}\n")}, {"pytest", pytestReport("E   assert a == b\nE     Differing items:\nE     {'y': 1} != {'y': 2}\nE     {'x': 1} != {'x': 2}\n")}}, "1: 1 as before"},
		"the same cause":                      {[]ran{{"pytest", chained("KeyError: 'port'")}, {"pytest", chained("KeyError: 'port'")}}, "1: 1 as before"},
		"another cause":                       {[]ran{{"pytest", chained("KeyError: 'port'")}, {"pytest", chained("AttributeError: port")}}, "1: 1 changed"},
		"cargo: a doctest moves":              {[]ran{{"cargo test", doctest(4, "FAILED")}, {"cargo test", doctest(5, "FAILED")}}, "1: 1 as before"},
		"cargo: a doctest moves and passes":   {[]ran{{"cargo test", doctest(4, "FAILED")}, {"cargo test", doctest(5, "ok")}}, "1: 1 no longer failing"},
		"no command":                          {[]ran{{"", goA}, {"", goOK("m/a")}}, ""},

		"go: fixed":                                {[]ran{{"go test ./...", goA}, {"go test -count=1 ./a", goOK("m/a")}}, "1: 1 no longer failing"},
		"go: another package":                      {[]ran{{"go test ./...", goA}, {"go test ./b", goFails("m/b", "TestA got 1")}}, ""},
		"go: other tags":                           {[]ran{{"go test -tags e2e ./a", goA}, {"go test ./a", goOK("m/a")}}, ""},
		"go: a pattern in a variable":              {[]ran{{"go test ./a", goA}, {"GOFLAGS=-run=TestB go test ./a", goOK("m/a")}}, ""},
		"go: another pattern":                      {[]ran{{"go test ./a", goA}, {"go test -run TestB ./a", goOK("m/a")}}, ""},
		"go: a package cut off":                    {[]ran{{"go test ./...", goA + goOK("m/b")}, {"go test ./... | tail -1", goOK("m/b")}}, ""},
		"go: a panic":                              {[]ran{{"go test", goA}, {"go test", "panic: no\n\ngoroutine 1 [running]:\nFAIL\tm/a\t0.01s\n"}}, "1: 1 new"},
		"go: now in a subtest":                     {[]ran{{"go test", goA}, {"go test", goFails("m/a", "TestA/x got 2")}}, ""},
		"go: -v names no test":                     {[]ran{{"go test -v ./a", goA}, {"go test -v ./a", goOK("m/a")}}, ""},
		"go: only another package names its tests": {[]ran{{"make test", goA}, {"make test", "--- PASS: TestB (0.00s)\n" + goOK("m/b") + goOK("m/a")}}, ""},
		"go: told once":                            {[]ran{{"go test ./...", goA}, {"go test -run TestA ./a", goOK("m/a")}, {"go test ./...", goOK("m/a")}}, ""},
		"go: back again":                           {[]ran{{"go test ./...", goA}, {"go test -run TestA ./a", goOK("m/a")}, {"go test ./...", goA}}, "2: 1 new"},
		"go: just written":                         {[]ran{{"go test -v", "--- PASS: TestB (0.00s)\n" + goOK("m/a")}, {"go test", goA}}, "1: 1 new"},
		"go: taken out and put back":               {[]ran{{"go test", goA}, {"go test -v", "--- PASS: TestB (0.00s)\n" + goOK("m/a")}, {"go test", goA}}, "1: 1 as before"},
		"go: renamed and back":                     {[]ran{{"go test", goA}, {"go test", goFails("m/a", "TestB got 1")}, {"go test", goA}}, "1: 1 as before"},
		"go: renamed":                              {[]ran{{"go test", goOK("m/a")}, {"go test", goA}, {"go test", goFails("m/a", "TestB got 1")}}, ""},
		"go: another value":                        {[]ran{{"go test", goA}, {"go test", goFails("m/a", "TestA got 2")}}, "1: 1 changed"},
		"go: another diff":                         {[]ran{{"go test", goFails("m/a", "TestA differs:\n        -1")}, {"go test", goFails("m/a", "TestA differs:\n        -2")}}, "1: 1 changed"},
		"go: another address, path":                {[]ran{{"go test", goFails("m/a", "TestA 0xc000123456 in /tmp/T1/001")}, {"go test", goFails("m/a", "TestA 0xc000654321 in /tmp/T22/001")}}, "1: 1 as before"},

		"a diagnostic moves":             {[]ran{{"go vet", vet(3)}, {"go vet", vet(30)}}, "1: 1 as before"},
		"a like one is added":            {[]ran{{"go vet", vet(3)}, {"go vet", vet(1, 3)}}, "1: 1 new, 1 as before"},
		"one of two is fixed":            {[]ran{{"go vet", vet(3) + undefined}, {"go vet", vet(3)}}, "1: 1 as before, 1 no longer failing"},
		"all are fixed":                  {[]ran{{"go vet", vet(3)}, {"go vet", ""}}, "1: 1 no longer failing"},
		"hidden by a syntax error":       {[]ran{{"go vet", vet(3)}, {"go vet", "# m\na.go:1:9: syntax error: unexpected }\n"}}, "1: 1 new"},
		"hidden by another kind":         {[]ran{{"golangci-lint run", "a.go:3:2: error is not checked (errcheck)\n"}, {"golangci-lint run", "a.go:9:2: undefined: y (typecheck)\n"}}, ""},
		"in a file that was not reached": {[]ran{{"make", "b.c:3:2: error: no x\n"}, {"make", "a.c:3:2: error: no y\n"}}, ""},
		"tsc checks every file":          {[]ran{{"tsc", "b.ts(3,2): error TS2304: No x.\n"}, {"tsc", "a.ts(3,2): error TS2322: No y.\n"}}, "1: 1 new, 1 no longer failing"},
		"its file is moved":              {[]ran{{"tsc", "b.ts(3,2): error TS2304: No x.\n"}, {"tsc", "a.ts(3,2): error TS2304: No x.\n"}}, ""},
		"another step":                   {[]ran{{"go vet && go test", vet(3)}, {"go test", goOK("m")}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var outcomes []*Outcome
			for i, r := range test.runs {
				outcomes = append(outcomes, r.outcome(t, i+1))
			}
			if len(outcomes[0].Failures)+len(outcomes[1].Failures) == 0 {
				t.Fatal("no failure was read")
			}
			got := strings.Join(compareLast(outcomes...).History().Lines, "")
			if got = strings.TrimSuffix(strings.TrimPrefix(got, "[Since task "), "]"); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestClaimsAboutFiles(t *testing.T) {
	fails, other, passes := ran{"go test", goFails("m", "TestA got 1")}, ran{"go test", goFails("m", "TestA got 2")}, ran{"go test", goOK("m")}
	clean, edited := Tree{"c1", true, "f1"}, Tree{"c1", false, "f2"}
	for name, test := range map[string]struct {
		earlier       ran
		then, now     Tree
		onHead, flaky int64
	}{
		"failed without edits":    {fails, clean, edited, 1, 0},
		"failed in another way":   {other, clean, edited, 0, 0},
		"failed with edits":       {fails, edited, edited, 0, 0},
		"on another commit":       {fails, Tree{"c0", true, "f0"}, edited, 0, 0},
		"passed with these files": {passes, edited, edited, 0, 1},
		"passed with others":      {passes, clean, edited, 0, 0},
		"passed alone":            {ran{"go test -run TestA", goOK("m")}, edited, edited, 0, 0},
		"files not known":         {passes, Tree{}, Tree{}, 0, 0},
	} {
		earlier, now := test.earlier.outcome(t, 1), fails.outcome(t, 2)
		earlier.Tree, now.Tree = test.then, test.now
		if got := compareLast(earlier, now).Changes[0]; got.FailedOnHead != test.onHead || got.PassedWithSameFiles != test.flaky {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestADiagnosticIsNamedByItsPlace(t *testing.T) {
	build := ran{"make", "a.c:3:2: error: no x\na.c:7:2: error: no x\n"}
	earlier, now := build.outcome(t, 1), build.outcome(t, 2)
	earlier.Tree, now.Tree = Tree{"c1", true, "f1"}, Tree{"c1", false, "f2"}
	if got := compareLast(earlier, now).History().Lines; !slices.Contains(got, "[Failed on this commit without edits in task 1: a.c:3, a.c:7]") {
		t.Errorf("got %q", got)
	}
}

func TestAnOldFailureShowsOnlyPrintsThatAreNew(t *testing.T) {
	output := func(prints, other string) string {
		return strings.Repeat("=== RUN   TestOK\n--- PASS: TestOK (0.00s)\n", 60) +
			"=== RUN   TestA\n" + prints + "    a_test.go:5: got 1\n--- FAIL: TestA (0.00s)\n" + other + "FAIL\nFAIL\tm\t0.01s\n"
	}
	const before, broken = "2026/01/02 03:04:05 rate is 19\n", "=== RUN   TestB\n    a_test.go:9: got 2\n--- FAIL: TestB (0.00s)\n"
	for prints, wantShown := range map[string]bool{
		"2026/01/02 03:04:59 rate is 19\n":    false,
		"2026/01/02 03:04:59 rate is 20\n":    true,
		before + "reached the cart\n":         true,
		before + "    a_test.go:4: reached\n": true,
	} {
		now := ran{"go test -v", output(prints, broken)}
		h := compareLast(ran{"go test -v", output(before, "")}.outcome(t, 1), now.outcome(t, 2)).History()
		view, err := format.Render(format.Source{Data: strings.NewReader(now.output), Size: int64(len(now.output))}, format.Options{View: "brief", MaxChars: 8000, Condense: format.DefaultCondense(), History: h})
		if err != nil || !strings.Contains(view.Content, "1 new, 1 as before") || strings.Contains(view.Content, "=== RUN   TestA\n"+prints) != wantShown {
			t.Errorf("%q: %v\n%s", prints, err, view.Content)
		}
	}
}

func TestAnOutcomeIsBounded(t *testing.T) {
	var text strings.Builder
	for i := range 3 * mostTests {
		fmt.Fprintf(&text, "--- PASS: Test%d (0.00s)\n", i)
		if i < 2*mostFailures {
			fmt.Fprintf(&text, "--- FAIL: TestF%d%s (0.00s)\n    a_test.go:1: %[2]s\n", i, strings.Repeat("x", 400))
		}
	}
	o := ran{"go test -v", text.String() + "FAIL\nFAIL\tm\t1s\n"}.outcome(t, 1)
	if stored, _ := json.Marshal(o); len(stored) > 1<<20 || o.Ended || len(o.Failures) != mostFailures {
		t.Errorf("%d bytes, %d failures, ended: %t", len(stored), len(o.Failures), o.Ended)
	}
}

func TestProgress(t *testing.T) {
	took := []time.Duration{time.Hour, 83400 * time.Millisecond, time.Second}
	got := Progress(Usual(took), []Failure{{Name: "a\x1b[2J"}, {File: "b.go"}, {Kind: report.Crash}, {Name: "d"}}).Lines[0]
	if want := "[Usually takes 1m23s; 4 failures so far: " + format.Printable("a\x1b[2J") + ", b.go, crash and 1 more]"; got != want || Progress(Usual(nil), nil) != nil {
		t.Errorf("got %q", got)
	}
}

func TestOtherVariablesMakeAnotherRun(t *testing.T) {
	for commands, wantSame := range map[[2]string]bool{
		{"A=1 go test", "env A='1' go test"}:       true,
		{"export A=1; go test", "A=1 go test"}:     true,
		{"go test", "TASKD_PLAIN=1 go test"}:       true,
		{"go test", "(A=1); A=2 ./seed; go test"}:  true,
		{"go test", "A=1 go test"}:                 false,
		{"A=1 go test", "A=2 go test"}:             false,
		{"go test", "export A=1 && go test"}:       false,
		{"go test", "A=1 sh -c 'go test'"}:         false,
		{"go test", "env -u A go test"}:            false,
		{"go test", "unset A; go test"}:            false,
		{"A=… go test", "A=… go test"}:             false,
		{"A=$RANDOM go test", "A=$RANDOM go test"}: false,
	} {
		fails := goFails("m", "TestA got 1")
		passed, failed, now := ran{commands[0], goOK("m")}.outcome(t, 1), ran{commands[0], fails}.outcome(t, 2), ran{commands[1], fails}.outcome(t, 3)
		tree := Tree{"c1", true, "f1"}
		passed.Tree, failed.Tree, now.Tree = tree, tree, tree
		if got := compareLast(passed, failed, now).Changes[0]; (got.FailedOnHead != 0) != wantSame || (got.PassedWithSameFiles != 0) != wantSame {
			t.Errorf("%q: %+v", commands, got)
		}
	}
	if given := New(Run{Command: command.ParseText("go test"), SetVariables: true}, &report.Report{}).Selection; given.hasVariablesOf(given) {
		t.Error("values that are not kept count as equal")
	}
}

// unittest writes a run of five tests, with a report for each name.
func unittest(names ...string) (text string) {
	for _, name := range names {
		text += strings.Repeat("=", 70) + "\nFAIL: " + name + "\n" + strings.Repeat("-", 70) +
			"\nTraceback (most recent call last):\n  File \"test_u.py\", line 5, in test_sub\n    check(w)\nAssertionError: no " + name + "\n\n"
	}
	text += strings.Repeat("-", 70) + "\nRan 5 tests in 0.007s\n\n"
	if names == nil {
		return text + "OK\n"
	}
	return text + fmt.Sprintf("FAILED (failures=%d)\n", len(names))
}

func TestOtherWordsForOneFailureAreNoChange(t *testing.T) {
	spec := func(message string) ran {
		return ran{"node --test --test-reporter=spec", "✖ works (1.5ms)\n  " + message + "\n      at TestContext.<anonymous> (/shop/a.test.js:2:9)\n\nℹ tests 1\nℹ pass 0\nℹ fail 1\n"}
	}
	tap, diff := ran{"node --test", nodeRun("not ok")}, goFails("m", "TestA it differs:\n        -1\n        +2")
	whole, sifted := ran{"pytest", pytest("1 failed", "a.py::test_a the last error")}, ran{"pytest | grep -v last", pytest("1 failed", "a.py::test_a the first error")}
	for name, test := range map[string]struct {
		runs []ran
		want string
	}{
		"another reporter":        {[]ran{tap, spec("AssertionError [ERR_ASSERTION]: no")}, format.ChangeSame},
		"and another message":     {[]ran{tap, spec("Error: never")}, ""},
		"back to the first":       {[]ran{spec("Error: no"), tap, spec("Error: never")}, format.ChangeChanged},
		"another class":           {[]ran{spec("Error: no"), spec("TypeError: no")}, format.ChangeChanged},
		"through grep":            {[]ran{whole, sifted}, ""},
		"after grep":              {[]ran{{"pytest", pytest("1 passed")}, sifted, whole}, ""},
		"through tail":            {[]ran{whole, {"pytest | tail", sifted.output}}, format.ChangeChanged},
		"cut by head in its diff": {[]ran{{"go test", diff}, {"go test | head -3", diff[:strings.Index(diff, "        +2")]}}, ""},
	} {
		var outcomes []*Outcome
		for i, r := range test.runs {
			outcomes = append(outcomes, r.outcome(t, i+1))
		}
		if got := compareLast(outcomes...).Changes[0].Change; got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestOnlyThePresentTimeIsNoChange(t *testing.T) {
	now, past := time.Date(2031, 3, 4, 5, 6, 7, 0, time.UTC), time.Date(2020, 8, 9, 5, 6, 7, 0, time.UTC)
	spellings := []func(time.Time) any{
		func(at time.Time) any { return at.Unix() }, func(at time.Time) any { return at.UnixMilli() }, func(at time.Time) any { return at.UnixNano() },
		func(at time.Time) any { return fmt.Sprint(at.Unix(), ".25") },
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.RFC1123, "Mon Jan 02 2006 15:04:05", "1/2/2006, 3:04:05 PM", "datetime(2006, 1, 2, 3, 4, 5)"} {
		spellings = append(spellings, func(at time.Time) any { return at.Format(layout) })
	}
	for _, spell := range spellings {
		for at, wantSame := range map[time.Time]bool{now: true, past: false} {
			failure := func(later time.Duration) Failure {
				message := fmt.Sprint("got ", spell(at.Add(later)), ", want 5")
				return failureOf(&report.Failure{Kind: report.FailedTest, Message: message, Detail: message}, clockAt(now.Add(later)))
			}
			if first, second := failure(0), failure(time.Minute); first.failsLike(&second, true) != wantSame {
				t.Errorf("%v: the same is %t", spell(at), !wantSame)
			}
		}
	}
}

func TestTheQuotedSourceTellsLikeDiagnosticsApart(t *testing.T) {
	for _, layout := range []string{
		"a.c:%[1]d:9: error: too few arguments\n   %[1]d | return two(%[2]d);\n      |        ^~~\n",
		"A.java:%d: error: too few arguments\n        return two(%d);\n               ^\n",
		"error[E0061]: too few arguments\n  --> a.rs:%[1]d:9\n   |\n%[1]d | two(%[2]d);\n   | ^^^\n\n",
	} {
		// Each of the calls is a line and its argument, and ten more follow them.
		build := func(id, shift int, calls ...[2]int) *Outcome {
			var text string
			for i := range 10 {
				calls = append(calls, [2]int{50 + i, 50 + i})
			}
			for _, call := range calls {
				text += fmt.Sprintf(layout, call[0]+shift, call[1])
			}
			return ran{"make -k", text}.outcome(t, id)
		}
		for name, test := range map[string]struct {
			now  *Outcome
			want string
		}{
			"moved onto each other's lines": {build(2, 1, [2]int{11, 1}, [2]int{12, 2}), "12 as before"},
			"edited in its line":            {build(2, 0, [2]int{11, 7}, [2]int{12, 2}), "12 as before"},
			"one fixed, another broken":     {build(2, 0, [2]int{12, 2}, [2]int{13, 3}), "1 new, 11 as before, 1 no longer failing"},
		} {
			if got := compareLast(build(1, 0, [2]int{11, 1}, [2]int{12, 2}), test.now).History().Lines; !slices.Equal(got, []string{"[Since task 1: " + test.want + "]"}) {
				t.Errorf("%.6s, %s: %q", layout, name, got)
			}
		}
	}
}
