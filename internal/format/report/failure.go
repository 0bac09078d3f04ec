package report

import (
	"slices"
	"strings"
)

// withdrawn is the kind of what turned out to be no failure, or a part of another.
const withdrawn Kind = ""

// draft starts a report that is not yet known to be a failure's.
func (s *stream) draft(kind Kind) *Failure { return &Failure{Kind: kind, Tool: s.tool()} }

// commit adds a failure to the report.
func (s *stream) commit(f *Failure) *Failure {
	if len(s.failures) == mostFailures {
		s.report.Unlisted++
	} else {
		s.failures, f.listed = append(s.failures, f), true
		f.Message, f.Detail, f.File = kept(f.Message), kept(f.Detail), kept(f.File)
	}
	return f
}

// begin opens the report of a new failure.
func (s *stream) begin(kind Kind, name string) *Failure {
	f := s.commit(s.draft(kind))
	f.Name = f.keep(name)
	s.reopen(f)
	return f
}

// beginWarning opens the report of a warning.
func (s *stream) beginWarning(name string) *Failure {
	f := s.draft(Diagnostic)
	if len(s.warnings) < mostWarnings {
		s.warnings, f.listed = append(s.warnings, f), true
	}
	f.Name = f.keep(name)
	s.reopen(f)
	return f
}

func (s *stream) reopen(f *Failure) { s.open, s.trace = f, trace{} }

// failedTest returns the failure that this run knows by a key, or a new one.
func (s *stream) failedTest(key, suite, name string) *Failure {
	s.testing()
	f := s.known[key]
	if f == nil {
		f = s.commit(s.draft(FailedTest))
		f.Name = kept(name)
		s.failed++
		s.remember(key, f)
	}
	if f.Suite == "" {
		f.Suite = kept(suite)
	}
	return f
}

func (s *stream) remember(key string, f *Failure) {
	if s.known == nil {
		s.known = map[string]*Failure{}
	}
	if s.report.Unlisted == 0 && len(s.known) < 2*mostFailures && len(key) <= 2*longestText {
		s.known[string([]byte(key))] = f
	}
}

// A secondReport has the name of an earlier one: a namesake's, or a further error
// of the same test. The runner's total tells which.
type secondReport struct{ first, second *Failure }

// title opens the full report of a failed test.
func (s *stream) title(l *line, key, suite, name string) bool {
	first := s.known[key]
	if first != nil && first.titled {
		delete(s.known, key)
	}
	s.reopen(s.failedTest(key, suite, name))
	if first != nil && first != s.open && len(s.again) < mostFailures {
		s.again = append(s.again, secondReport{first, s.open})
	}
	return s.add(l, Title)
}

func (s *stream) joinSecondReports() {
	for _, r := range slices.Backward(s.again) {
		r.first.cover(r.second.First, r.second.Last)
		r.first.Parts = append(r.first.Parts, r.second.Parts[:min(len(r.second.Parts), mostDrafts)]...)
		r.first.Printed += r.second.Printed
		r.second.Kind, r.second.Parts = withdrawn, nil
	}
}

// beginLogged opens the report of a crash, which is withdrawn if a test run goes on to sum up.
func (s *stream) beginLogged() *Failure {
	if len(s.failures) >= mostFailures/2 { // leave room for the tests
		s.reopen(s.draft(Crash))
		return s.open
	}
	s.logged = append(s.logged, s.begin(Crash, ""))
	return s.open
}

// reading reports whether the open report is the family's.
func (s *stream) reading() bool { return s.open != nil && s.open.Tool == s.tool() }

// closeReport ends the family's open report at a line that is no part of it, and so returns false.
func (s *stream) closeReport() bool {
	if s.reading() {
		s.open = nil
	}
	return false
}

// listing notes a line that only names a failure. It stands for the report until one is found.
func (s *stream) listing(l *line, f *Failure) bool {
	if f.First == 0 {
		f.First, f.Last = l.number, l.number
	}
	l.role = Title
	s.addPart(f, Part{l.number, l.number, Listing})
	return true
}

