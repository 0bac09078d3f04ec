package report

import "strings"

// python reads tracebacks. A chain of them is one failure.
type python struct {
	state  pythonState
	indent int      // of the traceback's title
	last   *Failure // that a further traceback may be chained to
}

type pythonState uint8

const (
	outsideTraceback pythonState = iota
	inFrames
	inException
	inChain // after "During handling of the above exception"
	inFatalError
)

func (p *python) read(s *stream, l *line) bool {
	if p.fatal(s, l) {
		return true
	}
	if p.state == outsideTraceback {
		if !isTraceback(l.text) && !isSyntaxErrorPlace(l) {
			return false
		}
		p.last = s.beginLogged()
	}
	if s.open = p.last; p.traceback(s, l) {
		return true
	}
	s.open = nil
	return false
}

// fatal reads what faulthandler writes as the interpreter dies, with the innermost frame first.
func (p *python) fatal(s *stream, l *line) bool {
	if at := strings.Index(l.text, fatalError); at >= 0 {
		p.last, p.state = s.beginLogged(), inFatalError
		return s.say(l, l.text[at:])
	} else if p.state != inFatalError {
		return false
	}
	s.open = p.last
	if file, row, _, found := pythonFrame(l.text); found {
		return s.frameAt(l, l.number, file, row, inLibrary(file))
	} else if l.text == "" || ends(l.text, "(most recent call first):") {
		return s.add(l, Source)
	}
	p.state, s.open = outsideTraceback, nil
	return false
}

const fatalError = "Fatal Python error: "

func isTraceback(s string) bool {
	return starts(s, "Traceback (most recent call last):", "+ Exception Group Traceback")
}

// isSyntaxErrorPlace recognises the frame without a function that a syntax error of the main file starts with.
func isSyntaxErrorPlace(l *line) bool {
	_, _, rest, found := pythonFrame(l.text)
	return found && rest == "" && l.indent == 2
}

func isChainLink(s string) bool {
	return starts(s, "During handling of the above exception, another", "The above exception was the direct cause of")
}

func pythonFrame(s string) (file string, row int, rest string, found bool) {
	if s, found = strings.CutPrefix(s, `File "`); !found {
		return "", 0, "", false
	}
	file, rest, _ = strings.Cut(s, `", line `)
	row, rest, found = number(rest)
	return file, row, rest, found
}

// traceback takes a line of a traceback into the open report.
func (p *python) traceback(s *stream, l *line) bool {
	content := l.text
	if p.state != outsideTraceback && l.word == "|" { // within an exception group
		content = l.rest()
	}
	if file, row, _, found := pythonFrame(content); found {
		if p.state != inFrames {
			p.state, p.indent = inFrames, l.indent-2
		}
		s.outerFrameAt(l, file, row)
		s.trace.indent = len(l.full) - len(content)
		return true
	}
	switch {
	case isTraceback(content):
		if p.state == inException && content == l.text {
			p.state = outsideTraceback
			return s.open != nil && s.open.Kind == FailedTest && p.traceback(s, l) || s.open != nil && s.open.Kind == Crash && p.read(s, l)
		}
		p.state, p.indent, s.trace = inFrames, l.indent, trace{}
		return s.add(l, Source)
	case p.state == outsideTraceback:
		return false
	case content == "":
		return true
	case isChainLink(content):
		p.state = inChain
		if s.open != nil {
			s.open.chain()
		}
		return s.add(l, Cause)
	case p.state == inFrames && (content == "..." || starts(content, "[Previous line repeated ")):
		return s.add(l, Place)
	case p.state == inFrames && len(l.full)-len(content) > max(s.trace.indent, p.indent):
		if only(content, "^~") {
			return s.inFrame(l, Source)
		}
		return s.inFrame(l, Place)
	case p.state == inFrames, p.state == inChain:
		p.state = inException
		return s.say(l, content)
	case l.number == s.above.number+1 && (l.indent > p.indent || starts(content, "- ", "+ ", "? ")):
		return s.say(l, content)
	}
	p.state = outsideTraceback
	return false
}

// pythonWarning opens the report of a "DeprecationWarning: text" about the project's own code.
func (s *stream) pythonWarning(l *line, file string, row int, message string) {
	category, _, _ := strings.Cut(message, ": ")
	s.beginWarning(category).at(file, row)
	s.say(l, message)
}
