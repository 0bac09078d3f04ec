package cause

import "slices"

// A Line is what is known of one line of a log, or of a run of equal lines.
type Line struct {
	Number, Count int64
	Offset        int64
	Length, Chars int    // as stored, and as shown
	Stamp         int    // bytes that open it and every other line, as a timestamp does
	Message       []byte // its start, without prefix and indentation
	Exact, Shape  uint32 // hashes of the message, and of its letters
	Part          Part
	Chance        float32 // that it is a part of the cause, as fitted
	Alone         float32 // the same without the baseline
	Rank          float32 // the chance, once reports are kept whole and copies count little
	Partial       bool    // only a part of it is known
	New, Known    bool    // the baseline lacks it, or has it
	InAnotherStep bool    // of a CI job than those that failed
	Report        int     // the one that it is a part of, from 1
	Indented      bool
	Place         uint32 // a hash of the file and line that it names, or 0
}

// Last is the number of the last of the equal lines.
func (l *Line) Last() int64 { return l.Number + l.Count - 1 }

// Shares of the likeliest line of the log.
const (
	sureShare, sureReports = .5, 3 // for each of a tool's first few reports
	titleShare             = .6    // for the first failed test that has no report
)

// Shares of a line's own rank.
const (
	reportShare = .7 // for the report that it is the likeliest line of
	alikeShare  = .5 // if its report is like an earlier one
	copyShare   = .1 // if a likelier line says just the same
	loggedShare = .1 // if it was only logged, and a test runner has said what failed; or is noise around what an error points at
)

// partShares say how much of a report's rank each of its lines has at least.
var partShares = [parts]float32{Title: 1, Message: 1, Place: 1, Value: .8}

// Rank returns the lines that were judged. Stopped says that a timeout or a signal ended the run.
func (l *Log) Rank(m *Model, stopped bool) []Line {
	alone, chances := l.chances(m)
	ranks := make([]float32, len(chances))
	for i := range ranks {
		ranks[i] = max(chances[i], alone[i]) // a baseline only adds
	}
	steps := l.stepFacts()
	parts, owners := l.parts(stopped, steps)
	reports, likeliest := l.reportRanks(ranks, steps), l.likeliestCopies(ranks)
	pointing := slices.Contains(parts, PointedAt)
	tested := slices.ContainsFunc(l.reports, func(r report) bool { return r.test && r.full() })
	lines := make([]Line, len(l.entries))
	for i := range lines {
		e := &l.entries[i]
		rank := max(ranks[i], partShares[parts[i]]*reports[owners[i]])
		if r := l.reportOf(e); r != nil && r.first != 0 && e.role != roleSummary {
			rank *= alikeShare
		}
		if tested && l.isLogged(e) || pointing && !e.tells() {
			rank *= loggedShare
		}
		if likeliest[e.exact] != i {
			rank *= copyShare
		}
		lines[i] = Line{
			Number: e.number, Count: e.count, Offset: e.offset, Length: int(e.length), Chars: int(e.chars),
			Message: e.message, Exact: e.exact, Shape: e.shape, Part: parts[i], Chance: chances[i], Alone: alone[i], Rank: rank,
			Partial: e.has(unquotable), New: l.compared && !e.has(inBaseline) && e.role != roleBlank, Known: e.has(inBaseline),
			InAnotherStep: l.OfService && !steps[e.step].failed(), Report: int(owners[i]), Indented: e.indent > 0, Place: e.place,
		}
		if parts[i] == Frame {
			lines[i].Shape = hashMasked(e.message) // a frame has addresses
		}
		if l.isStamped() {
			lines[i].Stamp = int(e.stampLength)
		}
	}
	return lines
}

// isLogged recognises what a program, or a test that passed, wrote as it ran.
func (l *Log) isLogged(e *entry) bool {
	r := l.reportOf(e)
	return e.has(logged|cleared|inAside|inDoneStage) || l.hasOwnStamp(e) && (r == nil || !r.test)
}

// reportRanks returns the rank of each report, from 1, and last that of the warnings which made a step fail. A tool's own verdict in
// a step that failed counts whatever the trees say, the first ones most.
func (l *Log) reportRanks(ranks []float32, steps []stepFacts) []float32 {
	reports, most, titles := make([]float32, len(l.reports)+2), best(ranks), 0
	reports[len(l.reports)+1] = sureShare * most
	for i := range l.reports {
		r := &l.reports[i]
		title := &l.entries[r.verdict]
		sure := (title.has(namesTest) && (r.full() || title.has(fromTool)) || title.grade == gradeSure) && !title.has(inLibrary) && steps[title.step].failed()
		switch {
		case r.full() && sure && r.first == 0:
			reports[i+1] = most * sureShare * min(sureReports/float32(r.ordinal), 1)
			fallthrough
		case r.full():
			reports[i+1] = max(reports[i+1], reportShare*max(best(ranks[r.head:r.end]), ranks[r.verdict]))
		case sure && !r.listed:
			titles++
			reports[i+1] = titleShare * most / float32(titles)
		}
	}
	return reports
}

// likeliestCopies returns, by the hash of their message, the entry that stands for equal lines.
func (l *Log) likeliestCopies(ranks []float32) map[uint32]int {
	const betterBy = 1.3 // a later copy must be so much likelier than the first to take its place
	likeliest := make(map[uint32]int, len(ranks))
	for i, rank := range ranks {
		if other, seen := likeliest[l.entries[i].exact]; !seen || rank > ranks[other]*betterBy {
			likeliest[l.entries[i].exact] = i
		}
	}
	return likeliest
}

func best(chances []float32) float32 {
	if len(chances) == 0 {
		return 0
	}
	return slices.Max(chances)
}

const (
	// What a line gets of the ranks of those just around it, and of those further away.
	nearShare, wideShare = .12, .002
	// commonOpening is how many lines must open with the same word for all of them to be routine.
	commonOpening = 20
)

// WithContext returns ranks for a view that has room to spare: it goes to the lines around
// the likely ones, and not to routine far from them, nor to any where nothing has failed.
func (l *Log) WithContext(lines []Line, passed bool) []float32 {
	ranks := make([]float32, len(lines))
	for i := range lines {
		ranks[i] = lines[i].Rank
	}
	most := best(ranks)
	above, below := l.fade(ranks, 1, .8), l.fade(ranks, -1, .7)
	farAbove, farBelow := l.fade(ranks, 1, .98), l.fade(ranks, -1, .98)
	for i := range ranks {
		e := &l.entries[i]
		switch {
		case e.role == roleBlank:
		case (passed || ranks[i] < most*wideShare) && (e.role == roleRoutine || e.has(cleared) || e.role == rolePlain && l.openings.count(e.opening) >= commonOpening):
			ranks[i] = 0
			if beside := max(below[i], above[i]/2); !passed && beside > most*.4 { // the command or the test that an error comes from
				ranks[i] = nearShare * beside
			}
		default:
			ranks[i] += nearShare*max(above[i], below[i]) + wideShare*max(farAbove[i], farBelow[i])
		}
	}
	return ranks
}
