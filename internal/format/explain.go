package format

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"taskd/internal/format/excerpt"
	"taskd/internal/format/text"
)

// explainedWidth is how much Explain quotes of a line.
const explainedWidth = 160

// Explain writes a row for each line of the latest attempt: its number, the probability that it is a part of
// the cause, its start, the features that moved that most, and why brief shows it or leaves it out.
func Explain(w io.Writer, src Source, opt Options) error {
	src, opt, err := decodeAll(src, opt)
	if err != nil || src.Removed || opt.Cursor == src.Size {
		return err
	}
	b, err := newBriefing(src, opt)
	if err != nil {
		return err
	}
	view, err := b.view()
	if err == nil {
		err = b.judge(src)
	}
	if err != nil {
		return err
	}
	verdicts := b.excerpt.Verdicts()
	if len(verdicts) == 0 {
		for _, line := range b.log.Rank(opt.Model, opt.Stopped) {
			inGap := slices.ContainsFunc(view.Gaps, func(gap LineRange) bool { return gap.First <= line.Number && line.Number <= gap.Last })
			verdicts = append(verdicts, excerpt.Verdict{Line: line, Shown: !inGap, Reason: b.because})
		}
	}
	out, next := bufio.NewWriter(w), b.log.All.First
	for i, features := range b.log.Explain(opt.Model) {
		v := verdicts[i]
		if next < v.Number {
			fmt.Fprintf(out, "%d-%d\t\t\t\t[left out: a quick pass over a long log found nothing here]\n", next, v.Number-1)
		}
		fate := "left out"
		if v.Shown {
			fate = "shown"
		}
		start := strings.ReplaceAll(text.FirstChars(text.Valid(string(v.Message)), explainedWidth), "\t", " ")
		fmt.Fprintf(out, "%d\t%.3f\t%s\t%s\t[%s: %s]\n", v.Number, v.Chance, start, features, fate, v.Reason)
		if next = v.Last() + 1; v.Count > 1 {
			fmt.Fprintf(out, "%d-%d\t\t\t\t[left out: the same as the line above]\n", v.Number+1, v.Last())
		}
	}
	return out.Flush()
}
