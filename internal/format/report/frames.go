package report

import (
	"hash/maphash"
	"slices"
	"strings"
)

var frameSeed = maphash.MakeSeed()

// A trace is what is remembered of the frames of one stack.
type trace struct {
	recent   [16]uint64 // hashes of calls from one frame to the next
	previous uint64
	count    int
	hidden   Routine // why the latest frame is routine, if it is
	indent   int     // of the latest frame
	framed   bool    // the report has had a frame
}

// recurs reports whether a frame repeats the one before it, or follows it as it did earlier.
// A wrapper that many functions share is no recursion.
func (t *trace) recurs(frame uint64) bool {
	call, again := t.previous*31+frame, t.count > 0 && frame == t.previous
	if t.previous = frame; again || slices.Contains(t.recent[:min(t.count, len(t.recent))], call) {
		return true
	}
	t.recent[t.count%len(t.recent)] = call
	t.count++
	return false
}

// inLibrary recognises a path outside the project's own code.
func inLibrary(file string) bool {
	for rest := file; ; {
		slash := strings.IndexByte(rest, '/')
		if slash < 0 {
			break
		}
		switch rest[:slash] {
		case "node_modules", "site-packages", "dist-packages", "vendor", "gems", "rustlib", "hostedtoolcache", "libsanitizer", "sysdeps", "csu":
			return true
		case "lib", "pkg", ".cargo", "include":
			if starts(rest, "include/c++/", "lib/python2", "lib/python3", "lib/ruby/", "pkg/mod/", ".cargo/registry/") && len(rest) < len(file) {
				return true
			}
		}
		rest = rest[slash+1:]
	}
	return file == "native" || starts(file, "node:", "internal/modules/", "internal/process/", "<frozen ", "<internal:", "<anonymous>", "bun:",
		"/usr/lib/", "/usr/include/", "/usr/share/", "/usr/local/go/", "/rustc/") || has(file, `\`) && has(file, `\node_modules\`, `\site-packages\`)
}

// frameAt adds a frame to the open report, if there is one. Its first line may lie above l.
func (s *stream) frameAt(l *line, first int64, file string, row int, library bool) bool {
	t := &s.trace
	t.hidden, t.indent, t.framed = 0, l.indent, true
	if library {
		t.hidden = LibraryFrames
	} else if s.open.at(file, row); t.recurs(maphash.String(frameSeed, l.text)) {
		t.hidden = Recursion
	}
	if t.hidden != 0 {
		if first < l.number {
			s.mark(first, l.number-1, t.hidden)
		}
		return s.leaveOut(l, t.hidden)
	}
	l.role = Place
	s.addLines(first, l.number, Place)
	return true
}

// inFrame adds a further line of the latest frame, such as its source.
func (s *stream) inFrame(l *line, role Role) bool {
	if s.trace.hidden != 0 {
		return s.leaveOut(l, s.trace.hidden)
	}
	return s.add(l, role)
}

// outerFrameAt is frameAt for a trace that runs from the outermost frame to the innermost.
func (s *stream) outerFrameAt(l *line, file string, row int) bool {
	library := inLibrary(file)
	if s.open != nil && !library && !starts(file, "<") {
		s.open.File = ""
	}
	return s.frameAt(l, l.number, file, row, library)
}

// atFrame takes a frame that starts with "at", as those of JavaScript, the JVM and .NET do.
func (s *stream) atFrame(l *line) bool {
	if l.word != "at" {
		return l.word == "..." && likeAny(l.text, "... # more$", "... # common frames omitted") && s.leaveOut(l, LibraryFrames)
	}
	return s.frame(l, l.rest())
}

// frame takes what follows the "at".
func (s *stream) frame(l *line, frame string) bool {
	frame = strings.TrimSuffix(frame, " {")
	if _, source, found := strings.Cut(frame, ") in "); found { // .NET
		file, row, _ := cutLast(source, ":line ")
		n, _, _ := number(row)
		return s.frameAt(l, l.number, file, n, false)
	}
	if ends(frame, "]") { // the jar that a logger adds
		frame = frame[:strings.LastIndexByte(frame, ')')+1]
	}
	function, where := "", frame
	if open := strings.Index(frame, " ("); open >= 0 && ends(frame, ")") {
		function, where = frame[:open], frame[open+2:len(frame)-1]
	} else if open := strings.IndexByte(frame, '('); open > 0 && ends(frame, ")") && !has(frame[:open], " ") {
		function, where = frame[:open], frame[open+1:len(frame)-1]
		if file, row, _ := place(where); row > 0 || inPlatform(function) {
			return s.frameAt(l, l.number, file, row, inPlatform(function))
		}
		return has(function, ".") && s.add(l, Place)
	}
	if file, row, found := place(strings.TrimPrefix(strings.TrimPrefix(where, "async "), "file://")); found && (function != "" || strings.ContainsAny(file, "/.:\\")) {
		return s.frameAt(l, l.number, file, row, inLibrary(file))
	}
	return (where == "<anonymous>" || where == "native" || like(where, "index #$")) && s.frameAt(l, l.number, "", 0, true)
}

// inPlatform recognises a method of the JVM, of .NET, or of their test and build tools.
func inPlatform(method string) bool {
	if _, inner, found := strings.Cut(method, "//"); found {
		method = inner
	}
	return starts(method, "java.", "javax.", "jakarta.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala.", "groovy.", "junit.", "org.junit.", "org.testng.",
		"org.opentest4j.", "org.assertj.", "org.hamcrest.", "org.mockito.", "org.gradle.", "worker.org.gradle.", "org.apache.maven.", "org.apache.catalina.",
		"org.apache.tomcat.", "org.codehaus.", "org.springframework.", "org.hibernate.", "org.scalatest.", "io.netty.", "System.", "Microsoft.", "Xunit.", "NUnit.")
}

// body takes a line of a report that has its message first and its frames after.
func (s *stream) body(l *line) bool {
	switch {
	case l.text == "" || s.atFrame(l):
		return true
	case isQuotedSource(l.text):
		s.trace.framed = true
		if l.text[0] == '>' {
			return s.add(l, Place)
		}
		return s.add(l, Source)
	case starts(l.text, "Caused by: ", "[cause]: "):
		s.trace.count = 0
		return s.say(l, l.text)
	case s.trace.framed:
		return s.add(l, Source)
	}
	return s.say(l, l.text)
}

// isQuotedSource recognises a line of source behind its number, and the marks below one.
func isQuotedSource(s string) bool {
	_, rest, numbered := number(trim(strings.TrimPrefix(s, ">")))
	if rest = trim(rest); numbered {
		return starts(rest, "|", "│")
	}
	return starts(rest, "|") && only(rest, "| \t^~")
}
