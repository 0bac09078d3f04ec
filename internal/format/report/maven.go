package report

import "strings"

// maven reads Maven, with Surefire's reports.
type maven struct {
	class   string
	results bool // the failures are being listed again
}

var mavenPhrases = phrases{
	Banner: {"?[INFO]$", "?[ERROR]$", "?[INFO] ----", "[INFO] T E S T S", "?[INFO] Results:", "?[INFO] Finished at: ", "[INFO] from pom.xml",
		"[INFO] Using auto detected provider", "?[INFO] Using '*", "[INFO] Surefire report directory", "[INFO] Reactor Build Order:"},
	Progress: {"[INFO] Scanning for projects", "[INFO] --- ~:~ @ * ---$", "?[INFO] Building ", "[INFO] Compiling # source", "[INFO] Copying # resource", "[INFO] skip non existing resourceDirectory", "[INFO] Changes detected - ",
		"[INFO] Recompiling the module", "[INFO] Nothing to compile", "[INFO] No sources to compile", "?[INFO] Deleting /", "?[INFO] Installing /", "?[INFO] ~ SUCCESS [", "?[INFO] ~. SKIPPED$"},
	Download: {"?[INFO] Downloading from ", "?[INFO] Downloaded from ", "Downloading from * http", "Downloaded from * http", "Downloading: http", "Downloaded: http",
		"?[INFO] Downloading: ", "?[INFO] Downloaded: ", "?Progress (#): "},
	Advice: {"[ERROR] -> [Help #]", "[ERROR] [Help #] ", "[ERROR] To see the full stack trace", "[ERROR] Re-run Maven ", "[ERROR] For more information about the errors",
		"?[ERROR] Please refer to ", "[ERROR] See ~ for the individual test results", "[ERROR] See dump files", "[ERROR] After correcting the problems"},
}

func (m *maven) read(s *stream, l *line) bool {
	rest, tagged := l.text, l.word == "[INFO]" || l.word == "[ERROR]" || l.word == "[WARNING]"
	if tagged {
		s.closeReport()
		rest = l.rest()
	}
	switch {
	case like(rest, "Tests run: #, Failures: #"):
		return m.totals(s, l, rest)
	case ends(rest, "<<< FAILURE!", "<<< ERROR!"):
		return m.title(s, l, rest)
	case !tagged:
		return s.reading() && s.body(l)
	case like(rest, "Running *$") && (s.recognised&(1<<s.family) != 0 || ends(rest, "Test", "Tests", "IT")):
		s.testing()
		m.results = false
		return s.routine(l, Passed)
	case rest == "BUILD SUCCESS" || rest == "BUILD FAILURE":
		return s.total(l, 0, 0, 0)
	case rest == "Failures:" || rest == "Errors:":
		m.results = true
		return true
	case ends(rest, ". SKIPPED"):
		s.stopped = true
	case m.results && starts(l.text, "[ERROR]   ") && !starts(rest, "Run "):
		return m.listed(s, l, rest)
	}
	file, position, found := strings.Cut(rest, ":[")
	message, located := after(position, "#,#] ")
	if !found || !located {
		return false
	}
	level := isWarning
	if l.word == "[ERROR]" {
		level, s.stopped = isError, true
	}
	row, _, _ := number(position)
	s.diagnostic(l, level, rest, "", message, file, row)
	return true
}

func (m *maven) totals(s *stream, l *line, rest string) bool {
	failed, skipped := countAfter(rest, "Failures:", "Errors:"), countAfter(rest, "Skipped:")
	if !has(rest, "Time elapsed") {
		m.results = false
		return s.testTotal(l, countAfter(rest, "Tests run:")-failed-skipped, failed, skipped)
	}
	s.testing()
	if _, m.class, _ = cutLast(rest, " in "); failed > 0 {
		return true
	}
	if skipped == 0 && m.class != "" {
		s.passSuite(m.class)
	}
	return s.routine(l, Passed)
}

// title takes "test(Class)", "Class.test" or "test", as the versions of Surefire have it.
func (m *maven) title(s *stream, l *line, rest string) bool {
	name, _, _ := strings.Cut(rest, " Time elapsed")
	name = trim(strings.TrimSuffix(name, " --"))
	class, method := m.class, strings.TrimPrefix(name, m.class+".")
	if before, inner, _ := cutLast(name, "("); ends(name, ")") && has(inner, ".") && !has(before, ".") {
		class, method = inner[:len(inner)-1], before
	} else if before, last, found := cutLast(name, "."); found && method == name && !has(name, "(") {
		class, method = before, last
	}
	plain, _, _ := strings.Cut(method, "(")
	return s.title(l, class[strings.LastIndexByte(class, '.')+1:]+"."+plain, class, method)
}

// listed takes "Class.test:12 message".
func (m *maven) listed(s *stream, l *line, rest string) bool {
	key, message, _ := strings.Cut(rest, " ")
	key = key[:strings.IndexAny(key+":", ":(")]
	if f := s.known[key]; f != nil {
		return s.listing(l, f)
	}
	class, method, found := cutLast(key, ".")
	if !found || m.class != "" { // its report is above, under another spelling
		return true
	}
	f := s.failedTest(key, class, method)
	f.Message = kept(strings.TrimPrefix(message, "» "))
	return s.listing(l, f)
}
