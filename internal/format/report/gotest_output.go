package report

import (
	"slices"
	"strings"
)

// output takes what a test or the runtime prints.
func (g *goPackage) output(s *stream, l *line) bool {
	if g.current != "" && s.open == nil && l.text != "" {
		g.openDraft(s)
	}
	if !g.crash.active && isGoCrash(l.full) {
		g.crashed(s, l)
	}
	if g.crash.read(s, l) {
		return true
	}
	if ends(l.text, "s)") { // a print without a newline
		if i := strings.Index(l.text, "--- "); i > 0 && g.verdict(s, l, l.text[i:]) {
			return true
		}
	}
	if !s.reading() {
		return false
	}
	switch file, row, message, located := leadingPlace(l.text); {
	case l.text == "":
		return true
	case g.example || l.full == "got:":
		g.example = true
		return s.say(l, l.text)
	case g.logIndent > 0 && l.indent > g.logIndent:
		return g.goesOn(s, l)
	case located && l.indent > 0 && ends(file, ".go"):
		return g.log(s, l, file, row, message)
	case g.current == "" && l.indent <= g.indent:
		s.open = nil
		return false
	case g.current == "":
		return s.say(l, l.text)
	}
	g.logIndent = 0
	return s.add(l, Output)
}

func (g *goPackage) openDraft(s *stream) {
	if g.draft == nil || g.draft.Name != g.current {
		g.shelve()
		f := g.takeDraft(g.current)
		if f == nil {
			f = g.newDraft(s)
		}
		g.draft, f.Name = f, g.current
	}
	s.reopen(g.draft)
	g.complained = isComplaint(g.draft.Message)
	if g.headingAt != 0 {
		// The rows of a table print from one place, and only their names tell them apart. Nor is a parent's print its last row's.
		if has(g.current, "/") || !starts(s.above.text, "=== RUN") {
			s.unmarkAbove(g.headingAt)
		}
		s.addLines(g.headingAt, g.headingAt, Title)
		g.headingAt = 0
	}
}

// newDraft uses the draft of a test that passed again, as most do.
func (g *goPackage) newDraft(s *stream) *Failure {
	f := g.spare
	if g.spare = nil; f == nil {
		return s.draft(FailedTest)
	}
	*f = Failure{Kind: FailedTest, Tool: f.Tool, Parts: f.Parts[:0]}
	return f
}

// shelve puts the latest draft aside, as another test prints.
func (g *goPackage) shelve() {
	if f := g.draft; f != nil {
		if g.drafts == nil || len(g.drafts) == mostDrafts {
			g.drafts = map[string]*Failure{}
		}
		f.Name, f.Message, f.File = strings.Clone(f.Name), kept(f.Message), kept(f.File)
		g.drafts[f.Name], g.draft = f, nil
	}
}

// takeDraft returns and forgets what a test has printed, if anything.
func (g *goPackage) takeDraft(name string) *Failure {
	f := g.draft
	if f != nil && f.Name == name {
		g.draft = nil
	} else if f = g.drafts[name]; f != nil {
		delete(g.drafts, name)
	}
	return f
}

// crashed gives a panic to the test whose verdict is just above it, or else makes it a failure of its own.
func (g *goPackage) crashed(s *stream, l *line) {
	if s.stopped = true; !starts(l.full, "panic: ") || starts(l.full, "panic: test timed out") || !has(l.full, " [recovered") && s.above.role != Title {
		g.justFailed = nil
	}
	if s.reopen(g.justFailed); s.open != nil {
		s.open.supersede()
		s.open.File = ""
	}
}

// log takes a line of t.Log or t.Error, which look the same. The first one that
// reads as a complaint is the message, and else the last that is no cleanup's.
func (g *goPackage) log(s *stream, l *line, file string, row int, message string) bool {
	g.logIndent = l.indent
	if depth := l.indent/4 - 1; g.current == "" && l.indent <= g.indent && depth >= 0 && depth < len(g.parents) { // a parent's, after its subtests
		s.reopen(g.parents[depth])
		g.indent, g.complained = l.indent-4, isComplaint(s.open.Message)
		if isComplaint(message) {
			s.open.Kind = FailedTest
		}
	}
	f := s.open
	if file == "testing.go" && f.Message != "" {
		return s.add(l, Message)
	}
	if f.Message != "" && message != "" && !isComplaint(message) && g.isCleanup(f, file, row, message) {
		g.logIndent = 0
		return s.add(l, Output)
	}
	if !g.complained {
		f.prints(f.Message) // it was a log line
		f.prints(f.Detail)
		for i := len(f.Parts) - 1; i >= max(len(f.Parts)-2, 0); i-- {
			if f.Parts[i].Role == Message {
				f.Parts[i].Role = Output
			}
		}
		f.Message, f.Detail, f.File, f.Line = "", "", f.keep(file), row
		g.complained = message == "" || isComplaint(message)
	}
	return s.say(l, message)
}

// goesOn takes a further line of a message, such as those of testify.
func (g *goPackage) goesOn(s *stream, l *line) bool {
	switch l.word {
	case "Error":
		if starts(l.text, "Error Trace:") {
			s.trace.framed = true
			return s.add(l, Place)
		}
	case "Error:":
		s.trace.framed = false
		return s.say(l, l.rest())
	case "Test:":
		return s.add(l, Source)
	}
	if _, _, found := place(l.text); found && s.trace.framed {
		return s.add(l, Place)
	}
	return s.say(l, l.text)
}

func isComplaint(message string) bool {
	for i := 0; i+len("want") <= len(message); i++ {
		switch message[i : i+len("want")] {
		case "want", "got ", "got:", "xpec", "fail", "Fail", "mism", "houl", "must", " != ", "RACE", "equa":
			return true
		}
	}
	return false
}

// isCleanup reports a line that is logged after the failure. Go places what is deferred past t.Fatal in
// panic.go. A cleanup is written above the failure or in a helper, and is less like an error.
func (g *goPackage) isCleanup(f *Failure, file string, row int, message string) bool {
	return file == "panic.go" || !g.complained && (file != f.File || row < f.Line) && readsAsError(f.Message) && !readsAsError(message)
}

func readsAsError(message string) bool {
	return slices.ContainsFunc(errorWords, func(word string) bool { return has(message, word) })
}

var errorWords = []string{
	"rror", "no such", "not ", "n't ", "nable to", "nvalid", "refused", "denied", "timeout", "timed out", "exceeded", "already exists", "EOF", "exit status", "missing", "wrong",
}
