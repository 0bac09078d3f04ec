package history

import (
	"slices"
	"strings"

	"taskd/internal/format/report"
)

// evidence is what a run shows of a failure of another run.
type evidence int

const (
	nothing evidence = iota
	failed
	passed // by name
	absent // the run would have listed the failure
)

func (e evidence) didNotFail() bool { return e == passed || e == absent }

// A compiler may stop at so many diagnostics.
const listedDiagnostics = 10

// shows tells what the witness shows of the other run's failure i.
func (p *pair) shows(i int) evidence {
	f := &p.of.Failures[i]
	switch {
	case p.twins[i] != nil:
		return failed
	case !f.isTest():
		if p.wouldListDiagnostic(f) && !p.hasMoved(f) {
			return absent
		}
	case p.isSkipped(f) || p.hasFailedSubtest(f):
	case p.named(p.witness.passed, f, f.Name):
		if p.mayBeNamesake(f) {
			return nothing
		}
		// With its package cut off, it may be another package's test of that name.
		if p.witness.Whole || f.Suite == "" || slices.ContainsFunc(p.witness.passed()[f.key()], func(suite string) bool { return suite != "" }) {
			return passed
		}
	case !p.hasFailedParent(f) && !p.isRenamed(f) && p.wouldListTest(f):
		return absent
	}
	return nothing
}

// mayBeNamesake is for a runner that does not say in which file a test passed. The witness must
// have run the failed test's file, and have more passes of that name than the run in which it failed.
func (p *pair) mayBeNamesake(f *Failure) bool {
	if f.isDoctest() { // all of one item have one name
		return len(p.witness.passed()[f.key()]) <= len(p.of.passed()[f.key()])
	} else if f.Suite != "" {
		return false
	} else if p.witness.Selection.Key() != p.of.Selection.Key() && f.Tool == "cargo" { // with -q, it does not name its binaries
		return true
	}
	asked, file := p.witness.Selection, testPath(p.of.Selection.Dir, f.File)
	reached := !asked.Direct || asked.covers(p.of.Selection) || slices.ContainsFunc(asked.Targets, func(target string) bool { return strings.Contains(file, target) })
	return !reached || asked.covers(p.of.Selection) && len(p.witness.passed()[f.key()]) <= len(p.of.passed()[f.key()])
}

// parents gives the tests that a subtest of Go's or unittest's is a part of.
func parents(name string) (names []string) {
	if test, found := unittestParent(name); found {
		return []string{test}
	}
	for i, r := range name {
		if r == '/' && !strings.Contains(name, "::") {
			names = append(names, name[:i])
		}
	}
	return names
}

// unittestParent takes the parameters off "test_x (module.Class) (i=1)".
func unittestParent(name string) (test string, found bool) {
	test, parameters, _ := strings.Cut(name, ") ")
	method, class, _ := strings.Cut(test, " (")
	found = class != "" && !strings.Contains(method+class, " ") && strings.IndexAny(parameters, "([") == 0
	return test + ")", found
}

func (p *pair) isSkipped(f *Failure) bool {
	return slices.ContainsFunc(append(parents(f.Name), f.Name), func(name string) bool { return p.named(p.witness.skipped, f, name) })
}

func (p *pair) hasFailedSubtest(f *Failure) bool {
	return slices.ContainsFunc(p.witness.Failures, func(other Failure) bool {
		return len(other.Name) > len(f.Name) && strings.HasPrefix(other.Name, f.Name) &&
			(other.Name[len(f.Name)] == '/' || slices.Contains(parents(other.Name), f.Name)) && p.samePlace(f.Suite, other.Suite)
	})
}

func (p *pair) hasFailedParent(f *Failure) bool {
	return slices.ContainsFunc(parents(f.Name), func(name string) bool { return p.witness.failed[nameHash(f.Suite, name)] != nil })
}

// isRenamed looks for the same failure in the same place under another name, and for
// the same name with more or less of its suite, as a runner's list and its report may have it.
func (p *pair) isRenamed(f *Failure) bool {
	endsIn := func(long, short string) bool {
		start, found := strings.CutSuffix(long, short)
		return found && start != "" && strings.ContainsAny(start[len(start)-1:], " .:")
	}
	return f.isTest() && slices.ContainsFunc(p.others, func(other *Failure) bool {
		isCopy := f.Line != 0 && other.Line == f.Line && other.File == f.File && other.Message == f.Message && other.Detail == f.Detail
		return other.isTest() && (isCopy || endsIn(other.Name, f.Name) || endsIn(f.Name, other.Name))
	})
}

// hasMoved looks for the same diagnostic in the same line of another file.
func (p *pair) hasMoved(f *Failure) bool {
	return f.Line != 0 && slices.ContainsFunc(p.others, func(other *Failure) bool {
		return other.File != f.File && other.Line == f.Line && other.Name == f.Name && other.Message == f.Message && other.Quoted == f.Quoted
	})
}

