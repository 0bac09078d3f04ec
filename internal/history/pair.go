package history

import (
	"path"
	"slices"
	"strings"
	"sync"

	"taskd/internal/format/report"
)

// A pair asks what one run shows of the failures of another, which may be earlier or later.
type pair struct {
	witness, of *indexed
	// twins has, for each failure of of, the same one in the witness, or nil.
	twins []*Failure
	// others are the witness's failures that have no twin.
	others []*Failure
	// reached has, for each check, the last line of of whose diagnostic the witness has too.
	reached map[checker]int
}

// indexed is an outcome whose tests can be looked up.
type indexed struct {
	*Outcome
	failed          map[string][]*Failure      // by their keys
	passed, skipped func() map[string][]string // from the hashes of names to suites
	// diagnostics counts them by their checker, and by that with a file and a code.
	diagnostics map[checker]int
	blocked     bool // a crash or a diagnostic may have kept a tool from going on
}

func index(o *Outcome) *indexed {
	x := &indexed{Outcome: o, failed: map[string][]*Failure{}, passed: sync.OnceValue(o.Passed.byName), skipped: sync.OnceValue(o.Skipped.byName), diagnostics: map[checker]int{}}
	for i := range o.Failures {
		f := &o.Failures[i]
		x.failed[f.key()] = append(x.failed[f.key()], f)
		x.blocked = x.blocked || f.Blocks || f.Kind == report.Crash
		if f.Kind == report.Diagnostic {
			x.diagnostics[f.checker()]++
			x.diagnostics[f.check()]++
		}
	}
	return x
}

// A checker is what makes diagnostics, as far as the output tells.
type checker struct {
	tool       string
	allFiles   bool // it reports on each, whatever it has found in another
	file, code string
}

func (f *Failure) checker() checker {
	return checker{tool: f.Tool, allFiles: in(" .ts .tsx .mts .cts .js .jsx .mjs .cjs .vue .py .rb .php .sh ", path.Ext(f.File))}
}

// check is one kind of a checker's work on one file. An error of another kind may keep it from getting there.
func (f *Failure) check() checker { return checker{tool: f.Tool, file: "/" + f.File, code: f.Name} }

// key has no line in it, so a diagnostic stays the same one when it moves.
func (f *Failure) key() string {
	if f.isTest() {
		return nameHash(f.Suite, f.Name)
	}
	return strings.Join([]string{string(f.Kind), f.Name, path.Base(f.File)}, "\x00")
}

func newPair(witness, of *indexed) *pair {
	p := &pair{witness: witness, of: of, twins: make([]*Failure, len(of.Failures)), reached: map[checker]int{}}
	taken := map[*Failure]bool{}
	// Of several like diagnostics, the one that is left over should be the one that was added.
	// One that has both another line and another source is another.
	for _, fits := range []func(f, twin *Failure) bool{
		func(f, twin *Failure) bool {
			return f.Line == twin.Line && f.Quoted == twin.Quoted && !taken[twin] && p.alike(f, twin)
		},
		func(f, twin *Failure) bool {
			return f.Quoted != 0 && f.Quoted == twin.Quoted && !taken[twin] && p.alike(f, twin)
		},
		func(f, twin *Failure) bool { return f.Line == twin.Line && !taken[twin] && p.alike(f, twin) },
		func(f, twin *Failure) bool {
			return (f.Quoted == 0 || twin.Quoted == 0) && !taken[twin] && p.alike(f, twin)
		},
		func(f, twin *Failure) bool { return f.isTest() || f.Line == twin.Line && !taken[twin] },
	} {
		for i := range of.Failures {
			f := &of.Failures[i]
			if p.twins[i] != nil {
				continue
			}
			for _, twin := range witness.failed[f.key()] {
				if fits(f, twin) && p.samePlace(f.place(), twin.place()) {
					p.twins[i], taken[twin] = twin, true
					if f.Kind == report.Diagnostic {
						p.reached[f.check()] = max(p.reached[f.check()], f.Line)
					}
					break
				}
			}
		}
	}
	for i := range witness.Failures {
		if f := &witness.Failures[i]; !taken[f] {
			p.others = append(p.others, f)
		}
	}
	return p
}

func (p *pair) alike(f, twin *Failure) bool {
	return f.failsLike(twin, p.witness.Selection.Wording == p.of.Selection.Wording)
}

// mayBeReworded reports whether a reporter or a filter may be all that makes two failures differ.
func (p *pair) mayBeReworded(f, twin *Failure) bool {
	a, b := p.witness, p.of
	cut := f.Message == twin.Message && (endsOutput(a.Outcome, twin) || endsOutput(b.Outcome, f))
	return f.Tool != twin.Tool || cut || a.Selection.Wording != b.Selection.Wording && (a.Selection.Sifted || b.Selection.Sifted)
}

// endsOutput reports whether the output may stop within the failure's report.
func endsOutput(o *Outcome, f *Failure) bool {
	return !o.Whole && !o.Ended && f == &o.Failures[len(o.Failures)-1]
}

func (f *Failure) place() string {
	if f.isTest() {
		return f.Suite
	}
	return f.File
}

// samePlace compares two suites or files. A runner gives a path from where it ran,
// and an output that is cut may not give one at all.
func (p *pair) samePlace(ours, theirs string) bool {
	a, b := p.of.Selection.Dir, p.witness.Selection.Dir
	ours, theirs = strings.TrimPrefix(ours, "./"), strings.TrimPrefix(theirs, "./")
	if a == b {
		return ours == theirs || ours == "" || theirs == ""
	}
	nested := a == "." || b == "." || strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/")
	return path.Join(a, ours) == path.Join(b, theirs) || nested && (ours == theirs || ours == "" || theirs == "")
}

// named reports whether a list of the witness has the test.
func (p *pair) named(list func() map[string][]string, f *Failure, name string) bool {
	return slices.ContainsFunc(list()[nameHash(f.Suite, name)], func(suite string) bool { return p.samePlace(f.Suite, suite) })
}
