package history

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"taskd/internal/format"
)

func TestTheSourceTellsAFixFromATestThatIsGone(t *testing.T) {
	const source = "package a\n\nfunc TestA(t *testing.T) {\n\tt.Run(\"one case\", check)\n}\n\n/* B */\nfunc TestB(t *testing.T) { t.Skip() }\n"
	for edit, wantGone := range map[[2]string]int{
		{"check", "checkBetter"}:                              1,
		{"\tt.Run", "if testing.Short() { t.Skip() }\nt.Run"}: 1,
		{"\tt.Run", "t.Skip()\nt.Run"}:                        0,
		{"\tt.Run", "\tif slow {\n\t\treturn\n\t}\n\tt.Run"}:  0,
		{"\tt.Run", "\tif slow { continue }\n\tt.Run"}:        0,
		{"\tt.Run", "\tdb.Require(t)\n\tt.Run"}:               0,
		{"/* B */", "func TestMain(m *testing.M) {}"}:         0,
		{"\tt.Run", "\tenv{t}.need()\n\tt.Run"}:               0,
		{"\tt.Run", "\tneed(db, t)\n\tt.Run"}:                 0,
		{"/* B */", "func (e env) need() { e.t.Skip() }"}:     0,
		{"/* B */", "func TestC(t *testing.T) { t.Skip() }"}:  1,
		{"TestA", "TestA2"}:                                   0,
		{"one case", "one case more"}:                         0,
		{"\tt.Run", "\t// t.Run"}:                             0,
		{"func TestA", "/* old */ /*\nfunc TestA"}:            0,
		{"package a", "//go:build e2e\n\npackage a"}:          0,
		{"\tt.Run", "\tget(\"http://h/*\"); t.Run"}:           1,
	} {
		file := &fstest.MapFile{Data: []byte(source)}
		project := fstest.MapFS{"a/a_test.go": file}
		earlier, now := ran{"go test ./...", goFails("example.com/m/a", "TestA/one_case got 1")}.outcome(t, 1), ran{"go test ./...", goOK("example.com/m/a")}.outcome(t, 2)
		NewSources(project).Locate(earlier)
		file.Data = []byte(strings.Replace(source, edit[0], edit[1], 1))
		NewSources(project).Check(now, FindGone(now, slices.Values([]*Outcome{earlier})))
		if got := compareLast(earlier, now).Gone; len(got) != wantGone {
			t.Errorf("%q: %d are gone", edit, len(got))
		}
	}
}

