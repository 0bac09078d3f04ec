package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// In a case's output, a line that starts with ~ must be routine and no other may be. Empty lines are free.
var cases = []struct {
	name, output string
	failures     []string // kind, name, place and message
	flags        string
}{
	{name: "nothing"},
	{name: "a script's ticks and log lines are its own", output: `
Collecting data...
Setting up db (3 tables)
[INFO] Building index
[INFO] Running checks
  ✓ created the table
✓ Test passed
.....
All checks passed!
cart.go:12:	return total
cart.go:12:3:    total: 4`},
	{name: "the final exception of a chain", output: `
Traceback (most recent call last):
  File "shop.py", line 3, in rate
    return json.loads(text)
~  File "/usr/lib/python3.12/json/__init__.py", line 346, in loads
~    return _default_decoder.decode(s)
ValueError: bad

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "shop.py", line 5, in rate
    raise LookupError("no rate")
LookupError: no rate
cleaning up`, failures: []string{"crash  shop.py:5 LookupError: no rate"}},
	{name: "a recursion counts once, and a shared wrapper is none", output: `
Traceback (most recent call last):
  File "a.py", line 1, in wrapper
  File "a.py", line 2, in first
  File "a.py", line 1, in wrapper
  File "a.py", line 7, in even
    return odd(n)
  File "a.py", line 9, in odd
    return even(n)
  File "a.py", line 7, in even
    return odd(n)
~  File "a.py", line 9, in odd
~    return even(n)
~  File "a.py", line 7, in even
~    return odd(n)
RecursionError: too deep`, failures: []string{"crash  a.py:7 RecursionError: too deep"}},
	{name: "a syntax error has no traceback", output: `
  File "shop.py", line 4
    try
       ^
SyntaxError: expected ':'`, failures: []string{"crash  shop.py:4 SyntaxError: expected ':'"}},
	{name: "a traceback that a passing test logs is no failure", output: `
Traceback (most recent call last):
  File "shop.py", line 3, in retry
OSError: down
~..
~----------------------------------------------------------------------
Ran 2 tests in 0.001s

OK`, flags: "ended counted"},
	{name: "pytest's source of a library, but not the values that it got", output: `
~============================= test session starts ==============================
~=================================== FAILURES ===================================
__________________________________ test_rate ___________________________________
    def test_rate():
>       json.loads("{")
test_tax.py:4: 
~_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _
s = '{', idx = 0
~    def raw_decode(self, s, idx=0):
~>       obj, end = self.scan_once(s, idx)
E       ValueError: bad
~/usr/lib/python3.12/json/decoder.py:354: ValueError
~=============================== warnings summary ===============================
~test_tax.py::test_rate
~  /venv/lib/python3.12/site-packages/old.py:1: DeprecationWarning: gone
~    import imp
test_tax.py::test_rate
  /shop/tax.py:1: DeprecationWarning: ours
================== 1 failed, 3 deselected, 2 warnings in 0.1s ==================`,
		failures: []string{"test test_tax.py::test_rate test_tax.py:4 ValueError: bad"}, flags: "ended counted deselected"},
	{name: "prints that look like progress, below the name of their test", output: `
~============================= test session starts ==============================
~a.py::test_a PASSED
a.py::test_b 
....
[ 50%]
0
0
0
~PASSED
~=========================== short test summary info ============================
XFAIL a.py::test_c - the rate is unknown
========================= 2 passed, 1 xfailed in 0.1s ==========================`, flags: "ended counted"},
	{name: "a test of go that prints a verdict", output: `
~=== RUN   TestA
~=== RUN   TestA/one
=== RUN   TestA/two
PASS
~--- PASS: TestA (0.00s)
~PASS
ok  	shop	0.1s`, flags: "ended"},
	{name: "a script's recipe, and a line that comes four times", output: `
%.o: %.c
	gcc -Wall -c $< -o $@
waiting
~waiting
~waiting
~waiting`},
	{name: "the end of a run of pytest", output: `
FAILED a.py::test_b[x y] - assert 1 == 2
2 failed, 5 passed in 0.10s`, failures: []string{"test a.py::test_b[x y] :0 assert 1 == 2"}, flags: "ended cut"},
	{name: "a file that pytest cannot import", output: `
~==================================== ERRORS ====================================
________________________ ERROR collecting test_tax.py _________________________
test_tax.py:1: in <module>
    import shop
E   ModuleNotFoundError: No module named 'shop'
~=========================== short test summary info ============================
ERROR test_tax.py
!!!!!!!!!!!!!!!!!!!! Interrupted: 1 error during collection !!!!!!!!!!!!!!!!!!!!
1 error in 0.1s`, failures: []string{"test test_tax.py test_tax.py:1 ModuleNotFoundError: No module named 'shop'"}, flags: "cut counted"},
	{name: "go names a failed test above its output", output: `
~=== RUN   TestA
printed--- PASS: TestA (0.00s)
=== RUN   TestB
    b_test.go:3: opened
    b_test.go:4: got 1, want 2
    b_test.go:5: closed
--- FAIL: TestB (0.00s)
FAIL
FAIL	shop	0.1s
~?   	shop/cmd	[no test files]
ok  	shop/tax	0.1s	coverage: 80.0% of statements`, failures: []string{"test TestB b_test.go:4 got 1, want 2"}, flags: "ended"},
	{name: "a log after the failure", output: `
--- FAIL: TestCleanup (0.00s)
    a_test.go:3: started
    a_test.go:5: open a.conf: no such file or directory
    a_test.go:4: stopped the server
--- FAIL: TestDefer (0.00s)
    a_test.go:9: bad slug
    panic.go:694: teardown done
--- FAIL: TestRetry (0.00s)
    a_test.go:12: dial: connection refused
    a_test.go:14: got 1, want 2
--- FAIL: TestDefaults (0.00s)
    a_test.go:17: a.conf not found, using defaults
    a_test.go:19: bad slug
FAIL
FAIL	shop	0.1s`, failures: []string{"test TestCleanup a_test.go:5 open a.conf: no such file or directory", "test TestDefer a_test.go:9 bad slug", "test TestRetry a_test.go:14 got 1, want 2",
		"test TestDefaults a_test.go:19 bad slug"}, flags: "ended"},
	{name: "a parent that fails by itself too", output: `
--- FAIL: TestA (0.00s)
    a_test.go:2: opened
    --- FAIL: TestA/x (0.00s)
        a_test.go:4: 
            	Error Trace:	/shop/a_test.go:4
            	Error:      	Not equal: 
            	            	expected: 1
    a_test.go:9: want no files left
--- FAIL: FuzzB (0.02s)
    --- FAIL: FuzzB (0.00s)
        b_test.go:7: bad slug
FAIL
FAIL	shop	0.1s`, failures: []string{"test TestA a_test.go:9 want no files left", "test TestA/x a_test.go:4 Not equal:", "test FuzzB b_test.go:7 bad slug"}, flags: "ended"},
	{name: "a test binary that exits", output: "ok  \tshop/cart\t0.1s\nno database\nFAIL\tshop/tax\t0.1s\nFAIL"},
	{name: "a package that does not build", output: "# shop\n./a.go:3:2: undefined: x\nFAIL\tshop [build failed]\nFAIL", failures: []string{"diagnostic  ./a.go:3 undefined: x"}},
	{name: "sympy", output: `
~============================= test process starts ==============================
~random seed:        52836686
~sympy/a/test_a.py[3] ..f                                                    [OK]
~sympy/a/test_b.py[2] .F                                                   [FAIL]
~________________________________________________________________________________
 sympy/a/test_b.py:test_long 
  File "sympy/a/test_b.py", line 7, in test_long
    assert x == 0
AssertionError
=== tests finished: 3 passed, 1 failed, 1 expected to fail, in 0.5 seconds ===`, failures: []string{"test test_long sympy/a/test_b.py:7 AssertionError"}, flags: "ended counted"},
	{name: "django", output: `
~Creating test database for alias 'default'...
~  Applying shop.0001_initial... OK
~test_a (shop.tests.CartTest) ... ok
~----------------------------------------------------------------------
Ran 1 test in 0.1s
OK
~Destroying test database for alias 'default'...`, flags: "ended counted"},
	{name: "jest gives two errors of one test, and all again", output: `
FAIL a.test.js
  ● adds

    first

  ● adds

    second

~Summary of all failing tests
FAIL a.test.js
~  ● adds

~    first

Tests:       1 failed, 1 total`, failures: []string{"test adds :0 first"}, flags: "ended counted"},
	{name: "a file that jest cannot load", output: `
FAIL a.test.js
  ● Test suite failed to run

    Cannot find module './shop'

Tests:       0 total`, failures: []string{"crash  a.test.js:0 Cannot find module './shop'"}, flags: "counted"},
	{name: "a flaky test of playwright", output: `
~Running 1 test using 1 worker
  ✘  1 [chromium] › a.spec.ts:3:5 › pays (1.0s)
~  ✓  2 [chromium] › a.spec.ts:3:5 › pays (retry #1) (1.0s)
  1) [chromium] › a.spec.ts:3:5 › pays ───────
    Error: late
  1 flaky
    [chromium] › a.spec.ts:3:5 › pays ───────`, flags: "ended counted"},
	{name: "later versions of node give a report only at the end", output: `
✖ adds (1.5ms)
ℹ pass 0
ℹ fail 1
~✖ failing tests:
test at a.test.js:3:1
✖ adds (1.5ms)
  Error: late
      at TestContext.<anonymous> (/shop/a.test.js:4:9)`, failures: []string{"test adds /shop/a.test.js:4 Error: late"}, flags: "ended counted"},
	{name: "dotnet", output: `
~  Determining projects to restore...
~  Passed Shop.CartTest.Empty [2 ms]
  Failed Shop.CartTest.Total [< 1 ms]
  Error Message:
   Assert.Equal() Failure
  Stack Trace:
     at Shop.CartTest.Total() in /shop/CartTest.cs:line 9
~   at System.Reflection.MethodInvoker.Invoke(Object obj, IntPtr* args)
Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 9 ms`,
		failures: []string{"test Shop.CartTest.Total /shop/CartTest.cs:9 Assert.Equal() Failure"}, flags: "ended counted"},
	{name: "later versions of surefire", output: `
[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in shop.CartTest
[ERROR] shop.CartTest.total -- Time elapsed: 0.01 s <<< FAILURE!
org.opentest4j.AssertionFailedError: expected: <1> but was: <2>
	at shop.CartTest.total(CartTest.java:5)
[ERROR] Failures: 
[ERROR]   CartTest.total:5 expected: <1> but was: <2>
[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0`,
		failures: []string{"test total CartTest.java:5 org.opentest4j.AssertionFailedError: expected: <1> but was: <2>"}, flags: "ended counted"},
	{name: "diagnostics of many compilers, one given twice", output: `
a.c:3:13: Fehler: kein Element
a.c:4:1: Warnung: Ende erreicht [-Wreturn-type]
A.cs(5,9): error CS0103: no name [/shop/shop.csproj]
a.py:1:80: E501 line too long
e: file:///shop/A.kt:3:9 Unresolved reference
main.c:(.text+0xa): undefined reference to 'round'
A.cs(5,9): error CS0103: no name [/shop/shop.csproj]`, failures: []string{"diagnostic  a.c:3 kein Element", "diagnostic CS0103 A.cs:5 no name",
		"diagnostic E501 a.py:1 line too long", "diagnostic  /shop/A.kt:3 Unresolved reference", "diagnostic  :0 undefined reference to 'round'"}},
	{name: "crashes of other languages", output: `
Exception in thread "main" java.lang.IllegalStateException: closed
~	at java.base/java.util.Scanner.next(Scanner.java:1)
	at shop.Main.main(Main.java:4)
Caused by: java.io.IOException: gone
~	... 1 more
TypeError: x is not a function
    at pay (/shop/pay.js:2:9)
~    at Module._compile (node:internal/modules/cjs/loader:1:2)
shop.rb:3:in 'rate': no rate (KeyError)
	from shop.rb:9:in '<main>'
==7==ERROR: AddressSanitizer: heap-use-after-free
    #0 0x4011 in main /shop/a.c:5
~    #1 0x7f00 in _start (/shop/a.out+0x10)
thread 'main' panicked at src/main.rs:2:5:
no rate
~note: run with ` + "`RUST_BACKTRACE=1`" + ` environment variable to display a backtrace
done`, failures: []string{`crash  Main.java:4 Exception in thread "main" java.lang.IllegalStateException: closed`, "crash  /shop/pay.js:2 TypeError: x is not a function",
		"crash  shop.rb:3 no rate (KeyError)", "crash  /shop/a.c:5 AddressSanitizer: heap-use-after-free", "crash  src/main.rs:2 no rate"}},
	{name: "the bare names that nx and pnpm put before a line", output: `
~> nx run api:build
api: src/a.ts(3,1): error TS2304: no name
~web: PASS src/a.test.ts
web: Tests:       1 passed, 1 total
~shop test:  ✓ src/b.test.ts (2 tests) 3ms
shop test:       Tests  2 passed (2)
status: PASS`, failures: []string{"diagnostic TS2304 src/a.ts:3 no name"}, flags: "ended counted"},
	{name: "a conftest that cannot be loaded", output: `
ImportError while loading conftest '/shop/conftest.py'.
conftest.py:3: in <module>
    import shop
E   ImportError: no shop`, failures: []string{"crash  conftest.py:3 ImportError: no shop"}},
	{name: "brackets in a test's parameters", output: `
~..                                                                       [100%]
~=========================== short test summary info ============================
FAILED a.py::test_b[1-[COMMAND] [ARGS]...]
1 failed, 2 passed in 0.10s`, failures: []string{"test a.py::test_b[1-[COMMAND] [ARGS]...] :0 "}, flags: "ended counted"},
	{name: "a wrapped message, and notes in a library", output: `
a.py:5: error: Incompatible type (got "int",
expected "str")  [return-value]
a.cc:6:13: error: no match
~/usr/include/c++/12/ostream:108:7: note: candidate
~  108 |       operator<<(T)
~      |       ^~~~~~~~
a.h:2:1: note: declared here`, failures: []string{`diagnostic return-value a.py:5 Incompatible type (got "int", expected "str")`, "diagnostic  a.cc:6 no match"}},
	{name: "installers", output: `
~Collecting six==1.16.0
~  Downloading six-1.16.0-py2.py3-none-any.whl (11 kB)
Successfully installed six-1.16.0
~Setting up make (4.3-4.1) ...
~0123456789ab: Pull complete
#5 [2/3] RUN make
~#5 DONE 0.3s
~Receiving objects: 100% (5/5), done.
~Auto-merging a.js
CONFLICT (content): Merge conflict in a.js
~npm warn deprecated glob@7.2.3: old
~web:build: cache miss, executing 660b5c29
~web:build: $ tsc
web:build: built 3 pages`},
}