// wouldListTest reports whether the witness asked for the test, got as far, and skipped nothing unnamed that it may be.
func (p *pair) wouldListTest(f *Failure) bool {
	w, asked, theirs := p.witness, p.witness.Selection, p.of.Selection
	if w.Stopped || !slices.Contains(w.Tools, f.Tool) {
		return false
	}
	suitePassed := f.Suite != "" && slices.ContainsFunc(w.PassedSuites, func(suite string) bool { return p.samePlace(f.Suite, suite) })
	counted, same := w.Totals.tests() > 0, asked.Key() == theirs.Key()
	skipsAreKnown := w.Totals.Skipped <= w.Skipped.count() || same && w.Totals.Skipped <= p.of.Totals.Skipped
	if f.Tool == "jest" && (!counted || !skipsAreKnown) { // a file passes with whatever it skips
		return false
	}
	if asked.Settings == "" || theirs.Settings == "" { // only the output tells what was run
		return w.Ended && counted && w.Totals.tests() == p.of.Totals.tests() && w.Totals.Skipped == p.of.Totals.Skipped && (suitePassed || p.suiteFailed(f))
	}
	if asked.Settings != theirs.Settings || asked.Pattern != theirs.Pattern && !asked.picks(f.Name) {
		return false
	}
	if !counted { // go test, which tells of each package whether it ran
		return suitePassed || w.Ended && (p.suiteFailed(f) || f.Suite == "" && same)
	}
	// A filter that the command does not show, as from a variable.
	if w.Deselected && (same && !p.of.Deselected || !same && asked.Pattern == "" && asked.covers(theirs) && w.Totals.tests() < p.of.Totals.tests()) {
		return false
	}
	test, _, _ := strings.Cut(strings.TrimPrefix(f.Name, f.Suite+"::"), " (")
	reached := asked.covers(theirs) || f.Suite != "" && asked.reaches(testPath(theirs.Dir, f.Suite+"::"+test))
	if !same && (!reached || !asked.finds(theirs.Dir, f.Suite)) {
		return false
	}
	return suitePassed || w.Ended && p.gotAsFar() && skipsAreKnown
}

func (p *pair) suiteFailed(f *Failure) bool {
	return f.Suite != "" && slices.ContainsFunc(p.witness.Failures, func(other Failure) bool { return other.Suite != "" && p.samePlace(f.Suite, other.Suite) })
}

// gotAsFar is for a script that starts several runners. It may stop after one that
// fails, and the totals that a filter leaves may be another's.
func (p *pair) gotAsFar() bool {
	w := p.witness
	switch {
	case w.Selection.Direct || w.Succeeded:
		return true
	case !w.Whole:
		return w.Totals.tests() == p.of.Totals.tests()
	}
	return w.Totals.Lines >= p.of.Totals.Lines
}

// ran reports whether a test that the witness does not list has run there, and not
// been removed since. A run that names those which passed would have named it.
func (p *pair) ran(f *Failure) bool {
	w := p.witness
	if w.Totals.tests() == 0 {
		namesAll := w.Whole && (w.Selection.Verbose || len(w.Passed) > 0)
		return !namesAll && len(w.Passed[f.Suite]) == 0 && len(w.Passed[""]) == 0
	}
	fewer := w.Selection.Key() == p.of.Selection.Key() && w.Totals.tests() < p.of.Totals.tests()
	return w.Passed.count() < w.Totals.Passed && !fewer
}

// wouldListDiagnostic reports whether the witness ran the same steps, and nothing in it can have hidden the diagnostic or crash.
func (p *pair) wouldListDiagnostic(f *Failure) bool {
	w := p.witness
	steps := p.of.Selection.Steps
	if !w.Whole || len(steps) == 0 || slices.ContainsFunc(steps, func(step string) bool { return !slices.Contains(w.Selection.Steps, step) }) {
		return false
	}
	if w.Succeeded || w.Ended && (f.Kind == report.Crash || w.Selection.Direct && len(steps) == 1) {
		return true
	}
	if f.Tool == "rustc" && strings.HasPrefix(f.Name, "E0") && slices.Contains(w.Tools, "cargo") && w.Totals.tests() > 0 {
		return true // it has compiled
	}
	listed := w.diagnostics[f.checker()]
	if w.blocked || listed == 0 || f.Kind == report.Crash {
		return false
	}
	// A script may stop at the first package that fails.
	checksAll := f.checker().allFiles && len(steps) == 1 && !slices.Contains(w.Tools, "turbo")
	return len(p.others) == 0 || checksAll || p.reached[f.check()] > f.Line || w.diagnostics[f.check()] > 0 && listed < listedDiagnostics
}
