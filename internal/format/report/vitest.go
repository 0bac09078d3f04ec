package report

import "strings"

// vitest reads Vitest.
type vitest struct {
	file      string
	stacked   []*Failure // whose titles stand above that of the open report, which they share
	listed    *Failure   // that a "→ message" belongs to
	unhandled bool       // the next line opens the report of an error outside any test
}

func (v *vitest) read(s *stream, l *line) bool {
	switch {
	case l.word == "RUN" && like(l.text, "RUN v#"), l.word == "DEV" && like(l.text, "DEV v#"):
		*v = vitest{}
		s.beginRun()
		return s.routine(l, Banner)
	case l.word == "FAIL" && v.title(s, l):
		return true
	case starts(l.text, "⎯⎯"):
		v.share(s)
		s.testing()
		if v.unhandled = has(l.text, "Unhandled Rejection", "Uncaught Exception", "Unhandled Error ", "Startup Error"); v.unhandled {
			return true
		}
		return s.routine(l, Banner)
	case l.word == "Test" && like(l.text, "Test Files # "):
		v.share(s)
		s.testing()
		s.stopped = s.stopped || !addsUp(l.text)
		return s.total(l, 0, 0, 0)
	case l.word == "Tests" && (like(l.text, "Tests # ~ (#)$") || like(l.text, "Tests no tests$")):
		s.stopped = s.stopped || !addsUp(l.text)
		s.ticks.release(s)
		return s.testTotal(l, countBefore(l.text, "passed"), countBefore(l.text, "failed"), countBefore(l.text, "skipped", "todo"))
	case l.word == "Start" && s.mine() && like(l.text, "Start at #:#"):
		return s.routine(l, Banner)
	case l.text == "":
		return s.reading()
	case v.unhandled:
		v.unhandled = false
		s.begin(Crash, "")
		return s.say(l, l.text)
	case !s.reading():
		return v.progress(s, l)
	case l.word == "❯":
		if file, row, found := place(l.text[strings.LastIndexByte(l.text, ' ')+1:]); found {
			return s.frameAt(l, l.number, file, row, inLibrary(file))
		}
	}
	return s.body(l)
}

// addsUp reports whether the counts of a total account for all that stands in its brackets.
func addsUp(total string) bool {
	return countBefore(total, "passed", "failed", "skipped", "todo", "expected fail") == countAfter(total, " (")
}

// splitVitestName splits "|project| file > suite > test" after the file.
func splitVitestName(s string) (file, name string) {
	if file, name, _ = strings.Cut(s, " > "); !isScript(file) {
		return "", s
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(file, "|", "")), " "), name
}

func (v *vitest) title(s *stream, l *line) bool {
	file, name := splitVitestName(l.rest())
	if suite, _, found := strings.Cut(l.rest(), " [ "); found && isScript(suite) {
		file, name = suite, ""
	} else if file == "" || name == "" {
		return false
	}
	if s.reading() && s.above.word == "FAIL" && len(v.stacked) < mostFailures {
		v.stacked = append(v.stacked, s.open)
	} else {
		v.share(s)
	}
	if name == "" { // the file could not be loaded
		s.testing()
		s.stopped = true
		s.begin(Crash, "").Suite = kept(file)
		return s.add(l, Title)
	}
	key := file + name
	if _, last, nested := cutLast(name, " > "); nested && s.known[key] == nil { // the list may leave the suites out
		if f := s.known[file+last]; f != nil && !f.titled {
			delete(s.known, file+last)
			f.Name = kept(name)
			s.remember(key, f)
		}
	}
	s.title(l, key, file, name)
	s.open.Message = ""
	return true
}

// share ends the open report, and gives it to the tests that failed in the same way.
func (v *vitest) share(s *stream) {
	for _, f := range v.stacked {
		if from := s.open; from != nil {
			f.Message, f.Detail, f.Contrast, f.File, f.Line, f.Last = from.Message, from.Detail, from.Contrast, from.File, from.Line, from.Last
			for _, part := range from.Parts[:min(len(from.Parts), deepestOutline)] {
				if part.Role != Title && part.Role != Listing {
					s.addPart(f, part)
				}
			}
		}
	}
	v.stacked, s.open = nil, nil
}

func (v *vitest) finish(s *stream) { v.share(s) }

func (v *vitest) progress(s *stream, l *line) bool {
	if l.word == "→" && v.listed != nil {
		if v.listed.Message == "" {
			v.listed.Message = kept(l.rest())
		}
		return s.listing(l, v.listed)
	}
	if l.word != "✓" && l.word != "×" && l.word != "↓" && l.word != "❯" || l.indent == 0 {
		return false
	}
	rest := l.rest()
	if before, last, _ := cutLast(rest, " "); isTime(last) {
		rest = before
	}
	if before, counts, _ := cutLast(rest, " ("); like(counts, "# test") {
		if file, _ := splitVitestName(trim(before)); file != "" {
			return v.beginFile(s, l, file, counts)
		}
	}
	file, name := splitVitestName(rest)
	if file == "" {
		file = v.file
	}
	if file == "" || !s.inRun() && file == v.file || l.word == "❯" {
		return false
	}
	switch v.listed = nil; l.word {
	case "✓":
		return s.passedLine(l, file, name)
	case "↓":
		return s.skippedLine(l, file, name)
	}
	v.listed = s.failedTest(file+name, file, name)
	return s.listing(l, v.listed)
}

func (v *vitest) beginFile(s *stream, l *line, file, counts string) bool {
	s.testing()
	switch v.file = file; {
	case l.word == "↓":
		return s.routine(l, Skipped)
	case l.word != "✓":
		return true
	case !has(counts, "|"):
		s.passSuite(file)
	}
	return s.routine(l, Passed)
}
