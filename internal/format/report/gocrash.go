package report

import "strings"

// goCrash reads what Go's runtime writes: a panic, a dump of goroutines, a data race.
type goCrash struct {
	active   bool
	race     bool
	stacks   bool   // the message is over
	function string // the first line of a frame, whose second is its place
	at       int64  // of function
}

func (g *goCrash) read(s *stream, l *line) bool {
	switch {
	case !g.active:
		return g.start(s, l)
	case l.text == "":
		return true
	case g.race && l.text == "==================":
		*g = goCrash{}
		return s.add(l, Source)
	case isGoroutine(l.text) || g.race && ends(l.text, ":"):
		g.stacks, s.trace.count = true, 0
		return s.add(l, Source)
	case g.function != "" && g.frame(s, l):
		return true
	case g.stacks && (ends(l.text, ")") || starts(l.text, "created by ")):
		g.function, g.at = l.text, l.number
		return true
	case g.stacks && (like(l.text, "...# frames elided...") || like(l.text, "* 0x") && len(l.word) <= len("rflags")):
		return s.leaveOut(l, LibraryFrames)
	case !g.stacks && (l.indent > 0 || starts(l.text, "[signal ", "PC=", "runtime")):
		g.stacks = l.text == "runtime stack:"
		return s.say(l, l.text)
	}
	*g = goCrash{}
	if s.open != nil && s.open.Kind == Crash {
		s.open = nil
	}
	return g.start(s, l)
}

func isGoCrash(s string) bool {
	return starts(s, "panic: ", "SIGQUIT: ", "fatal error: all goroutines", "fatal error: concurrent map", "fatal error: stack overflow", "fatal error: sync:", "fatal error: runtime")
}

func isGoroutine(s string) bool { return like(s, "goroutine # ") && ends(s, "]:") }

func (g *goCrash) start(s *stream, l *line) bool {
	g.race = l.full == "WARNING: DATA RACE"
	if g.stacks = isGoroutine(l.full); g.stacks {
		g.active = true
		return s.add(l, Source)
	}
	if !g.race && !isGoCrash(l.full) {
		return false
	}
	g.active, s.stopped = true, s.stopped || !g.race
	if s.open == nil || s.open.Kind != FailedTest || s.open.Tool != s.tool() {
		s.begin(Crash, "")
	} else if g.race && !isComplaint(s.open.Message) {
		s.open.supersede()
		s.open.File = ""
	}
	message, _, _ := strings.Cut(l.text, " [recovered")
	return s.say(l, message)
}

func (g *goCrash) frame(s *stream, l *line) bool {
	where, _, _ := strings.Cut(l.text, " +0x")
	where, _, _ = strings.Cut(where, " fp=0x")
	file, row, found := place(where)
	if !found {
		return false
	}
	function := strings.TrimPrefix(g.function, "created by ")
	g.function = ""
	return s.frameAt(l, g.at, file, row, inLibrary(file) || ends(file, "_testmain.go") || inGoLibrary(function, file))
}

// inGoLibrary recognises the standard library wherever it is installed, and with -trimpath.
func inGoLibrary(function, file string) bool {
	root := function[:max(strings.IndexAny(function, "./("), 0)]
	switch root {
	case "panic", "runtime", "testing":
		return true
	case "bufio", "bytes", "context", "crypto", "database", "encoding", "fmt", "internal", "io", "net", "os", "reflect", "slices", "sort", "strings", "sync", "syscall", "time":
		return starts(file, root+"/", "runtime/") || has(file, "/src/"+root+"/", "/src/runtime/")
	}
	return has(file, "@v")
}