// add adds a line to the open report.
func (s *stream) add(l *line, role Role) bool {
	if l.text != "" {
		l.role = role
		s.addLines(l.number, l.number, role)
		if role == Output {
			s.open.prints(l.text)
		} else if f := s.open; f != nil && f.Kind == Diagnostic && f.Quoted == 0 {
			if row, rest, found := number(l.text); found && row == f.Line && starts(trim(rest), "|", "│") {
				f.quotes(trim(strings.TrimLeft(trim(rest), "|│")))
			}
		}
	}
	return true
}

// prints adds a line to the hash of what a test printed, without the time that a logger puts first.
func (f *Failure) prints(line string) {
	if f == nil {
		return
	}
	if _, _, found := number(line); found {
		if rest := strings.TrimLeft(line, "0123456789/-:.,TZ "); has(line[:len(line)-len(rest)], ":") {
			line = rest
		}
	}
	f.Printed = hashOn(f.Printed, line)
}

// quotes keeps the first line of source. Later ones belong to notes.
func (f *Failure) quotes(source string) {
	if f.Quoted == 0 {
		f.Quoted = hashOn(0, source)
	}
}

func hashOn(hash uint32, line string) uint32 {
	for i := range len(line) {
		hash = hash*31 + uint32(line[i])
	}
	return hash
}

func (s *stream) addLines(first, last int64, role Role) {
	if f := s.open; f != nil {
		f.cover(first, last)
		if n := len(f.Parts) - 1; n >= 0 && f.Parts[n].Role == role && f.Parts[n].Last == s.above.number && first > s.above.number {
			f.Parts[n].Last = last
			return
		}
		s.addPart(f, Part{first, last, role})
	}
}

func (s *stream) addPart(f *Failure, part Part) {
	switch {
	case s.report.Unlisted > 0 && len(f.Parts) == 0: // it is only counted
	case len(f.Parts) < freeParts:
		f.Parts = append(f.Parts, part)
	case s.parts < mostParts:
		s.parts++
		f.Parts = append(f.Parts, part)
	}
}

// leaveOut adds a routine line to the open report.
func (s *stream) leaveOut(l *line, kind Routine) bool {
	if s.open != nil {
		s.open.cover(l.number, l.number)
	}
	return s.routine(l, kind)
}

// say adds a line of the message to the open report; what is the line without its marks and place.
func (s *stream) say(l *line, what string) bool {
	if f := s.open; f != nil && f.Kind != Diagnostic && len(s.failures) <= mostDetailed {
		if f.Message == "" {
			f.Contrast = ""
		}
		f.contrasts(what)
	}
	switch f := s.open; {
	case f == nil || what == "" || s.report.Unlisted > 0 && f.Message != "":
	case f.Message == "":
		f.Message = f.keep(what)
	case f.Detail == "" && ends(f.Message, ":") && !has(f.Message, " "): // such as "got:"
		f.Message += " " + kept(what)
	case len(f.Detail) >= longestText || len(s.failures) > mostDetailed:
	case f.Detail == "":
		f.Detail = f.keep(what)
	default:
		f.Detail += "\n" + kept(what)
	}
	return s.add(l, Message)
}

// keep is kept for a failure of the report. A draft is soon forgotten or committed, and needs no copy.
func (f *Failure) keep(s string) string {
	if f.listed {
		return kept(s)
	}
	return s
}

func (f *Failure) cover(first, last int64) {
	if !f.titled {
		f.First, f.Last, f.titled = first, last, true
	}
	f.First, f.Last = min(f.First, first), max(f.Last, last)
}

// at sets the place of a failure that has none.
func (f *Failure) at(file string, line int) {
	if f != nil && f.File == "" {
		f.File, f.Line = f.keep(file), line
	}
}

// chain is supersede for an exception that has led to the next.
func (f *Failure) chain() {
	if f.Cause == "" {
		f.Cause = kept(f.Message)
	}
	f.supersede()
}

// supersede makes the message so far an earlier exception of a chain.
func (f *Failure) supersede() {
	for i := len(f.Parts) - 1; i >= 0 && f.Parts[i].Role != Cause; i-- {
		if f.Parts[i].Role == Message {
			f.Parts[i].Role = Cause
		}
	}
	f.Message, f.Detail = "", ""
}