func TestFormsThatNoRecordingHas(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			r := read(t, strings.ReplaceAll(c.output, "\n~", "\n"))
			for i, line := range strings.Split(c.output, "\n") {
				if kind := r.routineAt(int64(i + 1)); line != "" && (kind != 0) != (line[0] == '~') {
					t.Errorf("%q is routine as %q", line, kind)
				}
			}
			var failures, flags []string
			for _, f := range r.Failures {
				failures = append(failures, fmt.Sprintf("%s %s %s:%d %s", f.Kind, f.Name, f.File, f.Line, f.Message))
			}
			if !slices.Equal(failures, c.failures) {
				t.Errorf("failures:\n got %q\nwant %q", failures, c.failures)
			}
			for i, set := range []bool{r.Ended, r.StartMissing, r.Counted, r.Deselected} {
				if set {
					flags = append(flags, []string{"ended", "cut", "counted", "deselected"}[i])
				}
			}
			if got := strings.Join(flags, " "); got != c.flags {
				t.Errorf("flags %q, want %q", got, c.flags)
			}
			if strings.HasPrefix(c.name, "a script") && len(r.Tools) > 0 {
				t.Errorf("recognised %q", r.Tools)
			}
		})
	}
}

func TestTheFunctionThatGccNamesIsAPartOfItsDiagnostic(t *testing.T) {
	r := read(t, "a.c: In function 'f':\na.c:3:5: error: too few arguments\n    3 | g();\n")
	if want := []Part{{1, 1, Source}, {2, 2, Message}, {3, 3, Place}}; len(r.Failures) != 1 || !slices.Equal(r.Failures[0].Parts, want) {
		t.Errorf("got %+v, want the parts %v", r.Failures, want)
	}
}

