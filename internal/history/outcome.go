// Package history keeps what became of a run's tests, and compares a run with
// earlier ones, test by test. It claims only what the runs show. It is pure: its
// caller reads the output, the work tree and the store.
package history

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"taskd/internal/format"
	"taskd/internal/format/command"
	"taskd/internal/format/report"
)

// The bounds of an outcome. A run with more failures tells nothing of those that it does not list.
const (
	mostFailures = 1000
	mostTests    = 10_000 // that passed, and as many that were skipped
	mostSuites   = 2000
	longestName  = 300
)

// SampleBytes is how much of its end shows whether an unknown command ran tests.
const SampleBytes = 16 << 10

// An Outcome is what one run showed. Of its output it holds only names and hashes.
type Outcome struct {
	ID        int64     `json:"-"`
	Selection Selection `json:"selection"`
	Tree      Tree      `json:"tree,omitzero"`

	Failures     []Failure `json:"failures,omitempty"`
	Passed       Tests     `json:"passed,omitempty"`
	Skipped      Tests     `json:"skipped,omitempty"`
	PassedSuites []string  `json:"passed_suites,omitempty"`
	Tools        []string  `json:"tools,omitempty"`
	Totals       Totals    `json:"totals,omitzero"`

	Stopped bool `json:"stopped,omitempty"` // by a timeout or a signal
	// Deselected says that a runner told of tests that a filter left out.
	Deselected bool `json:"deselected,omitempty"`
	// Whole says that all of the output was seen, and that every failure in it is listed.
	Whole bool `json:"whole,omitempty"`
	// Ended says that tests ran to their end, and that every one that failed is listed.
	Ended bool `json:"ended,omitempty"`
	// Failed says that it reports a failure, which a pipe or a later step may have kept from its exit code.
	Failed bool `json:"failed,omitempty"`
	// Succeeded says that it is whole, exited 0 and did not fail.
	Succeeded bool `json:"succeeded,omitempty"`
}

// Tree says which code ran. It is empty outside git, and where a file changed during the run.
type Tree struct {
	Commit string `json:"commit,omitempty"`
	Clean  bool   `json:"clean,omitempty"`
	Files  string `json:"files,omitempty"`
}

// Totals add up the runners' own counts, which go test does not give.
type Totals struct {
	Lines   int `json:"lines,omitempty"` // that sum up a run or a package
	Passed  int `json:"passed,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
}

func (t Totals) tests() int { return t.Passed + t.Failed + t.Skipped }

// A Run is what is known of a run beside its output.
type Run struct {
	Command  command.Line
	Folder   Folder
	ExitCode *int      // nil if it is not known
	Stopped  bool      // by a timeout or a signal
	Partial  bool      // some of the output was lost
	Lines    int64     // of the output
	Ended    time.Time // zero if it is not known
	// SetVariables says that it was given variables beside its command, whose values are not kept.
	SetVariables bool
}

// Concerns reports whether a run has an outcome: its command builds or tests, or the end
// of its output is a test runner's. What cat or grep shows of a log is not a run.
func Concerns(argv []string, output []byte) bool {
	line := command.Parse(argv)
	return line.Builds() || MayTest(line) && EndsInTests(output)
}

// MayTest is false for a command that only shows text.
func MayTest(line command.Line) bool {
	return !line.OnlyPrints() && !line.Ran("taskctl")
}

// EndsInTests reports whether a test runner wrote some of the last SampleBytes.
func EndsInTests(output []byte) bool {
	output = output[max(len(output)-SampleBytes, 0):]
	read, err := report.Read(format.Source{Data: bytes.NewReader(output), Size: int64(len(output))}, 0)
	return err == nil && read.Tested
}

// New makes a run's outcome.
func New(run Run, read *report.Report) *Outcome {
	o := &Outcome{
		Selection: Select(run.Command, run.Folder), Tools: read.Tools, Stopped: run.Stopped, Deselected: read.Deselected,
		Passed: testsOf(read.Passed), Skipped: testsOf(read.Skipped),
		PassedSuites: slices.Compact(slices.Sorted(slices.Values(read.PassedSuites[:min(len(read.PassedSuites), mostSuites)]))),
	}
	if run.SetVariables {
		o.Selection.Variables = unknownVariables
	}
	at := clockAt(run.Ended)
	for i := range min(len(read.Failures), mostFailures) {
		o.Failures = append(o.Failures, failureOf(&read.Failures[i], at))
	}
	for _, t := range read.Totals {
		o.Totals = Totals{o.Totals.Lines + 1, o.Totals.Passed + t.Passed, o.Totals.Failed + t.Failed, o.Totals.Skipped + t.Skipped}
	}
	listed := !run.Stopped && read.Unlisted == 0 && len(read.Failures) <= mostFailures && len(read.Skipped) <= mostTests
	o.Whole = listed && !run.Partial && !read.StartMissing && !isFiltered(run.Command, run.Lines)
	if !o.Whole && len(o.Failures) > 0 {
		o.Failures[0].Cause = "" // its chain may have lost its start
	}
	o.Ended = listed && read.Ended && (o.Whole || read.Counted) && (len(o.Failures) == 0 || !failsFast(run.Command))
	// A program that exits 0 may well have logged an error or a traceback.
	exitedWell := run.ExitCode != nil && *run.ExitCode == 0
	main, steps := MainSteps(run.Command), run.Command.Steps
	isOwnExit := len(main) == 1 && slices.Equal(main[0].Words, steps[len(steps)-1].Words)
	o.Failed = o.Totals.Failed > 0 || slices.ContainsFunc(o.Failures, func(f Failure) bool { return f.isTest() || !exitedWell || !isOwnExit })
	o.Succeeded = o.Whole && exitedWell && !o.Failed
	return o
}

// RanThrough reports whether the run's length says how long such runs take.
func (o *Outcome) RanThrough() bool { return o.Ended || o.Succeeded }

// Tests holds names by their suites, as hashes of hashBytes each.
type Tests map[string][]byte

func testsOf(list []report.Test) Tests {
	tests := Tests{}
	for _, t := range list[:min(len(list), mostTests)] {
		if len(tests) < mostSuites || tests[t.Suite] != nil {
			tests.add(t.Suite, t.Name)
		}
	}
	return tests
}

func (t Tests) add(suite, name string) {
	suite = shortened(suite)
	t[suite] = append(t[suite], nameHash(suite, shortened(name))...)
}

func (t Tests) count() (n int) {
	for _, hashes := range t {
		n += len(hashes) / hashBytes
	}
	return n
}

// byName turns the map round, from a name's hash to its suites.
func (t Tests) byName() map[string][]string {
	suites := map[string][]string{}
	for suite, hashes := range t {
		for hash := range slices.Chunk(hashes, hashBytes) {
			suites[string(hash)] = append(suites[string(hash)], suite)
		}
	}
	return suites
}

// nameHash takes a.py::Cart::test_add for Cart.test_add. The file differs with the folder that
// pytest ran in, and only its summary has the first form.
func nameHash(suite, name string) string {
	name, _ = doctestName(name)
	return rawHash(strings.ReplaceAll(strings.TrimPrefix(name, suite+"::"), "::", "."))
}

// doctestName takes the line out of rustdoc's "src/lib.rs - total (line 4)", since any edit above it changes that.
func doctestName(name string) (steady string, isDoctest bool) {
	item, rest, found := strings.Cut(name, " (line ")
	if !found || !strings.Contains(item, ".rs -") && !strings.Contains(item, ".md -") {
		return name, false
	}
	_, rest, _ = strings.Cut(rest, ")")
	return item + rest, true
}
