package report

// held are lines that any program might print, such as ticks and dots. They are
// routine only if a runner's totals follow.
type held struct {
	runs  []Run
	lines int
}

const mostHeld = 1 << 12 // runs

func (h *held) add(s *stream, l *line, kind Routine) bool {
	h.lines++
	if n := len(h.runs) - 1; n >= 0 && h.runs[n].Last == s.above.number && h.runs[n].Kind == kind {
		h.runs[n].Last = l.number
	} else {
		h.addLine(l.number, kind)
	}
	return true
}

func (h *held) addLine(number int64, kind Routine) {
	if len(h.runs) < mostHeld {
		h.runs = append(h.runs, Run{number, number, kind})
	}
}

// release marks the lines as routine.
func (h *held) release(s *stream) {
	for _, run := range h.runs {
		s.mark(run.First, run.Last, run.Kind)
	}
	*h = held{}
}