func TestPartsTellWhatAFailureNeeds(t *testing.T) {
	for _, c := range []struct {
		recording, line string
		role            Role
	}{
		{"pytest.plain", "PRINT opened the cart", Output},
		{"pytest.plain", "E         {'tax': 19} != {'tax': 20}", Message},
		{"pytest.plain", "E           json.decoder.JSONDecodeError", Cause},
		{"pytest.plain", ">       assert 119 == 120", Place},
		{"pytest.plain", "FAILED tests/test_tax.py::test_total", Listing},
		{"go.verbose", "    cart_test.go:12: PRINT opened the cart", Output},
		{"go.verbose", "        +119", Message},
		{"jest.plain", `    +   "tax": 19,`, Message},
		{"unittest.verbose", "+ [100, 20]", Message},
		{"cargo.plain", " right: 120", Message},
		{"clippy.plain", "1 + pub fn total(v: &[u32])", Message},
		{"biome.plain", "    2   │ - debugger;", Message},
		{"eslint.plain", "/home/dev/shop/src/cart.js", Title},
	} {
		output := recording(t, "testdata/"+c.recording+".log")
		above, _, found := strings.Cut(output, "\n"+c.line)
		r, line := read(t, output), int64(strings.Count(above, "\n")+2)
		if !found || !slices.ContainsFunc(slices.Concat(r.Failures, r.Warnings), func(f Failure) bool {
			return slices.ContainsFunc(f.Parts, func(p Part) bool { return p.First <= line && line <= p.Last && p.Role == c.role })
		}) {
			t.Errorf("%s: %q does not have role %d", c.recording, c.line, c.role)
		}
	}
}
