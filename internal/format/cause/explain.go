package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"taskd/internal/format/cause/trees"
)

const (
	shownReasons = 4
	leastReason  = .15 // in log-odds
)

// Explain returns, for each line of Rank, the features that moved its log-odds most.
func (l *Log) Explain(m *Model) []string {
	m = cmp.Or(m, Fitted())
	var names []string
	reasons := make([][]reason, len(l.entries))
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
			reasons[i] = append(reasons[i], make([]reason, len(names)-len(reasons[i]))...)
			for feature, name := range at {
				reasons[i][name] = reason{reasons[i][name].share + own[feature], row[feature]}
			}
			s.scores[i] += m.Forests[stage].Score(row)
		})
	}
	explained := make([]string, len(reasons))
	for i := range reasons {
		explained[i] = strongest(names, reasons[i])
	}
	return explained
}

// A reason is what one feature did to the log-odds of a line, and its level there.
type reason struct {
	share float32
	level uint8
}

func strongest(names []string, reasons []reason) string {
	size := func(i int) float32 { return max(reasons[i].share, -reasons[i].share) }
	var order []int
	for i := range reasons {
		if size(i) >= leastReason {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
	var parts []string
	for _, i := range order[:min(len(order), shownReasons)] {
		parts = append(parts, fmt.Sprintf("%+.1f %s=%d", reasons[i].share, names[i], reasons[i].level))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
