package report

import "strings"

// gradle reads Gradle, with the events of its test tasks.
type gradle struct{}

var gradlePhrases = phrases{
	Banner: {"Welcome to Gradle ", "Starting a Gradle Daemon", "To honour the JVM settings ", "Daemon will be stopped ", "For more details see https://docs.gradle.org",
		"# actionable task", "> Configure project :", "Reusing configuration cache.", "Configuration cache entry "},
	Download: {"Downloading https://services.gradle.org"},
	Advice: {`\* Try:$`, "> Run with --", "> Get more help at ", `\* Get more help at `, "Deprecated Gradle features were used", "You can use '--warning-mode all'",
		"For more on this, please refer to https://docs.gradle.org"},
}

func (g *gradle) read(s *stream, l *line) bool {
	switch {
	case l.text == "":
		return s.closeReport()
	case l.word == ">" && starts(l.full, "> Task :"):
		s.recognise()
		s.open = nil
		return ends(l.text, " FAILED") || s.routine(l, Progress)
	case l.word == "BUILD" && likeAny(l.full, "BUILD SUCCESSFUL in ", "BUILD FAILED in "):
		if s.inRun() {
			s.endRun()
		}
		return s.total(l, 0, 0, 0)
	case like(l.full, "# test~ completed, # failed"):
		n, _, _ := number(l.text)
		failed, skipped := countBefore(l.text, "failed"), countBefore(l.text, "skipped")
		return s.testTotal(l, n-failed-skipped, failed, skipped)
	case l.indent == 0:
		return s.closeReport() || g.event(s, l)
	case !s.reading():
		return false
	}
	if exception, where, short := cutLast(l.text, " at "); short && !has(exception, ": ") {
		if file, row, found := place(where); found {
			s.open.at(file, row)
			return s.say(l, exception)
		}
	}
	return s.body(l)
}

func (g *gradle) event(s *stream, l *line) bool {
	if !ends(l.text, " PASSED", " FAILED", " SKIPPED") {
		return false
	}
	test, outcome, _ := cutLast(l.text, " ")
	class, name, found := strings.Cut(test, " > ")
	switch {
	case !found:
		return false
	case outcome == "PASSED":
		return s.passedLine(l, class, name)
	case outcome == "SKIPPED":
		return s.skippedLine(l, class, name)
	}
	return s.title(l, test, class, name)
}
