package cause

import "taskd/internal/format/text"

const (
	// wholeBaseline is the size up to which a baseline is always read whole. Of a larger
	// one the end is read: that much, or a quarter of the log's size, so that it adds little time.
	wholeBaseline = 4 << 20
	// A baseline is related if it has one in so many of the log's distinct lines, or the log of its.
	relatedShare = 5
)

// Compare marks the lines that a run which passed has too, apart from numbers
// and ids. A baseline that cannot be read,
// is of another command or has every line of the log tells nothing.
func (l *Log) Compare(baseline text.Source) {
	theirs, err := maskedLines(baseline, l.src.Size)
	if err != nil {
		return
	}
	ours, shared := map[uint32]bool{}, 0
	for i := range l.entries {
		if masked := hashMasked(l.entries[i].message); l.entries[i].role != roleBlank && !ours[masked] {
			ours[masked] = true
			if theirs[masked] {
				shared++
			}
		}
	}
	if shared == 0 || shared == len(ours) || shared*relatedShare < min(len(ours), len(theirs)) {
		return
	}
	for i := range l.entries {
		if e := &l.entries[i]; e.role != roleBlank && e.role != roleSummary && theirs[hashMasked(e.message)] {
			e.traits |= known
		}
	}
	l.compared = true
}

const (
	// fewNew is how many distinct lines that the baseline lacks are each worth a look, whatever their words.
	fewNew = 24
	// knownShare is left of the chance of a line that the baseline has, where a new one names a failure.
	knownShare = .15
)

// weighNews adds two things that the fitted logs are too few to teach: a handful
// of new lines is the cause, and a new error outweighs those that were harmless before.
func (l *Log) weighNews(chances []float32) {
	if !l.compared {
		return
	}
	most, steps := best(chances), l.stepFacts()
	firsts, newError := map[uint32]int{}, false
	for i := range l.entries {
		e := &l.entries[i]
		if e.has(known|muted|rule|inLibrary) || e.role == roleBlank || e.role >= roleEcho || !steps[e.step].failed() {
			continue
		}
		newError = newError || e.isError() && chances[i] >= most/4
		if _, seen := firsts[e.shape]; !seen {
			firsts[e.shape] = i
		}
	}
	for i := 0; newError && i < len(l.entries); i++ {
		if l.wasHarmless(&l.entries[i]) {
			chances[i] *= knownShare
		}
	}
	if !newError && len(firsts) <= fewNew {
		for _, i := range firsts {
			chances[i] = max(chances[i], most, .5)
		}
	}
}

// wasHarmless reports whether the baseline has a line, and the title and the message of its report.
// A CI job repeats more of the text around a cause, so there the model alone judges most lines.
func (l *Log) wasHarmless(e *entry) bool {
	r := l.reportOf(e)
	if r == nil {
		return e.has(known) && !l.ofService
	}
	return e.has(known) && (l.headers || !l.ofService) && l.entries[r.verdict].has(known) && (r.message < 0 || l.entries[r.message].has(known))
}

func maskedLines(src text.Source, logSize int64) (map[uint32]bool, error) {
	masked := map[uint32]bool{}
	if src.Removed {
		return masked, nil
	}
	from := max(src.Size-max(wholeBaseline, logSize/4), 0)
	if gap, dropped := src.GapAt(from); dropped {
		from = gap.End.Offset
	}
	src.Marks = []text.Mark{{Offset: from}} // its line numbers are of no interest
	parts, _, err := skim(src, from, Ends{})
	if err != nil {
		return nil, err
	}
	for _, p := range parts {
		lines := p.reader(src)
		for lines.Next() {
			_, message := splitPrefix(lines.Text)
			message = message[text.Indentation(message):]
			masked[hashMasked(message[:min(len(message), judgedBytes)])] = true
			lines.SkipRepeats()
		}
		if _, err := lines.Finish(); err != nil {
			return nil, err
		}
	}
	return masked, nil
}
