package cause

import (
	"bytes"
	"math"

	"taskd/internal/format/text"
)

// judgedBytes is how much of a message is searched for cues.
const judgedBytes = 400

// An entry is what is known of one line, or of a run of equal lines. The whole
// text is read again only if it is chosen.
type entry struct {
	message        []byte // its start, without prefix and indentation
	number, offset int64
	count          int64 // of equal lines
	traits         traits
	length, chars  int32  // as stored, and as shown
	step           int32  // of the CI job
	report         int32  // from 1; 0 outside any
	exact          uint32 // a hash of the message
	shape          uint32 // a hash of its letters
	opening        uint32 // a hash of its first word
	test           uint32 // a hash of the name of the test that it opens or ends
	place          uint32 // a hash of the file and line that it names
	cue            uint16
	grade          grade
	role           role
	indent, stamps uint8
	stampLength    uint8 // of the timestamp that it starts with
	stage          uint8 // of docker build
}

func (e *entry) last() int64          { return e.number + e.count - 1 }
func (e *entry) has(some traits) bool { return e.traits&some != 0 }

// isError reports whether a line names a failure that nothing around it excuses.
func (e *entry) isError() bool { return e.role == roleCause && !e.has(muted) }

// isRemark reports whether a line opens a note or a suggestion that only adds to a diagnostic.
func (e *entry) isRemark() bool { return e.has(suggests|remarks) || text.Starts(e.message, "note: ") }

// A judge classifies lines, each by itself.
type judge struct {
	matcher *matcher
	hits    []hit
	cleaner text.Cleaner
}

// judge fills in what the text says of a line. The entry's message is good as long as the one given.
func (j *judge) judge(e *entry, p prefix, message []byte) {
	if len(message) > len(spelledEscape) && bytes.IndexByte(message, '^') >= 0 {
		message = j.withoutSpelledColours(e, message)
	}
	indent := text.Indentation(message)
	e.indent, e.stamps, e.stage = columns(message[:indent]), p.stamps, p.stage
	message = bytes.TrimRight(message[indent:], " ")
	if len(message) == 0 {
		e.role = roleBlank
		return
	}
	e.exact, e.opening = hash(message), hashOpening(message)
	message = message[:min(len(message), judgedBytes)]
	e.message = message
	j.hits, e.shape = j.matcher.find(message, j.hits[:0])
	for _, h := range j.hits {
		e.note(h, message)
	}
	e.noteLayout(message)
	e.noteLevel(p.level)
}

// spelledEscape is how `gh run view --log` writes the start of a colour code.
const spelledEscape = "^[["

// withoutSpelledColours returns a message as it was before its escapes were spelled out.
func (j *judge) withoutSpelledColours(e *entry, message []byte) []byte {
	if !bytes.Contains(message, []byte(spelledEscape)) {
		return message
	}
	raw := bytes.ReplaceAll(message, []byte(spelledEscape), []byte("\x1b["))
	if isRed(raw) {
		e.traits |= red
	}
	return text.LastState(j.cleaner.Strip(raw))
}

// columns measures indentation, with four to a tab.
func columns(blanks []byte) uint8 {
	n := len(blanks)
	for _, b := range blanks {
		if b == '\t' {
			n += 3
		}
	}
	return uint8(min(n, math.MaxUint8))
}

// note takes a cue into account.
func (e *entry) note(h hit, message []byte) {
	role, grade := h.group.role, h.group.grade
	switch {
	case h.group.traits&countable != 0 || role == roleCause && !h.wordStartsLine():
		switch n, counted := countBeside(message, h.end-len(h.text), h.end); {
		case counted && n == 0:
			e.traits |= h.group.traits & totals
			return
		case counted && role != roleCause:
			role, grade = roleSummary, gradeValue
		}
	case role == roleExit || role == roleEcho:
		if succeeded(message[h.end-1:]) {
			role, grade = roleRoutine, 0
		}
	case role == roleRoutine && (bytes.HasSuffix(message, []byte("FAILED")) || h.text == "%]" && e.role == roleCause || h.text == " passed (" && e.role == roleSummary):
		return
	}
	if h.group.traits&fromTool != 0 && role != roleExit && (isQuoted(message[:h.end-len(h.text)]) || bytes.HasSuffix(message, []byte(" {"))) {
		e.traits |= h.group.traits &^ fromTool
	} else {
		e.traits |= h.group.traits
	}
	if h.group.traits&(opensTest|endsTest) != 0 {
		name := message[h.end:]
		name, _, _ = bytes.Cut(name[text.Indentation(name):], []byte(" "))
		e.test = hash(name)
	}
	if h.group.traits&endsStage != 0 {
		e.stage = stageOf(message)
	}
	// A count does not make a summary of a line that surely is a cause, nor does
	// a warning become an error by the words in it.
	switch {
	case role == roleSummary && e.role == roleCause && e.grade >= gradeCrash, role == roleCause && e.role == roleWarning && grade < gradeCrash:
	case role > e.role || role == e.role && grade > e.grade:
		if role == roleFrame || role > roleFrame || grade > e.grade {
			e.grade, e.cue = grade, h.id
		}
		e.role = role
	case e.role <= roleMention && grade > e.grade:
		e.grade, e.cue = grade, h.id
	}
}

