package history

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"taskd/internal/format"
)

// Earlier gives the outcomes of a project's earlier runs, the newest first.
type Earlier struct {
	Recent    iter.Seq[*Outcome]
	OnCommit  iter.Seq[*Outcome] // with a clean tree, on the commit of the run
	SameFiles iter.Seq[*Outcome] // with the files and the selection of the run
}

// A Comparison is what earlier runs tell of one.
type Comparison struct {
	Previous int64    // the run that tells the most, or 0
	Changes  []Change // one for each failure
	Gone     []Gone
}

// A Change is what earlier runs tell of a failure.
type Change struct {
	*Failure
	Change                            string // as format spells it
	FailedOnHead, PassedWithSameFiles int64
	NewPrints                         bool
}

// Gone is a failure of an earlier run that this one shows to be no more.
type Gone struct {
	*Failure
	Run       int64
	Named     bool // as passed
	SameFiles bool // so no edit has fixed it
}

// Compare takes each failure to the newest run that tells of it, so a test that failed in a narrow run is known in a wide one.
func Compare(run *Outcome, earlier Earlier) Comparison {
	c := comparer{run: index(run), told: map[int64]int{}, lacking: map[int]int64{}, known: map[int]bool{}, untold: len(run.Failures)}
	for i := range run.Failures {
		c.Changes = append(c.Changes, Change{Failure: &run.Failures[i]})
	}
	for o := range earlier.Recent {
		if c.take(index(o)); c.covered && c.untold == 0 {
			break
		}
	}
	for i, id := range c.lacking {
		if c.Changes[i].Change == "" {
			c.tell(i, format.ChangeNew, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.told)) {
		if c.told[id] >= c.told[c.Previous] {
			c.Previous = id
		}
	}
	if run.Tree.Files != "" && len(run.Failures) > 0 {
		c.mark(earlier.OnCommit, func(change *Change) *int64 { return &change.FailedOnHead }, func(p *pair, i int) bool {
			return p.witness.Tree.Clean && p.witness.Tree.Commit == run.Tree.Commit && p.witness.Selection.hasVariablesOf(run.Selection) &&
				p.twins[i] != nil && p.alike(&run.Failures[i], p.twins[i])
		})
		c.mark(earlier.SameFiles, func(change *Change) *int64 { return &change.PassedWithSameFiles }, func(p *pair, i int) bool {
			return p.isRepeat() && p.shows(i).didNotFail()
		})
	}
	return c.Comparison
}

// FindGone returns the failures that a run shows to be no more.
func FindGone(run *Outcome, recent iter.Seq[*Outcome]) []Gone {
	c := comparer{run: index(run), told: map[int64]int{}}
	for o := range recent {
		if c.take(index(o)); c.covered {
			break
		}
	}
	return c.Gone
}

// isRepeat reports whether both runs had the same tests, files and variables.
func (p *pair) isRepeat() bool {
	a, b := p.witness, p.of
	return a.Tree.Files != "" && a.Tree.Files == b.Tree.Files && a.Selection.Key() != "" && a.Selection.Key() == b.Selection.Key() && a.Selection.hasVariablesOf(b.Selection)
}

// A comparer goes back through the runs.
type comparer struct {
	Comparison
	run     *indexed
	between []*indexed
	told    map[int64]int // how many failures each run told of
	untold  int
	// lacking has, for a failure, the newest run that had no such test. It is new, unless it failed before it was taken out.
	lacking map[int]int64
	known   map[int]bool // a run had it under another name or in other words, so it is not new
	covered bool         // a run has been met that had all the tests of this one
}

func (c *comparer) take(earlier *indexed) {
	p := newPair(earlier, c.run)
	for i := range c.Changes {
		f := c.Changes[i].Failure
		if c.Changes[i].Change != "" {
			continue
		}
		switch shown := p.shows(i); {
		case shown == nothing:
			c.known[i] = c.known[i] || p.isRenamed(f)
		case shown != failed && c.known[i]:
		case shown == absent && f.isTest() && !p.ran(f):
			c.lacking[i] = cmp.Or(c.lacking[i], earlier.ID)
		case shown != failed:
			c.tell(i, format.ChangeNew, cmp.Or(c.lacking[i], earlier.ID))
		case p.alike(f, p.twins[i]):
			c.tell(i, format.ChangeSame, earlier.ID)
			c.Changes[i].NewPrints = f.Printed != 0 && f.Printed != p.twins[i].Printed
		case p.mayBeReworded(f, p.twins[i]):
			c.known[i] = true
			delete(c.lacking, i)
		default:
			c.tell(i, format.ChangeChanged, earlier.ID)
		}
	}
	if !c.covered {
		c.findGone(earlier)
		c.between = append(c.between, earlier)
		c.covered = earlier.RanThrough() && earlier.Selection.includes(c.run.Selection)
		if c.covered && c.Previous == 0 && len(c.Changes) == 0 {
			c.Previous = earlier.ID
		}
	}
}

func (c *comparer) tell(i int, change string, run int64) {
	c.Changes[i].Change = change
	c.told[run]++
	c.untold--
}

func (s Selection) includes(other Selection) bool {
	return s.Settings != "" && s.Settings == other.Settings && (s.Pattern == "" || s.Pattern == other.Pattern) && s.covers(other)
}

// findGone leaves out what a run between has told of already.
func (c *comparer) findGone(earlier *indexed) {
	p := newPair(c.run, earlier)
	var between []*pair
	for i := range earlier.Failures {
		f, shown := &earlier.Failures[i], p.clears(i)
		if !shown.didNotFail() {
			continue
		}
		for _, o := range c.between[len(between):] {
			between = append(between, newPair(o, earlier))
		}
		isTwice := func(g Gone) bool { return f.isTest() && g.Name == f.Name && g.Suite == f.Suite }
		if !slices.ContainsFunc(between, func(b *pair) bool { return b.clears(i) != nothing }) && !slices.ContainsFunc(c.Gone, isTwice) {
			c.Gone = append(c.Gone, Gone{f, earlier.ID, shown == passed, p.isRepeat()})
			c.told[earlier.ID]++
		}
	}
}

// clears is shows for a witness that came later, in which the test must have run.
func (p *pair) clears(i int) evidence {
	f, shown := &p.of.Failures[i], p.shows(i)
	if shown == absent && f.isTest() && !p.ran(f) {
		return nothing
	}
	return shown
}

// mark gives each failure the newest of the runs for which holds is true.
func (c *comparer) mark(runs iter.Seq[*Outcome], field func(*Change) *int64, holds func(p *pair, i int) bool) {
	left := len(c.Changes)
	for o := range runs {
		p := newPair(index(o), c.run)
		for i := range c.Changes {
			if id := field(&c.Changes[i]); *id == 0 && holds(p, i) {
				*id = o.ID
				left--
			}
		}
		if left == 0 {
			return
		}
	}
}
