package report

import "strings"

// rustPanic reads a panic of a Rust program, with its backtrace.
type rustPanic struct {
	saying, tracing bool
	function        int64 // the first line of a frame, whose second is its place
}

func panickedThread(s string) (string, bool) {
	if !starts(s, "thread '") || !has(s, " panicked at ") {
		return "", false
	}
	name, _, _ := strings.Cut(s[len("thread '"):], "'")
	return name, true
}

// read takes a line into the open report.
func (p *rustPanic) read(s *stream, l *line) bool {
	if _, found := panickedThread(l.text); found {
		_, where, _ := strings.Cut(l.text, " panicked at ")
		*p = rustPanic{saying: true}
		if message, at, old := cutLast(where, "', "); old {
			where = at
			s.say(l, strings.TrimPrefix(message, "'"))
		} else {
			s.add(l, Place)
		}
		if file, row, found := place(strings.TrimSuffix(where, ":")); found && !inLibrary(file) {
			s.open.at(file, row)
		}
		return true
	}
	switch {
	case starts(l.text, "note: run with `RUST_BACKTRACE", "note: Some details are omitted"):
		*p = rustPanic{}
		return s.leaveOut(l, Advice)
	case l.text == "stack backtrace:":
		*p = rustPanic{tracing: true}
		return s.leaveOut(l, LibraryFrames)
	case p.tracing && like(l.text, "#: "):
		if p.function = l.number; starts(strings.TrimLeft(l.rest(), "<"), "core::", "std::", "alloc::", "test::", "__rust", "rust_begin_unwind") {
			p.function = l.number + 1
			return s.leaveOut(l, LibraryFrames)
		}
		return true
	case p.tracing && l.word == "at":
		file, row, _ := place(l.rest())
		return s.frameAt(l, min(max(p.function, s.above.number), l.number), file, row, inLibrary(file))
	case p.saying, s.open != nil && s.open.Message == "" && starts(l.text, "Error: ", "note: test did not panic"):
		return s.say(l, l.text)
	}
	p.tracing = false
	return false
}
