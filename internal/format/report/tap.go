package report

import "strings"

// tap reads the Test Anything Protocol, as node --test, tape, bats and Perl write it.
type tap struct {
	outline  outline
	indent   int     // of the latest verdict
	inBlock  bool    // between "---" and "..."
	hidden   Routine // why the block is routine, if it is
	key      string  // of the block, whose value goes on
	planned  int
	comments bool // the lines with # below a verdict explain it
}

func (t *tap) read(s *stream, l *line) bool {
	switch {
	case t.inBlock && (l.text == "" || l.indent > t.indent):
		return t.block(s, l)
	case l.text == "---" && s.mine() && l.indent == t.indent+2 && (s.above.word == "ok" || s.above.word == "not"):
		t.inBlock, t.comments, t.key = true, false, ""
		return t.block(s, l)
	}
	t.inBlock = false
	switch l.word {
	case "TAP":
		if like(l.full, "TAP version #$") {
			*t = tap{}
			s.beginRun()
			return s.routine(l, Banner)
		}
	case "ok", "not":
		if t.verdict(s, l) {
			return true
		}
	case "#":
		return t.comment(s, l)
	case "Bail":
		s.stopped = s.stopped || starts(l.text, "Bail out!")
	}
	s.closeReport()
	if !like(l.text, "1..#$") {
		return false
	}
	switch {
	case l.indent > 0:
	case s.inRun():
		s.endRun()
	default:
		t.planned, _, _ = number(l.text[len("1.."):])
	}
	return s.mine() && s.routine(l, Banner)
}

func (t *tap) comment(s *stream, l *line) bool {
	if name, found := strings.CutPrefix(l.text, "# Subtest: "); found {
		s.testing()
		s.open = nil
		t.outline.enter(l, name)
		return s.routine(l, Passed)
	}
	if s.mine() && l.indent == 0 && countLine(s, l) {
		return true
	}
	if !t.comments || !s.reading() || !starts(l.text, "#  ", "# (") {
		return s.closeReport()
	}
	if where, found := after(l.rest(), "~ line "); found && starts(l.rest(), "at ", "(in test file ") {
		row, _, _ := number(where)
		_, file, _ := cutLast(strings.TrimSuffix(l.text[:len(l.text)-len(where)], " line "), " ")
		s.open.at(strings.TrimSuffix(file, ","), row)
		return s.add(l, Place)
	}
	return s.say(l, l.rest())
}

func (t *tap) verdict(s *stream, l *line) bool {
	rest, found := strings.CutPrefix(strings.TrimPrefix(l.text, "not "), "ok ")
	ordinal, leaf, numbered := number(rest)
	if !found || !numbered || leaf != "" && leaf[0] != ' ' || !s.inRun() && t.planned == 0 && !starts(leaf, " - ") {
		return false
	}
	s.testing()
	leaf, directive, _ := strings.Cut(leaf, " # ")
	leaf = strings.TrimPrefix(trim(leaf), "- ")
	_, failedBelow := t.outline.closes(l.indent, leaf)
	isSuite := like(s.above.text, "1..#$") && s.above.indent > l.indent
	name := t.outline.name(l.indent, leaf, " > ")
	t.indent, t.hidden, t.comments, s.open = l.indent, Passed, true, nil
	switch directive = strings.ToUpper(directive); {
	case starts(directive, "SKIP", "TODO"):
		t.hidden = Skipped
		s.skippedLine(l, "", name)
	case l.word == "ok" && isSuite:
		s.routine(l, Passed)
	case l.word == "ok":
		s.passedLine(l, "", name)
	case failedBelow:
		t.hidden = Repeat
	default:
		t.hidden = 0
		t.outline.fail()
		s.begin(FailedTest, name)
		s.add(l, Title)
	}
	if open := s.open; l.indent == 0 && ordinal == t.planned {
		s.endRun()
		s.open, t.planned = open, 0
	}
	return true
}

// block takes a line of the YAML below a verdict.
func (t *tap) block(s *stream, l *line) bool {
	top := l.indent == t.indent+2
	t.inBlock = !top || l.text != "..."
	if t.hidden != 0 {
		return s.routine(l, t.hidden)
	}
	value := l.text
	if key, rest, found := strings.Cut(l.text, ":"); found && (top || t.key != "error" && t.key != "stack" && l.indent == t.indent+4 && (key == "stack" || key == "at")) {
		t.key, value = key, strings.Trim(trim(rest), `'"`)
	} else if top {
		return s.leaveOut(l, Banner)
	}
	switch t.key {
	case "duration_ms", "type":
		return s.leaveOut(l, Banner)
	case "location", "code", "name", "failureType":
		return s.add(l, Source)
	case "stack", "at":
		if s.frame(l, strings.TrimPrefix(value, "at ")) {
			return true
		}
		return s.add(l, Source)
	case "error", "message":
		return s.say(l, strings.TrimPrefix(value, "|-"))
	}
	if l.text == "" || starts(l.text, "operator:") {
		return s.add(l, Source)
	}
	return s.say(l, l.text)
}
