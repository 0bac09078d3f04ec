package report

// dotnet reads dotnet test. The errors of its compilers are in compiler.go.
type dotnet struct {
	printed bool // below "Standard Output Messages:"
	total   bool // below "Total tests:", whose counts take a line each
}

var dotnetPhrases = phrases{
	Banner: {"Microsoft (R) ", "Copyright (c) Microsoft", "Copyright (C) Microsoft", "MSBuild version #", "VSTest version #", "Test run for ~.dll", "Starting test execution, please wait",
		"A total of # test files matched"},
	Progress: {"[xUnit.net ~] Discover", "[xUnit.net ~] Starting:", "[xUnit.net ~] Finished:"},
	Download: {"Determining projects to restore", "Restored ~proj (in ", "All projects are up-to-date for restore"},
}

func (d *dotnet) read(s *stream, l *line) bool {
	timed := l.indent == 2 && ends(l.text, "]") && untimed(l.text) != l.text
	switch name := untimed(l.rest()); {
	case l.word == "Passed" && timed:
		s.open = nil
		return s.passedLine(l, "", name)
	case l.word == "Skipped" && l.indent == 2 && (timed || s.inRun()):
		s.open = nil
		return s.skippedLine(l, "", name)
	case l.word == "Failed" && timed:
		d.printed = false
		return s.title(l, name, "", name)
	case likeAny(l.full, "Passed! - Failed: #", "Failed! - Failed: #"):
		return s.testTotal(l, countAfter(l.text, "Passed:"), countAfter(l.text, "Failed:"), countAfter(l.text, "Skipped:"))
	case s.mine() && like(l.full, "Total tests: #"), d.total && likeAny(l.text, "Passed: #$", "Failed: #$", "Skipped: #$"):
		d.total = true
		return s.testTotal(l, countAfter(l.text, "Passed:"), countAfter(l.text, "Failed:"), countAfter(l.text, "Skipped:"))
	case !s.reading():
		d.total = false
		return false
	case starts(l.full, "[xUnit.net ", "Test Run ", "Results File: "):
		return s.closeReport()
	case l.text == "Error Message:" || l.text == "Stack Trace:":
		return s.add(l, Source)
	case d.printed || starts(l.text, "Standard Output Messages:", "Standard Error Messages:"):
		d.printed = true
		return s.add(l, Output)
	}
	return s.body(l)
}
