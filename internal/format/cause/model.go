package cause

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"taskd/internal/format/cause/trees"
)

// The stages of a model. Each adds to the log-odds of those before it.
const (
	stageLine     = iota // knows a line and its setting
	stageNearby          // also knows how the lines around it scored
	stageBaseline        // knows which lines a run that passed has too
	Stages
)

// priorScore is the log-odds of a line of which nothing is known.
const priorScore = -4

// A Model gives each line the probability that it is a part of the cause.
type Model struct{ Forests [Stages]trees.Forest }

//go:embed weights.txt
var weights string

// The weights are parsed on first use, so that other verbs do not pay for it.
var (
	fittedOnce sync.Once
	fitted     *Model
)

// Fitted returns the model of weights.txt, which bench/recall wrote.
func Fitted() *Model {
	fittedOnce.Do(func() {
		var err error
		if fitted, err = ParseModel(weights); err != nil {
			panic(err) // a test parses them
		}
	})
	return fitted
}

func stageTitle(stage int) string {
	var names []string
	for _, f := range featuresOf(stage) {
		names = append(names, f.name)
	}
	return "# Stage of these features: " + strings.Join(names, ", ") + "\n"
}

// String returns the text of weights.txt, after its first paragraph.
func (m *Model) String() string {
	var out strings.Builder
	for stage, forest := range m.Forests {
		out.WriteString("\n" + stageTitle(stage) + forest.String())
	}
	return out.String()
}

// ParseModel reads the text of weights.txt.
func ParseModel(text string) (*Model, error) {
	m := &Model{}
	for stage, section := range strings.SplitN(text, "\n\n", Stages+1)[1:] {
		_, forest, _ := strings.Cut(strings.TrimSuffix(section, "\n")+"\n", "\n")
		var err error
		if m.Forests[stage], err = trees.Parse(forest); err != nil {
			return nil, fmt.Errorf("weights.txt, stage %d: %w", stage+1, err)
		}
	}
	return m, nil
}

// featuresOf lists the features of a stage, by describing a line of no log.
func featuresOf(stage int) (list []feature) {
	l := &Log{entries: make([]entry, 1), shapes: newTally(0), openings: newTally(0)}
	s := l.newScorer()
	w := &rowWriter{row: &trees.Row{}, list: &list}
	if stage != stageBaseline {
		l.describe(w, &l.survey()[0], 0)
	}
	s.around = l.surround([]float32{1})
	s.describeAround(w, stage, 0)
	return list
}

// Directions returns, for each feature of a stage, which way it may move a score.
func Directions(stage int) (directions []int8) {
	for _, f := range featuresOf(stage) {
		directions = append(directions, f.direction)
	}
	return directions
}

// A scorer takes a log through the stages.
type scorer struct {
	log    *Log
	rows   []trees.Row // the features of the first stage
	width  int         // how many those are
	scores []float32
	around *surroundings
}

func (l *Log) newScorer() *scorer {
	s := &scorer{log: l, rows: make([]trees.Row, len(l.entries)), scores: make([]float32, len(l.entries))}
	settings := l.survey()
	for i := range settings {
		s.scores[i] = priorScore
		if settings[i].role != roleBlank {
			w := rowWriter{row: &s.rows[i]}
			l.describe(&w, &settings[i], i)
			s.width = w.next
		}
	}
	return s
}

func (s *scorer) describeAround(w *rowWriter, stage, i int) {
	switch stage {
	case stageNearby:
		s.around.describe(w, &s.log.entries[i], i)
	case stageBaseline:
		s.around.describeBaseline(w, &s.log.entries[i], i)
	}
}

// concerns spares the later stages the lines that they could not make likely.
func (s *scorer) concerns(stage, i int) bool {
	switch e := &s.log.entries[i]; {
	case e.role == roleBlank:
		return false
	case stage == stageNearby:
		return s.around.matters(i)
	case stage == stageBaseline:
		return !e.has(known) || s.around.chances[i] >= leastNearby/10
	}
	return true
}

// each visits the entries that a stage scores, with their features.
func (s *scorer) each(stage int, visit func(i int, row *trees.Row)) {
	if stage == stageBaseline && !s.log.compared {
		return
	}
	if stage != stageLine {
		s.around = s.log.surround(s.chances())
	}
	var row trees.Row
	for i := range s.rows {
		if !s.concerns(stage, i) {
			continue
		}
		row = s.rows[i]
		w := rowWriter{row: &row}
		if stage == stageNearby {
			w.next = s.width
		}
		s.describeAround(&w, stage, i)
		visit(i, &row)
	}
}

func (s *scorer) run(m *Model, stage int) {
	var previous trees.Row // which the next line of a list often has too
	score := m.Forests[stage].Score(&previous)
	s.each(stage, func(i int, row *trees.Row) {
		if *row != previous {
			previous, score = *row, m.Forests[stage].Score(row)
		}
		s.scores[i] += score
	})
}

func (s *scorer) chances() []float32 {
	chances := make([]float32, len(s.scores))
	for i, score := range s.scores {
		if s.log.entries[i].role != roleBlank {
			chances[i] = trees.Probability(score)
		}
	}
	return chances
}

// chances returns for each entry the probability that it is a part of the cause, by the log alone and beside the baseline.
func (l *Log) chances(m *Model) (alone, compared []float32) {
	if m == nil {
		m = Fitted()
	}
	s := l.newScorer()
	s.run(m, stageLine)
	s.run(m, stageNearby)
	if alone = s.chances(); !l.compared {
		return alone, alone
	}
	s.run(m, stageBaseline)
	return alone, s.chances()
}

// Examples visits the lines that a stage would score, each with its number,
// its features and the score that the model's earlier stages give it. A fit
// learns most from the lines that are suspect, and can make do with a sample of the rest.
func (l *Log) Examples(m *Model, stage int, visit func(line int64, row *trees.Row, score float32, suspect bool)) {
	s := l.newScorer()
	for earlier := range stage {
		s.run(m, earlier)
	}
	s.each(stage, func(i int, row *trees.Row) {
		visit(l.entries[i].number, row, s.scores[i], stage == stageLine && l.entries[i].isError() || s.scores[i] > priorScore)
	})
}
