package cause

import (
	"bytes"

	"taskd/internal/format/text"
)

// noteLayout looks at how a line is built, which needs no knowledge of its words.
func (e *entry) noteLayout(message []byte) {
	if e.role > roleSummary {
		return
	}
	if source := bytes.TrimLeft(message, "> "); hasGutter(source) { // the words of quoted source say nothing
		e.role, e.grade, e.traits = roleDetail, 0, e.traits&red|quotesCode
		if len(source) < len(message) {
			e.traits |= marked
		}
		if bytes.Contains(message, []byte(" | >>> ")) { // the line of a Dockerfile that failed
			e.role, e.grade, e.traits = roleCause, gradeError, e.traits|marked
		}
		return
	}
	if isCaretLabel(message) { // its words may be those of a warning or an error
		e.role, e.grade, e.traits = roleDetail, gradeMention, e.traits&red|underlines|explains
		return
	}
	place, start, end := findPlace(message)
	e.place = place
	switch first, rest := message[0], message[end:]; {
	case e.role == roleFrame || e.role == roleSummary || e.has(remarks):
	case place != 0 && start == 0 && (len(rest) == 0 || string(rest) == ":" && e.indent == 0 || text.Starts(rest, ": in ")):
		if e.role < roleWarning {
			e.role, e.grade = roleFrame, 0
		}
	case isLocation(message):
		e.traits |= located
		if e.role < roleFrame {
			e.role, e.grade, e.cue = roleCause, min(gradeLocated+e.grade, gradeCrash), 0
		}
	case e.role > roleMention:
	case place != 0 && string(rest) == ")" && e.indent > 0:
		e.role, e.grade = roleFrame, 0
	case isRule(message):
		e.traits |= rule
	case first == '^' || first == '|' && bytes.IndexByte(message, '^') > 0 || first == '~' && len(bytes.Trim(message, "~^ ")) == 0:
		e.role, e.grade = roleDetail, gradeMention
		e.traits |= underlines
		if first == '|' && bytes.Contains(message, []byte("^ ")) {
			e.traits |= explains
		}
	case first == '|' && len(message) == 1:
		e.role = roleDetail
		e.traits |= rule
	case first == '+' || first == '-':
		e.role = roleDetail
		e.traits |= signed
	case first == '?' && len(bytes.Trim(message, "?+-^ ")) == 0: // points into a line of a diff
		e.traits |= rule
	case first == '|' || first == '>':
		e.role = roleDetail
	}
}

// isRule recognises a row of dashes, of "_ _ _" or the like.
func isRule(message []byte) bool {
	if len(message) < 3 || message[0] == '^' || message[0] == '~' {
		return false
	}
	if text.StartsAny(message, "⎯⎯⎯", "───", "_ _ _") {
		return !bytes.ContainsFunc(message, func(r rune) bool { return r < 0x80 && text.IsLetter(byte(r)) })
	}
	return !text.IsLetter(message[0]) && !text.IsDigit(message[0]) && bytes.Count(message, message[:1]) == len(message)
}

// isCaretLabel recognises the "^-- message" or "^----^ message" below a line of source that has no gutter.
func isCaretLabel(message []byte) bool {
	if message[0] != '^' {
		return false
	}
	rest := bytes.TrimLeft(message, "^-")
	return len(rest) > 1 && rest[0] == ' ' && text.IsLetter(rest[1])
}

// hasGutter recognises the "12 |" before a quoted line of source.
func hasGutter(message []byte) bool {
	n := text.Digits(message)
	return n > 0 && text.StartsAny(message[n:], " |", "|", " │")
}

// startsWithPosition recognises the "12:3" of a linter that names the file once, above its messages.
func startsWithPosition(message []byte) bool {
	n := text.Digits(message)
	return n > 0 && text.StartsLike(message[n:], ":0")
}

// endsWithLineNumber recognises the "In deploy line 3:" of a file whose name has no extension.
func endsWithLineNumber(message []byte) bool {
	return bytes.HasSuffix(bytes.TrimRight(message, ":0123456789"), []byte(" line "))
}

// namesFunction recognises the first line of a frame in Go and Rust, whose second is its place.
func namesFunction(message []byte) bool {
	n := text.Digits(message)
	return bytes.HasSuffix(message, []byte(")")) || text.Starts(message, "created by ") || n > 0 && text.Starts(message[n:], ": ")
}

// findPlace finds the first file and line that a message names, in any of the
// usual spellings. It returns their hash, or 0, and where they stand.
func findPlace(message []byte) (place uint32, start, end int) {
	for dot := 0; ; {
		next := bytes.IndexByte(message[dot:], '.')
		if next < 0 {
			return 0, 0, 0
		}
		dot += next + 1
		name := dot
		for name < len(message) && text.IsLetter(message[name]) {
			name++
		}
		if name == dot || name-dot > 7 || dot == 1 {
			continue
		}
		line := name + lineLead(message[name:])
		end = line + text.Digits(message[line:])
		if line == name || end == line {
			continue
		}
		start = bytes.LastIndexAny(message[:dot], " (\"'[") + 1
		if text.StartsAny(message[start:], "http", "tcp:") || message[name] == '(' && !text.StartsLike(message[end:], ",0") && !text.Starts(message[end:], "):") {
			continue
		}
		file := max(start, bytes.LastIndexAny(message[:dot], `/\`)+1)
		place = mix(hash(message[file:name]), hash(message[line:end])) | 1
		if text.StartsLike(message[end:], ":0") {
			end += 1 + text.Digits(message[end+1:])
		}
		return place, start, end
	}
}

// lineLead measures what stands between the name of a file and the number of its line.
func lineLead(rest []byte) int {
	for _, lead := range [...]string{":[", ":line ", ":", "(", `", line `, ", line ", " line ", " on line "} {
		if text.Starts(rest, lead) {
			return len(lead)
		}
	}
	return 0
}

// isLocation recognises the "file.ext:12:" or "file.ext(12,3)" that a diagnostic starts with.
func isLocation(message []byte) bool {
	dot := -1
	for i, b := range message {
		switch {
		case b > ':':
		case b == '.':
			dot = i
		case b == ' ':
			return false
		case b == ':' && i > 1 || b == '(':
			rest := message[i+1:]
			if b == ':' && text.Starts(rest, " ") {
				rest = rest[1:]
			}
			n := text.Digits(rest)
			return dot > 0 && i-dot <= 7 && text.IsLetter(message[dot+1]) && n > 0 && (len(rest) > n+3 || string(rest[n:]) == ":") &&
				(rest[n] == ':' || rest[n] == ',' || rest[n] == ')' || rest[n] == ' ' && text.IsDigit(message[i+1]))
		}
	}
	return false
}