// isQuoted reports whether a phrase after this text stands in a string or a comment of source code.
func isQuoted(before []byte) bool {
	return bytes.IndexByte(before, '"') >= 0 || bytes.IndexByte(before, '`') >= 0 || bytes.Count(before, []byte("'"))%2 == 1 ||
		text.StartsAny(before, "//", "/*", "* ", "# ")
}

func (h hit) wordStartsLine() bool { return h.end == len(h.text) && h.text[0] < 'A' }

// succeeded reports whether the status that text ends a phrase with is zero.
func succeeded(s []byte) bool {
	if !text.IsDigit(s[0]) {
		s = bytes.TrimLeft(s[1:], " :")
	}
	return text.Starts(s, "0") && text.Digits(s) == 1
}

// countBeside reads the number in "2 failed", "no errors", "3 tests failed" or "Failures: 0".
func countBeside(message []byte, start, end int) (n byte, counted bool) {
	after := message[end:]
	if message[end-1] == ':' || text.StartsAny(after, ":", "=") || text.StartsAny(message, "# fail ", "ℹ fail ") {
		for len(after) > 0 && (after[0] == ':' || after[0] == '=' || after[0] == ' ') {
			after = after[1:]
		}
		if n := text.Digits(after); n > 0 && (n == len(after) || !text.IsLetter(after[n]) && after[n] != ':' && after[n] != '.') {
			return after[0] - '0', true
		}
	}
	before := message[:start]
	for _, noun := range [...]string{" tests ", " test ", " "} {
		if rest, found := bytes.CutSuffix(before, []byte(noun)); found {
			word := lastWord(rest)
			if len(word) > 0 && text.Digits(word) == len(word) {
				return word[0] - '0', true
			}
			return 0, string(word) == "no" || string(word) == "No" || string(word) == "without"
		}
	}
	return 0, false
}

func lastWord(s []byte) []byte {
	i := len(s)
	for i > 0 && s[i-1] != ' ' && s[i-1] != '\t' && s[i-1] != '(' && s[i-1] != ',' {
		i--
	}
	return s[i:]
}

// noteLevel lets a tag outweigh the words of its message.
func (e *entry) noteLevel(l level) {
	switch {
	case l == levelNone || e.role >= roleExit:
	case l == levelDebug:
		e.role, e.grade = roleRoutine, 0
	case l == levelWarning:
		if e.role != roleRoutine || !e.has(fromTool) {
			e.role, e.grade = roleWarning, 0
		}
	case l == levelAnnotation:
		e.grade = gradeSure
		if e.role != roleEcho { // an action that only passes on an exit status
			e.role = roleCause
		}
		e.traits |= fromTool | annotated
	case e.role == roleAdvice || e.role == roleEcho || e.role == roleFrame || e.role == roleSummary:
		e.traits |= tagged
	default:
		e.role, e.grade = roleCause, max(e.grade, gradeLocated)
		e.traits |= tagged
	}
}

// isRed reports whether a line switches to red text or a red background.
func isRed(raw []byte) bool {
	for {
		i := bytes.IndexByte(raw, 0x1b)
		if i < 0 {
			return false
		}
		for raw = raw[i+1:]; len(raw) > 3 && (raw[0] == '[' || raw[0] == ';'); {
			n := 1 + text.Digits(raw[1:])
			switch string(raw[1:n]) {
			case "31", "91", "41":
				return true
			case "38":
				if text.StartsAny(raw[n:], ";5;9m", ";5;1m") {
					return true
				}
				n = 1
			}
			raw = raw[n:]
		}
	}
}
