package cause

import "math"

// surroundings hold, for each entry, how the lines around it scored in the stage before.
type surroundings struct {
	chances               []float32
	above, below          []float32 // the best chance on that side, halved every second line
	farAbove, farBelow    []float32 // the same, halved every fourteenth
	sums                  []float32 // of the chances before an entry
	reports               []float32 // the best chance in each
	best, bestNew         float32
	newBefore, lineBefore []int32 // lines before an entry that the baseline lacks, and that are not empty
}

// leastNearby is the chance that some line nearby must have for a line to be scored again.
const leastNearby = .01

func (l *Log) surround(chances []float32) *surroundings {
	n := len(chances)
	s := &surroundings{chances: chances, sums: make([]float32, n+1), reports: make([]float32, len(l.reports)+1), newBefore: make([]int32, n+1), lineBefore: make([]int32, n+1)}
	s.above, s.farAbove = l.fade(chances, 1, math.Sqrt2/2), l.fade(chances, 1, .95)
	s.below, s.farBelow = l.fade(chances, -1, math.Sqrt2/2), l.fade(chances, -1, .95)
	for i, chance := range chances {
		e := &l.entries[i]
		s.sums[i+1], s.best = s.sums[i]+chance, max(s.best, chance)
		if e.report != 0 {
			s.reports[e.report] = max(s.reports[e.report], chance)
		}
		s.newBefore[i+1], s.lineBefore[i+1] = s.newBefore[i], s.lineBefore[i]
		if e.role == roleBlank {
			continue
		}
		s.lineBefore[i+1]++
		if !e.has(known) {
			s.newBefore[i+1]++
			s.bestNew = max(s.bestNew, chance)
		}
	}
	return s
}

// fade returns for each entry the best chance before it, going down (1) or up (-1) the log.
func (l *Log) fade(chances []float32, direction int, keep float32) []float32 {
	faded, i := make([]float32, len(chances)), 0
	if direction < 0 {
		i = len(chances) - 1
	}
	for carried := float32(0); i >= 0 && i < len(chances); i += direction {
		faded[i] = carried
		if l.entries[i].role != roleBlank {
			carried = max(carried*keep, chances[i])
		}
		if carried < leastNearby/100 {
			carried = 0
		}
	}
	return faded
}

func (s *surroundings) matters(i int) bool {
	return max(s.chances[i], s.above[i], s.below[i], s.farAbove[i]/4, s.farBelow[i]/4) >= leastNearby*s.best
}

// window returns the bounds of the entries within reach of entry i.
func (s *surroundings) window(i, reach int) (from, to int) {
	return max(i-reach, 0), min(i+reach+1, len(s.chances))
}

func (s *surroundings) mean(i, reach int) float32 {
	from, to := s.window(i, reach)
	return (s.sums[to] - s.sums[from] - s.chances[i]) / float32(2*reach)
}

// amount writes a chance, or a sum of them, in steps of about the root of two.
func (w *rowWriter) amount(name string, direction int8, amount float32) {
	const smallest = (127 - 10) << 1 // the exponent of a thousandth, and one bit more
	w.level(name, direction, uint8(min(max(int(math.Float32bits(max(amount, 0))>>22)-smallest, 0), 31)))
}

func (s *surroundings) describe(w *rowWriter, e *entry, i int) {
	w.amount("first score", either, s.chances[i])
	w.amount("share of the best score", raises, s.chances[i]/s.best)
	w.amount("best score elsewhere", lowers, s.best)
	w.amount("likely line just above", raises, s.above[i]/s.best)
	w.amount("likely line just below", raises, s.below[i]/s.best)
	w.amount("likely line above", raises, s.farAbove[i]/s.best)
	w.amount("likely line below", raises, s.farBelow[i]/s.best)
	w.amount("between likely lines", raises, min(s.above[i], s.below[i])/s.best)
	w.amount("likely neighbours", raises, s.mean(i, 2))
	w.amount("likely passage", raises, s.mean(i, 12))
	w.amount("likely report", raises, s.reports[e.report]/s.best)
	w.amount("likely lines earlier", lowers, s.sums[i])
	w.amount("likely lines later", lowers, s.sums[len(s.chances)]-s.sums[i+1])
}

// describeBaseline writes the few features of the last stage, which has few logs to learn from.
func (s *surroundings) describeBaseline(w *rowWriter, e *entry, i int) {
	newShare := func(reach int) uint8 {
		from, to := s.window(i, reach)
		return uint8(4 * (s.newBefore[to] - s.newBefore[from]) / max(s.lineBefore[to]-s.lineBefore[from], 1))
	}
	w.flag("in the baseline", lowers, e.has(known))
	w.flag("error", either, e.role == roleCause)
	w.amount("earlier score", either, s.chances[i])
	w.level("new neighbours", raises, newShare(2))
	w.level("new passage", raises, newShare(10))
	w.rough("new lines elsewhere", lowers, int(s.newBefore[len(s.chances)])/16)
	w.amount("share of the best new score", either, s.chances[i]/max(s.bestNew, s.chances[i]))
	w.amount("likely line nearby", either, max(s.farAbove[i], s.farBelow[i])/s.best)
}
