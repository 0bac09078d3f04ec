package report

import "strings"

// stack reads an exception with its frames outside any test's report, as
// JavaScript, the JVM, .NET, Ruby, Rust and the sanitizers write it.
type stack struct {
	head  line // the latest that names an exception
	panic rustPanic
}

// messageLines is how far above its first frame an exception may be named.
const messageLines = 20

func (k *stack) read(s *stream, l *line) bool {
	if s.reading() && k.goOn(s, l) {
		return true
	}
	s.closeReport()
	switch _, panicked := panickedThread(l.text); {
	case l.word == "at" && l.indent > 0:
		return k.firstFrame(s, l)
	case panicked:
		s.beginLogged()
		return k.panic.read(s, l)
	case like(l.text, "==#==~Sanitizer: ") && has(l.text, "ERROR", "WARNING"):
		s.begin(Crash, "")
		_, message, _ := strings.Cut(l.text, ": ")
		return s.say(l, message)
	case l.path && ends(l.text, ")") && has(l.word, ".rb:") && ends(l.word, ":in"):
		if _, message, found := strings.Cut(l.text, "': "); found {
			s.beginLogged()
			file, row, _, _ := leadingPlace(l.text)
			s.open.at(file, row)
			return s.say(l, message)
		}
	case namesException(l):
		k.head = *l
	}
	return false
}

func namesException(l *line) bool {
	name := strings.TrimSuffix(l.word, ":")
	return ends(name, "Error", "Exception", "Throwable") && (l.path || starts(l.rest(), "[", "in thread ")) || starts(l.text, "Unhandled exception. ", "error: ")
}

func (k *stack) firstFrame(s *stream, l *line) bool {
	head := k.head
	k.head, s.open = line{}, nil
	if s.above.word != "at" {
		s.trace = trace{}
	}
	if head.number == 0 || l.number-head.number > messageLines {
		return s.atFrame(l)
	}
	s.beginLogged()
	s.open.Message = kept(head.text)
	s.addLines(head.number, l.number-1, Message)
	if !s.atFrame(l) {
		s.open.Kind, s.open = withdrawn, nil
		return false
	}
	return true
}

func (k *stack) goOn(s *stream, l *line) bool {
	switch {
	case l.text == "" && k.panic.saying:
		k.panic = rustPanic{}
		return false
	case (k.panic.saying || k.panic.tracing) && k.panic.read(s, l), s.atFrame(l):
		return true
	case starts(l.text, "Caused by: ", "Suppressed: ", "[cause]: "):
		s.trace.count = 0
		return s.say(l, l.text)
	case l.word == "from":
		return s.rubyFrame(l, l.rest())
	case s.sanitizerFrame(l):
		return true
	}
	return like(l.text, "* of size # at 0x") && s.say(l, l.text)
}

// rubyFrame takes "file.rb:12:in `name'".
func (s *stream) rubyFrame(l *line, frame string) bool {
	where, _, _ := strings.Cut(frame, ":in ")
	file, row, found := place(where)
	return found && !has(file, " ") && s.frameAt(l, l.number, file, row, inLibrary(file) || ends(file, "/bin/rspec", "/bin/bundle"))
}

// sanitizerFrame takes "#1 0x4011 in main a.c:5".
func (s *stream) sanitizerFrame(l *line) bool {
	if !like(l.text, `\## 0x`) {
		return false
	}
	file, row, found := place(l.text[strings.LastIndexByte(l.text, ' ')+1:])
	return s.frameAt(l, l.number, file, row, !found || inLibrary(file))
}