func TestAQuietRunnersTestMustStillBeThereAndUnguarded(t *testing.T) {
	const rust = "mod cart { #[test] fn total() { check(1) } }\nmod order { #[test] fn total() {} }\n"
	const block = "mod cart {\n  #[test]\n  fn total() { check(1) }\n}\n"
	const python = "def test_a(): check(1)\n"
	quiet := func(name string) string { return quietCargo(name, "src/lib.rs") }
	cargo := [2]ran{{"cargo test -q", quiet("cart::total")}, {"cargo test -q", quietPass}}
	pytests := [2]ran{{"pytest", pytest("1 failed, 2 passed", "test_a.py::test_a no")}, {"pytest", pytest("3 passed")}}
	for name, test := range map[string]struct {
		runs                     [2]ran
		file, source, old, fresh string
		wantGone                 int
	}{
		"fixed":                         {cargo, "src/lib.rs", rust, "check(1)", "check(2)", 1},
		"renamed, beside a namesake":    {cargo, "src/lib.rs", rust, "total()", "sum()", 0},
		"behind a cfg":                  {cargo, "src/lib.rs", rust, "#[test]", "#[cfg(windows)] #[test]", 0},
		"a doctest":                     {[2]ran{{"cargo test -q", quiet("src/lib.rs - total (line 1)")}, cargo[1]}, "src/lib.rs", rust, "", "", 0},
		"fixed in Python":               {pytests, "test_a.py", python, "check(1)", "check(2)", 1},
		"behind one if of many":         {pytests, "test_a.py", strings.Repeat("if x: y\n", 200) + python, "def", "if DB:\n  def", 0},
		"no longer a test":              {cargo, "src/lib.rs", rust, "#[test] ", "", 0},
		"without the attribute above":   {cargo, "src/lib.rs", block, "  #[test]\n", "", 0},
		"in another module":             {cargo, "src/lib.rs", block, "mod cart", "mod order", 0},
		"fixed below a new test":        {cargo, "src/lib.rs", block, "  #[test]\n", "  #[test]\n  fn sum() {\n    check(0)\n  }\n\n  #[test]\n", 1},
		"within another function":       {pytests, "test_a.py", python, "def", "def test_b():\n  def", 0},
		"made a fixture":                {pytests, "test_a.py", python, "def", "@pytest.fixture(\n  scope='class',\n)\ndef", 0},
		"switched off":                  {pytests, "test_a.py", python, "(1)\n", "(1)\ntest_a.__test__ = False\n", 0},
		"declared again":                {pytests, "test_a.py", python, "(1)\n", "(1)\ndef test_a(): pass\n", 0},
		"fixed in its decorator":        {pytests, "test_a.py", "@patch('old')\n" + python, "old", "new", 1},
		"below another's decorator":     {pytests, "test_a.py", python, "def", "@slow\ndef test_b():\n  pass\n\ndef", 1},
		"deselected, beside a new test": {[2]ran{pytests[0], {"pytest", pytest("3 passed, 1 deselected")}}, "test_a.py", python, "", "", 0},
		"behind an if":                  {pytests, "test_a.py", python, "def", "if DB:\n  def", 0},
	} {
		file := &fstest.MapFile{Data: []byte(test.source)}
		project := fstest.MapFS{test.file: file}
		earlier, now := test.runs[0].outcome(t, 1), test.runs[1].outcome(t, 2)
		NewSources(project).Locate(earlier)
		file.Data = []byte(strings.Replace(test.source, test.old, test.fresh, 1))
		NewSources(project).Check(now, FindGone(now, slices.Values([]*Outcome{earlier})))
		if got := compareLast(earlier, now).Gone; len(got) != test.wantGone {
			t.Errorf("%s: %d are gone", name, len(got))
		}
	}
}

func TestACaseThatMayNotHaveRunIsNotFixed(t *testing.T) {
	const sub = "test_sub (test_u.T.test_sub)"
	for _, test := range []struct{ command, fails, passes, file, source string }{
		{"python -m unittest", unittest(sub+" (w='a')", sub+" (w='c')"), unittest(sub + " (w='a')"), "test_u.py", "def test_sub(self):\n  for w in 'abc': check(w)\n"},
		{"python -m unittest", unittest(sub + " [c]"), unittest(), "test_u.py", "def test_sub(self):\n  for w in 'abc': check(w)\n"},
		{"go test", goFails("m", "TestA/c got 1"), goOK("m"), "a_test.go", "package a\n\nfunc TestA(t *testing.T) { each(t, \"abc\") }\n"},
		{"pytest", pytest("1 failed, 2 passed", "test_a.py::test_a[c] no"), pytest("3 passed"), "test_a.py", "@parametrize('w', 'abc')\ndef test_a(w): check(w)\n"},
	} {
		for cases, wantGone := range map[string]int{"abc": 1, "abd": 0} {
			file := &fstest.MapFile{Data: []byte(test.source)}
			project := fstest.MapFS{test.file: file}
			earlier, now := ran{test.command, test.fails}.outcome(t, 1), ran{test.command, test.passes}.outcome(t, 2)
			NewSources(project).Locate(earlier)
			file.Data = []byte(strings.Replace(test.source, "abc", cases, 1))
			NewSources(project).Check(now, FindGone(now, slices.Values([]*Outcome{earlier})))
			if got := compareLast(earlier, now).Gone; len(got) != wantGone {
				t.Errorf("%s over %s: %d are gone", test.command, cases, len(got))
			}
			back := compareLast(earlier, now, ran{test.command, test.fails}.outcome(t, 3)).Changes
			if got := back[len(back)-1].Change; (got == format.ChangeNew) != (wantGone == 1) {
				t.Errorf("%s over %s, and back: %q", test.command, cases, got)
			}
		}
	}
	for _, names := range [][2]string{{sub, sub + " (w='a')"}, {sub + " (w='a')", sub}} {
		if got := compareLast(ran{"python -m unittest", unittest(names[0])}.outcome(t, 1), ran{"python -m unittest", unittest(names[1])}.outcome(t, 2)).Gone; got != nil {
			t.Errorf("%q: %v is gone", names, got[0].Name)
		}
	}
}

