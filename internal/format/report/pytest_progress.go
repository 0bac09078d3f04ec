package report

import "strings"

// progress takes a row of dots, or a test's line of -v.
func (p *pytest) progress(s *stream, l *line) bool {
	row, counted := withoutPercentage(l.text)
	if worker, found := after(row, "[gw#] "); found {
		if _, rest, found := strings.Cut(worker, "] "); found && worker[0] == '[' {
			worker = rest
		}
		verdict, id, _ := strings.Cut(worker, " ")
		return has(id, "::") && p.verdict(s, l, id, verdict, true)
	}
	if l.path && has(l.word, "::") && isFile(l.word[:strings.Index(l.word, "::")]) {
		return p.verbose(s, l, row)
	}
	if p.pending != "" {
		if p.verdict(s, l, p.pending, verdictIn(row), true) {
			return true
		}
		for _, verdict := range [...]string{"PASSED", "FAILED"} {
			if ends(row, verdict) {
				return p.verdict(s, l, p.pending, verdict, false)
			}
		}
		s.unmarkAbove(p.pendingAt)
		return false // a print, whatever it looks like
	}
	marks := row
	file, rest, _ := strings.Cut(row, " ")
	if ends(file, ".py", ".rst", ".txt", ".md") {
		marks = rest
	} else {
		file = p.file
	}
	if !s.inRun() && (!counted || marks == "") {
		return false
	}
	if !only(marks, pytestMarks) && (marks != "" || !counted) {
		p.clean = p.clean && !counted && file == p.file
		return false
	}
	if !counted && file == "" && !has(marks, ".") {
		return false
	}
	if !s.inRun() {
		s.beginRun()
	}
	if p.section, p.started = pytestProgress, true; file != p.file {
		p.endFile(s)
		p.file, p.clean = file, true
	}
	p.clean = p.clean && counted && !strings.ContainsAny(marks, "FEsxu")
	if strings.ContainsAny(marks, "FE") { // all that tells of them, if the run is cut short
		return true
	}
	return s.routine(l, Progress)
}

func (p *pytest) endFile(s *stream) {
	if p.file != "" && p.clean {
		s.passSuite(p.file)
	}
	p.file = ""
}

// withoutPercentage takes "[ 50%]" or "[ 3/12]" off the end of a line.
func withoutPercentage(s string) (string, bool) {
	if open := len(s) - len("[100%]"); ends(s, "%]") && open >= 0 && s[open] == '[' {
		return trim(s[:open]), true
	}
	if ends(s, "]") {
		if row, count, _ := cutLast(s, " ["); like(trim(count), "#/#]$") {
			return trim(row), true
		}
	}
	return s, false
}

// verbose takes a line that starts with a test's id.
func (p *pytest) verbose(s *stream, l *line, row string) bool {
	id, rest := pytestID(row)
	if origin, found := strings.CutPrefix(rest, "<- "); found {
		_, rest, _ = strings.Cut(origin, " ")
	}
	if p.verdict(s, l, id, verdictIn(rest), true) {
		return true
	}
	if !s.inRun() {
		return false
	}
	p.section, p.pending, p.pendingAt = pytestProgress, id, l.number
	if rest == "" {
		return s.routine(l, Passed)
	}
	for _, verdict := range [...]string{"PASSED", "FAILED"} {
		if ends(rest, verdict) {
			p.verdict(s, l, id, verdict, false)
		}
	}
	return true
}

// verdictIn takes off the reason of a skip. Any other word with more after it, such as a logger's ERROR, starts a print.
func verdictIn(s string) string {
	if verdict, reason, _ := strings.Cut(s, " "); starts(reason, "(") && starts(verdict, "SKIPPED", "XFAIL", "XPASS") {
		return verdict
	}
	return s
}

// pytestID splits a test's id, whose parameters may hold spaces, from what follows it.
func pytestID(s string) (id, rest string) {
	id, rest, _ = strings.Cut(s, " ")
	if !has(id, "[") {
		return id, rest
	}
	end := -1
	for _, next := range [...]string{"] - ", "] PASSED", "] FAILED", "] SKIPPED", "] ERROR", "] XFAIL", "] XPASS", "] <- "} {
		if i := strings.Index(s, next); i >= 0 && (end < 0 || i < end) {
			end = i
		}
	}
	if end < 0 && ends(s, "]") && (!ends(id, "]") || strings.Count(id, "[") > strings.Count(id, "]")) {
		return s, ""
	}
	if end < 0 {
		end = strings.Index(s, "] ")
	}
	if end < 0 {
		return s, ""
	}
	return s[:end+1], s[end+2:]
}

// verdict notes what became of a test. Its line is routine only if it holds nothing else.
func (p *pytest) verdict(s *stream, l *line, id, verdict string, alone bool) bool {
	file, _, _ := strings.Cut(id, "::")
	kind := Passed
	switch verdict {
	case "PASSED", "XPASS":
		s.pass(file, id)
	case "SKIPPED", "XFAIL":
		s.skip(file, id)
		kind = Skipped
	case "FAILED", "ERROR":
		s.listing(l, p.report.identify(s, id, verdict == "ERROR", false))
		alone = false
	case "RERUN":
	default:
		return false
	}
	if p.pending = ""; p.section <= pytestHeader {
		p.section = pytestProgress
	}
	if alone {
		s.routine(l, kind)
	}
	return true
}
