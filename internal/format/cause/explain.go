package cause

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"taskd/internal/format/cause/trees"
	"taskd/internal/format/text"
)

const (
	shownReasons   = 4
	leastReason    = .15 // in log-odds
	explainedWidth = 160
)

// Explain writes a row for each line that was judged and is not empty: its
// number, its probability, its start, and the features that moved its log-odds most.
func (l *Log) Explain(w io.Writer, r Request) error {
	m := cmp.Or(r.Model, Fitted())
	var names []string
	shares := make([][]float32, len(l.entries))
	s := l.newScorer()
	for stage := range Stages {
		features := featuresOf(stage)
		for _, f := range features {
			if !slices.Contains(names, f.name) {
				names = append(names, f.name)
			}
		}
		at := make([]int, len(features))
		for i, f := range features {
			at[i] = slices.Index(names, f.name)
		}
		s.each(stage, func(i int, row *trees.Row) {
			var own [len(row)]float32
			m.Forests[stage].Explain(row, own[:])
			shares[i] = append(shares[i], make([]float32, len(names)-len(shares[i]))...)
			for feature, name := range at {
				shares[i][name] += own[feature]
			}
			s.scores[i] += m.Forests[stage].Score(row)
		})
	}
	out := bufio.NewWriter(w)
	for i, chance := range s.chances() {
		if e := &l.entries[i]; e.role != roleBlank {
			start := text.FirstChars(text.Valid(string(e.message)), explainedWidth)
			fmt.Fprintf(out, "%d\t%.3f\t%s\t%s\n", e.number, chance, strings.ReplaceAll(start, "\t", " "), reasons(names, shares[i]))
		}
	}
	return out.Flush()
}

func reasons(names []string, shares []float32) string {
	size := func(i int) float32 { return max(shares[i], -shares[i]) }
	var order []int
	for i := range shares {
		if size(i) >= leastReason {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
	var parts []string
	for _, i := range order[:min(len(order), shownReasons)] {
		parts = append(parts, fmt.Sprintf("%+.1f %s", shares[i], names[i]))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