func TestAnUnchangedSourceMustHoldTheCaseOutsideItsComments(t *testing.T) {
	for _, test := range []struct {
		name, before, after string
		wantGone            int
	}{
		{"test_a[3]", "@parametrize('n', range(9))\ndef test_a(n): check(n)\n", "", 1},
		{"test_a[3]", "@parametrize('n', CASES)\ndef test_a(n): assert n < 3\n", "", 0},
		{"test_a[2-3.5]", "@parametrize('m, n', [(2, 3.5)])\ndef test_a(m, n): check()\n", "", 1},
		{"test_a[euro-cfg0]", "@parametrize('money, cfg', [('euro', {})])\ndef test_a(money, cfg): check()\n", "", 1},
		{"test_a[euro.json]", "@parametrize('file', glob('*.json'))\ndef test_a(file): check()\n", "", 0},
		{"test_a", "def test_a(): check()\n", "def test_b(): check() # was test_a\n", 0},
		{"test_a", "def test_a(): check()\n", "\"\"\"\ndef test_a(): check()\n\"\"\"\n", 0},
	} {
		file := &fstest.MapFile{Data: []byte(test.before)}
		project := fstest.MapFS{"test_a.py": file}
		earlier, now := ran{"pytest", pytest("1 failed, 2 passed", "test_a.py::"+test.name+" no")}.outcome(t, 1), ran{"pytest", pytest("3 passed")}.outcome(t, 2)
		NewSources(project).Locate(earlier)
		file.Data = []byte(cmp.Or(test.after, test.before))
		NewSources(project).Check(now, FindGone(now, slices.Values([]*Outcome{earlier})))
		if got := compareLast(earlier, now).Gone; len(got) != test.wantGone {
			t.Errorf("%s in %q: %d are gone", test.name, file.Data, len(got))
		}
	}
}

func TestAChangedTestMainMayHaveRunNothing(t *testing.T) {
	const runsAll = "package a\n\nfunc TestMain(m *testing.M) { m.Run() }\n\nfunc helper() {}\n"
	for edit, wantGone := range map[[2]string]int{{"helper", "aid"}: 1, {"m.Run()", "if db { m.Run() }"}: 0} {
		main := &fstest.MapFile{Data: []byte(runsAll)}
		project := fstest.MapFS{"a_test.go": {Data: []byte("package a\n\nfunc TestA(t *testing.T) {}\n")}, "main_test.go": main}
		earlier, now := ran{"go test", goFails("m", "TestA got 1")}.outcome(t, 1), ran{"go test", goOK("m")}.outcome(t, 2)
		NewSources(project).Locate(earlier)
		main.Data = []byte(strings.Replace(runsAll, edit[0], edit[1], 1))
		NewSources(project).Check(now, FindGone(now, slices.Values([]*Outcome{earlier})))
		if got := compareLast(earlier, now).Gone; len(got) != wantGone {
			t.Errorf("%q: %d are gone", edit, len(got))
		}
	}
}

