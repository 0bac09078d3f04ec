package cause

const (
	shownRunning = 10 // tests that had not ended
	shownStacks  = 12
	shownFrames  = 3 // of each stack
	stoppedLast  = 5 // lines at the end
)

// addRunning makes certain what was under way when a run hung or was stopped:
// the tests without a verdict, the project's own frames of each distinct stack, and the last lines.
func (l *Log) addRunning(chances []float32, stopped bool) {
	hung := l.addHangs(chances)
	if !stopped && hung < 0 {
		return
	}
	for i := range l.entries { // what only might be the cause of a failure is none of a hang
		if e := &l.entries[i]; chances[i] < 1 && e.report == 0 && e.grade < gradeMention && e.role != roleStep || e.has(inWarning) {
			chances[i] = 0
		}
	}
	l.addOpenTests(chances)
	if l.addStacks(chances, max(hung, 0)) || !stopped {
		return
	}
	l.addLast(chances, stoppedLast)
}

// addLast adds the last n lines that are not empty.
func (l *Log) addLast(chances []float32, n int) {
	for i, left := len(l.entries)-1, n; i >= 0 && left > 0; i-- {
		if l.entries[i].role != roleBlank {
			chances[i] = 1
			left--
		}
	}
}

// addHangs adds the first lines that tell of a hang, with what is indented below them. It returns the first, or -1.
func (l *Log) addHangs(chances []float32) int {
	first, left := -1, shownRunning
	for i := 0; i < len(l.entries) && left > 0; i++ {
		if e := &l.entries[i]; !e.has(hangs) || e.has(muted) {
			continue
		}
		if first < 0 {
			first = i
		}
		for j := i; left > 0 && (j == i || l.joined(j) && l.entries[j].indent > l.entries[i].indent); j++ {
			chances[j] = 1
			left--
		}
	}
	return first
}

func (l *Log) addOpenTests(chances []float32) {
	ended, left := map[uint32]bool{}, shownRunning
	for i := len(l.entries) - 1; i >= 0 && left > 0; i-- {
		switch e := &l.entries[i]; {
		case e.has(endsTest):
			ended[e.test] = true
		case e.has(opensTest) && !ended[e.test]:
			ended[e.test], chances[i] = true, 1
			left--
		}
	}
}

// addStacks keeps of the stacks from entry from on only the distinct ones' own frames. It reports whether there were any.
func (l *Log) addStacks(chances []float32, from int) bool {
	firsts := map[uint32]int{}
	for head := from; head < len(l.entries); head++ {
		if !l.entries[head].has(opensStack) {
			continue
		}
		own, places, end := l.ownFrames(head)
		clear(chances[head:end])
		first, seen := firsts[places]
		switch {
		case len(own) == 0:
		case seen:
			l.reports[first].alike++
		case len(firsts) < shownStacks:
			firsts[places] = len(l.reports)
			l.reports = append(l.reports, report{verdict: head})
			for _, i := range append(own, head) {
				chances[i] = 1
			}
		}
		head = end - 1
	}
	return len(firsts) > 0
}

// ownFrames returns the lines of a stack's first frames in the project's code, a hash of their places, and where the stack ends.
func (l *Log) ownFrames(head int) (own []int, places uint32, end int) {
	frames := 0
	for end = head + 1; l.joined(end); end++ {
		above, e := &l.entries[end-1], &l.entries[end]
		if e.has(opensStack) || e.role == roleBlank || e.role != roleFrame && e.indent <= l.entries[head].indent {
			break
		}
		if e.place == 0 || e.has(inLibrary) || frames == shownFrames {
			continue
		}
		if end-1 > head && above.place == 0 && above.indent < e.indent {
			own = append(own, end-1)
		}
		own, places, frames = append(own, end), mix(places, e.place), frames+1
	}
	return own, places, end
}
