package main

import (
	"cmp"
	"slices"
	"strings"

	"taskd/internal/format"
	"taskd/internal/format/cause"
	"taskd/internal/format/text"
	"taskd/internal/task"
)

// An outcome is what one view of one log gave.
type outcome struct {
	*run
	content string
	missed  []string
	recall  float64
	chars   int
}

// A trial says how a set's logs are viewed.
type trial struct {
	view     string
	limit    int
	baseline bool
}

func (t trial) of(r *run, model *cause.Model) (outcome, error) {
	opt := format.Options{View: t.view, MaxChars: t.limit, Failed: true, Argv: []string{task.Shell, "-c", r.Command}, Condense: format.DefaultCondense(), Model: model}
	if t.baseline && r.baseline != nil {
		opt.Baseline = &format.Baseline{Source: source(r.baseline), Name: "task 11"}
	}
	view, err := format.Render(source(r.text), opt)
	o := outcome{run: r, content: view.Content, chars: text.Chars(view.Content)}
	shown := strings.Join(plainLines(view.Content), "\n")
	for _, line := range r.Cause {
		if !strings.Contains(shown, line) {
			o.missed = append(o.missed, line)
		}
	}
	o.recall = 1 - float64(len(o.missed))/float64(len(r.Cause))
	return o, err
}

// A score sums up outcomes.
type score struct {
	recall, median, mean float64 // in percent, and in characters
	outcomes             []outcome
}

// score views each log with the model of its fold.
func (t trial) score(s *set, models []*cause.Model) (score, error) {
	var total score
	for _, r := range s.runs {
		o, err := t.of(r, models[r.fold])
		if err != nil {
			return total, err
		}
		total.outcomes = append(total.outcomes, o)
		total.recall += 100 * o.recall / float64(len(s.runs))
		total.mean += float64(o.chars) / float64(len(s.runs))
	}
	sorted := slices.SortedFunc(slices.Values(total.outcomes), func(a, b outcome) int { return cmp.Compare(a.chars, b.chars) })
	total.median = float64(sorted[(len(sorted)-1)/2].chars+sorted[len(sorted)/2].chars) / 2
	return total, nil
}