const quietPass = "\nrunning 2 tests\n..\ntest result: ok. 2 passed; 0 failed; 0 ignored\n"

func quietCargo(name, file string) string {
	return "\nrunning 2 tests\n.F\nfailures:\n\n---- " + name + " stdout ----\nthread 'main' panicked at " + file + ":1:20:\nno\n\nfailures:\n    " + name +
		"\n\ntest result: FAILED. 1 passed; 1 failed; 0 ignored\n"
}

func TestAnotherFileMayHaveLeftTheTestOut(t *testing.T) {
	pytests := [2]ran{{"pytest", pytest("1 failed, 2 passed", "tests/test_a.py::test_a no")}, {"pytest", pytest("3 passed")}}
	cargo := [2]ran{{"cargo test -q", quietCargo("cart::total", "src/cart.rs")}, {"cargo test -q", quietPass}}
	for _, test := range []struct {
		runs       [2]ran
		file, text string
		wantGone   int
	}{
		{pytests, "pytest.ini", "[pytest]\naddopts = --ignore=tests/test_a.py\n", 0},
		{pytests, "pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['unit']\n", 0},
		{pytests, "pyproject.toml", "[project]\nname = 'cart'\n", 1},
		{pytests, "tests/conftest.py", "collect_ignore = ['test_a.py']\n", 0},
		{pytests, "tests/conftest.py", "@pytest.fixture\ndef db(): return 2\n", 1},
		{cargo, "src/lib.rs", "// mod cart;\n", 0},
		{cargo, "src/lib.rs", "#[cfg(windows)]\nmod cart;\n", 0},
		{cargo, "src/lib.rs", "mod order;\nmod cart;\n", 1},
	} {
		project := fstest.MapFS{
			"tests/test_a.py": {Data: []byte("def test_a(): check()\n")},
			"src/lib.rs":      {Data: []byte("mod cart;\n")}, "src/cart.rs": {Data: []byte("#[test]\nfn total() {}\n")},
		}
		earlier, now := test.runs[0].outcome(t, 1), test.runs[1].outcome(t, 2)
		NewSources(project).Locate(earlier)
		project[test.file] = &fstest.MapFile{Data: []byte(test.text)}
		NewSources(project).Check(now, FindGone(now, slices.Values([]*Outcome{earlier})))
		if got := compareLast(earlier, now).Gone; len(got) != test.wantGone {
			t.Errorf("%q in %s: %d are gone", test.text, test.file, len(got))
		}
	}
}

func TestAnUnchangedHelperMayHaveSkippedTheTest(t *testing.T) {
	const helpers = `package a

func needDB(t *testing.T) { if down() { t.Skip() } }
func setUp(t *testing.T) { needDB(t) }
func (e env) open() { setUp(e.t) }
func slow(t *testing.T) { if testing.Short() { t.Skip() } }
func check[T any](t *testing.T, v T) { check(t, v) }
`
	for call, wantGone := range map[string]int{
		"needDB(t)": 0, "setUp(t)": 0, "env{t}.open()": 0, "testdb.Open(t)": 0,
		"slow(t)": 1, "check(t, 1)": 1, "require.Equal(t, 1, cart.Total(items))": 1,
	} {
		project := fstest.MapFS{"a_test.go": {Data: []byte("package a\n\nfunc TestA(t *testing.T) { " + call + " }\n")}, "h_test.go": {Data: []byte(helpers)}}
		earlier, now := ran{"go test", goFails("m", "TestA got 1")}.outcome(t, 1), ran{"go test", goOK("m")}.outcome(t, 2)
		NewSources(project).Locate(earlier)
		NewSources(project).Check(now, FindGone(now, slices.Values([]*Outcome{earlier})))
		if got := compareLast(earlier, now).Gone; len(got) != wantGone {
			t.Errorf("%s: %d are gone", call, len(got))
		}
	}
}
