package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"taskd/internal/format"
	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

// A line names so many failures, in so many characters each, and counts the rest.
const (
	mostNamed    = 3
	longestLabel = 80
)

// History words a comparison for the view.
func (c Comparison) History() *format.History {
	h := &format.History{Previous: c.Previous}
	counts := map[string]int{}
	var onHead, flaky, unfixed group
	counted := map[[4]string]bool{}
	for _, change := range c.Changes {
		h.Changes = append(h.Changes, format.Change{
			FirstLine: change.FirstLine, Name: change.Name, Change: change.Change, FailedOnHead: change.FailedOnHead, PassedWithSameFiles: change.PassedWithSameFiles,
			NewPrints: change.NewPrints,
		})
		test := [4]string{change.Suite, change.Name, change.File, fmt.Sprint(change.Line)}
		if change.isTest() && counted[test] { // it ran twice
			continue
		}
		counted[test] = true
		counts[change.Change]++
		onHead.add(change.Failure, change.FailedOnHead)
		flaky.add(change.Failure, change.PassedWithSameFiles)
	}
	for _, gone := range c.Gone {
		h.NoLongerFailing = append(h.NoLongerFailing, gone.label())
		if gone.SameFiles {
			unfixed.add(gone.Failure, gone.Run)
		}
	}
	var parts []string
	for _, part := range []struct {
		count int
		words string
	}{
		{counts[format.ChangeNew], "new"}, {counts[format.ChangeChanged], "changed"}, {counts[format.ChangeSame], "as before"},
		{len(c.Gone), "no longer failing"}, {counts[""], "not compared"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprint(part.count, " ", part.words))
		}
	}
	if c.Previous != 0 && parts != nil {
		h.Lines = append(h.Lines, fmt.Sprintf("[Since task %d: %s]", c.Previous, strings.Join(parts, ", ")))
	}
	h.Lines = onHead.appendLine(h.Lines, "Failed on this commit without edits")
	h.Lines = flaky.appendLine(h.Lines, "May be flaky, did not fail with the same files")
	h.Lines = unfixed.appendLine(h.Lines, "May be flaky, failed with the same files")
	return h
}

// A group is the failures of which one thing is said, and the runs that show it.
type group struct {
	labels []string
	runs   []string
}

func (g *group) add(f *Failure, run int64) {
	if run == 0 {
		return
	}
	label := f.label()
	if f.Kind == report.Diagnostic && f.File != "" && f.Line != 0 { // its code or its file is shared by many
		label = fmt.Sprint(f.File, ":", f.Line)
	}
	g.labels = append(g.labels, label)
	if id := fmt.Sprint(run); !slices.Contains(g.runs, id) {
		g.runs = append(g.runs, id)
	}
}

func (g *group) appendLine(lines []string, claim string) []string {
	if g.runs == nil {
		return lines
	}
	return append(lines, fmt.Sprintf("[%s in %s %s: %s]", claim, plural("task", len(g.runs)), list(g.runs), list(g.labels)))
}

func list(items []string) string {
	var named []string
	for _, item := range items[:min(len(items), mostNamed)] {
		if text.Chars(item) > longestLabel {
			item = text.FirstChars(item, longestLabel) + text.Ellipsis
		}
		named = append(named, text.Printable(item))
	}
	if more := len(items) - len(named); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(named, ", "), more)
	}
	return strings.Join(named, ", ")
}

func plural(word string, n int) string {
	if n == 1 {
		return word
	}
	return word + "s"
}

// Usual is the median of how long some runs took, or 0 for none.
func Usual(took []time.Duration) time.Duration {
	if len(took) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(took))[len(took)/2]
}

// Progress words what is known of a run that goes on: how long it usually takes, and
// the failures so far. It is nil if there is neither.
func Progress(usual time.Duration, soFar []Failure) *format.History {
	var parts, labels []string
	if usual > 0 {
		step := time.Second
		if usual < 10*time.Second {
			step /= 10
		}
		parts = append(parts, fmt.Sprint("Usually takes ", max(usual.Round(step), step)))
	}
	for i := range soFar {
		labels = append(labels, soFar[i].label())
	}
	if labels != nil {
		parts = append(parts, fmt.Sprintf("%d %s so far: %s", len(labels), plural("failure", len(labels)), list(labels)))
	}
	if parts == nil {
		return nil
	}
	return &format.History{Lines: []string{"[" + strings.Join(parts, "; ") + "]"}}
}
