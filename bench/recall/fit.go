package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"taskd/internal/format/cause"
	"taskd/internal/format/cause/trees"
)

// shortestPart is the length from which a label also marks a line that only holds it.
const shortestPart = 8

// A lesson is a judged log with the weight of each line of its cause.
type lesson struct {
	*run
	log    *cause.Log
	causes map[int64]float32
	weight float32
}

// causeLines returns the numbers of the labelled lines. Copies of a line share its weight.
func (r *run) causeLines() map[int64]float32 {
	causes := map[int64]float32{}
	lines := plainLines(string(r.text))
	for _, label := range r.Cause {
		var copies []int64
		for i, line := range lines {
			if line == label || len(label) >= shortestPart && strings.Contains(line, label) || strings.HasSuffix(line, "Z "+label) {
				copies = append(copies, int64(i+1))
			}
		}
		for _, number := range copies {
			causes[number] = max(causes[number], 1/float32(len(copies)))
		}
	}
	return causes
}

func newLesson(r *run, inProject int) (*lesson, error) {
	log, err := cause.Read(source(r.text), 0, cause.Wanted{})
	if err != nil {
		return nil, err
	}
	if baseline := r.baselineToLearnFrom(); baseline != nil {
		log.Compare(source(baseline))
	}
	l := &lesson{run: r, log: log, causes: r.causeLines()}
	// Neither a project with many logs nor a log with a long label may outweigh the rest.
	l.weight = float32(5 / float64(max(len(r.Cause), 2)) * min(math.Sqrt(8/float64(inProject)), 1))
	return l, nil
}

// aroundCause is how many lines on each side of a cause are taken to come with the failure.
const aroundCause = 12

// baselineToLearnFrom makes up for the few real baselines. A log that has none
// gets the next log of its project, without the passages where that one failed.
func (r *run) baselineToLearnFrom() []byte {
	next := slices.Index(r.set.runs, r) + 1
	if r.baseline != nil || r.set.wrapped || next == len(r.set.runs) || r.set.runs[next].Project != r.Project {
		return r.baseline
	}
	other := r.set.runs[next]
	lines := bytes.SplitAfter(other.text, []byte("\n"))
	for number := range other.causeLines() {
		clear(lines[max(int(number)-aroundCause, 0):min(int(number)+aroundCause, len(lines))])
	}
	return bytes.Join(lines, nil)
}

func newLessons(sets []*set) (lessons []*lesson, err error) {
	for _, s := range sets {
		inProject := map[string]int{}
		for _, r := range s.runs {
			inProject[r.Project]++
		}
		for _, r := range s.runs {
			l, err := newLesson(r, inProject[r.Project])
			if err != nil {
				return nil, err
			}
			lessons = append(lessons, l)
		}
	}
	return lessons, nil
}

var stageSettings = [cause.Stages]trees.Settings{
	{Trees: 110, Rate: .14, Damping: 6},
	{Trees: 40, Rate: .1, Damping: 20},
	{Trees: 24, Rate: .15, Damping: 20},
}

// fullLog is the number of lines past which only a share of a log's harmless lines is drawn.
const fullLog = 300

// fit fits a model to the lessons outside one fold.
func fit(lessons []*lesson, without int) *cause.Model {
	model, random := &cause.Model{}, rand.New(rand.NewPCG(1, 2))
	var examples []trees.Example
	for stage, settings := range stageSettings {
		examples = examples[:0]
		for _, l := range lessons {
			if l.fold == without {
				continue
			}
			share := min(fullLog/float32(l.log.Lines), 1)
			l.log.Examples(model, stage, func(line int64, row *trees.Row, score float32, suspect bool) {
				switch weight, yes := l.causes[line]; {
				case yes:
					examples = append(examples, trees.Example{Row: *row, Yes: true, Weight: l.weight * weight, Score: score})
				case suspect:
					examples = append(examples, trees.Example{Row: *row, Weight: l.weight, Score: score})
				case random.Float32() < share:
					examples = append(examples, trees.Example{Row: *row, Weight: l.weight / share, Score: score})
				}
			})
		}
		settings.Directions = cause.Directions(stage)
		model.Forests[stage] = trees.Fit(examples, settings)
	}
	return model
}
