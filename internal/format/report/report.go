// Package report reads the output of test runners, compilers and installers
// into data: routine lines, failures and totals. It reads each line once, in
// bounded memory, and of ours imports only what reads text.
//
// A family of tools is one file and one line in families.go. A line is routine
// only if a family can name it.
package report

import "slices"

// A Report is what some output says. Line numbers are those of the output.
type Report struct {
	Tools    []string  // the families that were recognised, in order
	Routine  []Run     // ascending, and never overlapping
	Failures []Failure // in the output's order
	Warnings []Failure // of compilers and linters
	Unlisted int       // failures past mostFailures, which are only counted
	Totals   []Total

	Passed       []Test   // at most mostTests, of those that the runner names
	Skipped      []Test   // also those that are expected to fail
	PassedSuites []string // packages or files in which tests ran and none failed

	Began  int64 // the line that opens the first run of pytest, or 0
	Tested bool  // a test runner wrote some of it
	// Ended says that each test run went on to its end: none was stopped by an
	// option such as -x, a build error or a panic, and none has its end cut off.
	Ended bool
	// StartMissing says that the output shows that its start was cut off. A cut
	// between two packages of go test leaves no such sign.
	StartMissing bool
	// Counted says that the runners' totals count just the failed tests in Failures.
	Counted bool
	// Deselected says that a runner tells of tests that a filter left out.
	Deselected bool
	// Skimmed says that the output was so long that parts of its middle were not read.
	// It then counts as one whose start is missing.
	Skimmed bool
}

// Keep forgets the routine lines and the failures outside some lines.
func (r *Report) Keep(first, last int64) {
	outside := func(f Failure) bool { return f.Last < first || f.First > last }
	r.Failures, r.Warnings = slices.DeleteFunc(r.Failures, outside), slices.DeleteFunc(r.Warnings, outside)
	r.Totals = slices.DeleteFunc(r.Totals, func(t Total) bool { return t.Line < first })
	for i, run := range r.Routine {
		r.Routine[i].First, r.Routine[i].Last = max(run.First, first), min(run.Last, last)
	}
	r.Routine = slices.DeleteFunc(r.Routine, func(run Run) bool { return run.First > run.Last })
}

// A Run is some routine lines in a row, with the empty lines after them.
type Run struct {
	First, Last int64
	Kind        Routine
}

// Routine says why nobody needs to read a line.
type Routine uint8

// The kinds of routine lines.
const (
	Passed Routine = iota + 1
	Skipped
	Progress
	Download
	Banner
	Advice
	LibraryFrames
	LibraryWarnings
	Recursion
	Repeat
)

var routines = [...]struct{ word, reason string }{
	Passed:          {"passed", "a test that passed"},
	Skipped:         {"skipped", "a test that was skipped"},
	Progress:        {"progress", "a tool says what it is working on"},
	Download:        {"download", "a package is fetched or installed"},
	Banner:          {"banner", "a tool's heading, version or settings"},
	Advice:          {"advice", "what the tool says after any failure"},
	LibraryFrames:   {"library frames", "a frame outside the project's code"},
	LibraryWarnings: {"library warnings", "a warning about code outside the project"},
	Recursion:       {"recursion", "a frame that this trace already has"},
	Repeat:          {"repeat", "the same as lines above"},
}

// String is the word for the marker of a gap.
func (r Routine) String() string { return routines[r].word }

// Reason explains the word.
func (r Routine) Reason() string { return routines[r].reason }

// Kind is the kind of a failure, as JSON spells it.
type Kind string

// The kinds of failures.
const (
	FailedTest Kind = "test"
	Diagnostic Kind = "diagnostic"
	Crash      Kind = "crash"
)

// A Test is named in the same way whether it passed or failed.
type Test struct {
	Suite string // its package or file, where the runner says
	Name  string
}

// A Failure is one failed test, diagnostic or crash, however often the tool
// reports it. A test that failed only because its subtests did is none.
// What the output does not say is empty or 0.
type Failure struct {
	Kind    Kind
	Tool    string
	Suite   string // of a test
	Name    string // of a test, or the code of a diagnostic
	Message string // one line, without its place; of a chain, the final exception
	Detail  string // the start of the further lines of the message, such as expected and got
	Cause   string // the message of a chain's first exception
	// Contrast has those of its lines that tell expected from got, each with its newline.
	Contrast string
	File     string // with Line, the innermost place in the project's own code
	Line     int
	Printed  uint32 // a hash of what the test printed or logged
	Quoted   uint32 // a hash of the line of source that a diagnostic is about, if the tool quotes it

	First, Last int64  // its report
	Parts       []Part // ascending; lines of the report that are in no part are routine or empty

	listed bool // it is in the report, so its strings are its own
	titled bool // First and Last are those of a full report, not of a line in a list
}

// A Part is some lines of a failure's report that have one role.
type Part struct {
	First, Last int64
	Role        Role
}

// Role is what a line does in a failure's report.
type Role uint8

// The roles, from the most needed to the least.
const (
	Title   Role = iota + 1 // names the test, or the file of the diagnostics below it
	Message                 // what is wrong, with expected and got, a diff or a suggested fix: not to be cut
	Place                   // a frame in the project's own code, or the line of source that failed
	Output                  // what the test printed
	Cause                   // an exception of a chain that is not the final one
	Source                  // the source around the place, and whatever else the report holds
	Listing                 // names the failure once more, and may lie outside First and Last
)

// A Total is a line in which a tool sums up. Counts that it does not give are 0.
type Total struct {
	Tool                    string
	Line                    int64
	Passed, Failed, Skipped int
}
