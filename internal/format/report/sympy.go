package report

import (
	"cmp"
	"strings"
)

// sympy reads SymPy's bin/test and bin/doctest.
type sympy struct {
	file      string
	clean     bool // no test of file has failed or was skipped
	traceback python
}

const sympyMarks = ".FEfXswTK"

func (y *sympy) read(s *stream, l *line) bool {
	switch title, titled := pytestTitle(l.full); {
	case l.text == "":
		return s.reading()
	case l.text[0] == '=' && has(l.text, " test process starts "):
		s.beginRun()
		return s.routine(l, Banner)
	case starts(strings.TrimLeft(l.text, "= "), "tests finished: "):
		return s.testTotal(l, countBefore(l.text, "passed"), countBefore(l.text, "failed", "exceptions"), countBefore(l.text, "skipped", "expected to fail"))
	case titled && has(title, ".py:") || l.indent == 1 && l.word == l.text && starts(s.above.full, "____") && has(l.text, ".py:"):
		title = cmp.Or(title, l.text) // one that fills the line has no rules
		file, name, _ := strings.Cut(title, ":")
		y.traceback = python{}
		return s.title(l, title, file, name)
	case !s.inRun():
		return y.progress(s, l)
	case len(l.full) > 40 && only(l.full, "_"):
		s.open = nil
		return s.routine(l, Banner)
	case s.reading():
		return y.traceback.traceback(s, l) || s.say(l, l.text)
	case starts(l.full, "executable: ", "architecture: ", "cache: ", "ground types: ", "numpy: ", "random seed: ", "hash randomization: "):
		return s.routine(l, Banner)
	}
	return y.progress(s, l)
}

func (y *sympy) progress(s *stream, l *line) bool {
	row, passed := strings.CutSuffix(l.text, "[OK]")
	row = trim(strings.TrimSuffix(row, "[FAIL]"))
	if marks, found := after(row, "~.py[#]"); found && l.path && has(l.word, ".py[") {
		s.testing()
		y.file, y.clean, row = row[:strings.Index(row, ".py[")+len(".py")], true, trim(marks)
	} else if !s.inRun() {
		return false
	}
	if name, verdict, _ := strings.Cut(row, " "); starts(name, "test_") {
		switch {
		case verdict == "ok":
			return s.passedLine(l, y.file, name)
		case verdict == "F" || verdict == "E":
			return s.listing(l, s.failedTest(y.file+":"+name, y.file, name))
		case verdict == "f" || verdict == "s" || verdict == "w" || ends(verdict, " s", " w"):
			return s.skippedLine(l, y.file, name)
		}
	}
	if row != "" && !only(row, sympyMarks) {
		return false
	}
	if y.clean = y.clean && !strings.ContainsAny(row, "FEswTK"); passed && y.clean && y.file != "" {
		s.passSuite(y.file)
	}
	return s.routine(l, Progress)
}
