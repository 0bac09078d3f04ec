package report

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"taskd/internal/format/text"
)

func read(t testing.TB, output string) *Report {
	t.Helper()
	r, err := Read(text.Source{Data: strings.NewReader(output), Size: int64(len(output))}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func recording(t testing.TB, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// recordings are those of this package and of the views.
func recordings(t testing.TB) map[string]string {
	all := map[string]string{}
	for _, pattern := range []string{"testdata/*.log", "../testdata/runs/*.log", "../testdata/failures/*.log"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			all[filepath.Base(file)] = recording(t, file)
		}
	}
	return all
}

func (r *Report) routineAt(line int64) Routine {
	if i := slices.IndexFunc(r.Routine, func(run Run) bool { return run.First <= line && line <= run.Last }); i >= 0 {
		return r.Routine[i].Kind
	}
	return 0
}

func TestPrintsAreNeverRoutine(t *testing.T) {
	prints := 0
	for name, output := range recordings(t) {
		r := read(t, output)
		for i, line := range strings.Split(output, "\n") {
			if strings.Contains(line, "PRINT") {
				if prints++; r.routineAt(int64(i+1)) != 0 {
					t.Errorf("%s hides %q", name, line)
				}
			}
		}
	}
	if prints == 0 {
		t.Error("no recording has a print")
	}
}

func TestPrefixesHideNoFamily(t *testing.T) {
	for name, output := range recordings(t) {
		output = strings.TrimSuffix(text.Plain(output), "\n")
		want := read(t, output+"\n")
		for _, form := range []string{"@shop/web:test: %s\n", "web-1  | %s\n", "[test:ci] %s\n", "#12 3.456 %s\n", "packages/web test: %s\n",
			"2026-01-02T03:04:05.1234567Z %s\n", "build\tRun tests\t2026-01-02T03:04:05.1234567Z web:test: %s\n", "\x1b[32m%s\x1b[0m\r\n", "10%%\r%s \n"} {
			var wrapped strings.Builder
			for line := range strings.SplitSeq(output, "\n") {
				if strings.TrimSpace(line) == "" && strings.HasPrefix(form, "10") {
					wrapped.WriteString("\n")
				} else {
					fmt.Fprintf(&wrapped, form, line)
				}
			}
			if got := read(t, wrapped.String()); !reflect.DeepEqual(got, want) {
				t.Errorf("%s reads otherwise as %q", name, form)
			}
		}
	}
}

func TestInterleavedTasksAreReadApart(t *testing.T) {
	var mixed strings.Builder
	web, api := strings.Split(recording(t, "testdata/jest.verbose.log"), "\n"), strings.Split(recording(t, "testdata/pytest.plain.log"), "\n")
	for i := range max(len(web), len(api)) {
		if i < len(web) {
			mixed.WriteString("web:test: " + web[i] + "\n")
		}
		if i < len(api) {
			mixed.WriteString("api:test: " + api[i] + "\n")
		}
	}
	if r := read(t, mixed.String()); len(r.Failures) != 4+6 || !r.Counted || !r.Ended {
		t.Errorf("%d failures, counted %v, ended %v", len(r.Failures), r.Counted, r.Ended)
	}
}

// The recordings of runs/ have two bugs, thirteen or none, whatever the runner.
func TestRunsOfOneLibraryFailAlike(t *testing.T) {
	all := recordings(t)
	for _, tool := range []string{"jest", "vitest", "mocha", "chai", "ava", "tape", "prove", "node_tap", "node_spec", "unittest", "pytest", "pytest_short",
		"minitest", "rspec", "go_test", "cargo_test", "maven", "gtest"} {
		for bugs, want := range map[string]int{"pass": 0, "two": 2, "many": 13} {
			output, recorded := all[tool+"."+bugs+".log"]
			if !recorded {
				continue
			}
			r := read(t, output)
			if len(r.Failures) != want || !r.Tested || r.StartMissing {
				t.Errorf("%s.%s: %d failures, want %d; tested %v, start missing %v", tool, bugs, len(r.Failures), want, r.Tested, r.StartMissing)
			}
			for _, f := range r.Failures {
				if f.Kind != FailedTest || f.Name == "" {
					t.Errorf("%s.%s: %+v", tool, bugs, f)
				}
			}
		}
		if output, recorded := all[tool+".hang.log"]; recorded && tool != "jest" && tool != "mocha" && read(t, output).Ended { // those two give up on a test
			t.Errorf("%s.hang has ended", tool)
		}
	}
}

func checkShape(t *testing.T, output string) {
	t.Helper()
	r, lines, last := read(t, output), int64(strings.Count(output, "\n")+1), int64(0)
	for _, run := range r.Routine {
		if run.First <= last || run.Last < run.First || run.Last > lines || run.Kind.String() == "" {
			t.Fatalf("run %+v after line %d in:\n%s", run, last, output)
		}
		last = run.Last
	}
	for _, f := range slices.Concat(r.Failures, r.Warnings) {
		if f.First < 1 || f.Last < f.First || f.Last > lines || slices.ContainsFunc(f.Parts, func(p Part) bool { return p.First < 1 || p.Last < p.First || p.Last > lines }) {
			t.Fatalf("%+v in:\n%s", f, output)
		}
	}
}

// spliced joins pieces of recordings, some of whose lines are cut short.
func spliced(random *rand.Rand, all [][]string) string {
	var out strings.Builder
	for range 1 + random.IntN(8) {
		lines := all[random.IntN(len(all))]
		lines = lines[random.IntN(len(lines)):]
		for _, line := range lines[:min(len(lines), 1+random.IntN(40))] {
			if random.IntN(12) == 0 {
				line = line[:random.IntN(len(line)+1)]
			}
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}

func TestAnyMixOfPiecesHasASoundShape(t *testing.T) {
	var all [][]string
	for _, output := range recordings(t) {
		all = append(all, strings.Split(output, "\n"))
	}
	slices.SortFunc(all, slices.Compare)
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		checkShape(t, spliced(random, all))
	}
}

func FuzzRead(f *testing.F) {
	for _, output := range recordings(f) {
		f.Add(output[max(len(output)-1500, 0):])
	}
	f.Fuzz(checkShape)
}

func TestFloodsStayWithinTheBounds(t *testing.T) {
	var out strings.Builder
	for i := range mostRuns + 100 {
		fmt.Fprintf(&out, "--- PASS: Test%d (0.00s)\nprint %d\n", i, i)
	}
	for i := range mostFailures + 7 {
		fmt.Fprintf(&out, "--- FAIL: Test%d (0.00s)\n", i)
	}
	out.WriteString(strings.Repeat("again\n", 100000))
	r := read(t, out.String())
	if len(r.Routine) > mostRuns || len(r.Passed) != mostTests || len(r.Failures) != mostFailures || r.Unlisted != 7 {
		t.Errorf("%d runs, %d passed, %d failures and %d more", len(r.Routine), len(r.Passed), len(r.Failures), r.Unlisted)
	}
	if last := r.Routine[len(r.Routine)-1]; last.Kind != Repeat || last.Last-last.First+1 != 99999 {
		t.Errorf("the last run is %+v", last)
	}
}

func BenchmarkRead(b *testing.B) {
	all := recordings(b)
	files, _ := filepath.Glob("../testdata/failures/*.log")
	for _, file := range files {
		all["mixed"] += all[filepath.Base(file)]
	}
	all["stamped"] = strings.ReplaceAll(all["mixed"], "\n", "\n2026-01-02T03:04:05.1234567Z ")
	for _, name := range []string{"mixed", "stamped", "go_test.pass.log", "pytest.pass.log", "pytest.many.log", "jest.many.log", "maven.many.log", "training.two.log", "gcc_compile.log", "go.json.log", "mocha.pass.log"} {
		output := strings.Repeat(all[name], 2*readInFull/len(all[name]))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(output)))
			var before, after syscall.Rusage
			_ = syscall.Getrusage(syscall.RUSAGE_SELF, &before)
			for b.Loop() {
				read(b, output)
			}
			_ = syscall.Getrusage(syscall.RUSAGE_SELF, &after)
			b.ReportMetric(float64(b.N*len(output))*1e3/float64(after.Utime.Nano()+after.Stime.Nano()-before.Utime.Nano()-before.Stime.Nano()), "MB/cpu-s")
		})
	}
}

func TestAHugeOutputIsReadAtItsEndsAndAroundFailures(t *testing.T) {
	var passing strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&passing, "=== RUN   Test%d\n--- PASS: Test%[1]d (0.00s)\n", i)
	}
	output := passing.String() + "--- FAIL: TestMiddle (0.00s)\n" + passing.String() + "--- FAIL: TestLast (0.00s)\nFAIL\nFAIL\tshop\t9s\n"
	r, err := readWithin(text.Source{Data: strings.NewReader(output), Size: int64(len(output))}, 0, 2*skimBlock)
	if err != nil || !r.Skimmed || !r.StartMissing || len(r.Passed) >= 20000 {
		t.Fatalf("%v, skimmed %v, %d passed", err, r.Skimmed, len(r.Passed))
	}
	if len(r.Failures) != 2 || r.Failures[0].First != 40001 || r.Failures[1].First != 80002 || r.Failures[1].Suite != "shop" {
		t.Errorf("%+v", r.Failures)
	}
	if r.routineAt(1) != Passed || r.routineAt(20000) != 0 {
		t.Error("only lines that were read can be routine")
	}
}
