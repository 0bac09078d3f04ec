package format

import (
	"bytes"
	"slices"

	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

// isText reports whether the output is to be read as it stands, by its command or by its looks.
func (b *briefing) isText(s sample) bool {
	failed := b.opt.Failed || b.opt.Stopped
	_, known := kindOf(s)
	switch {
	case b.command.WantsPlain(), b.command.OnlyPrints():
		return true
	case b.command.Builds():
		return !failed && (isJSON(s) || !b.ranTool() && !b.log.ReportsFailure())
	case known || isJSON(s):
		return !b.opt.Stopped && (!failed || !isGrep(s))
	case failed:
		return false
	case b.command.Prints() && !b.src.Growing && !b.report.Tested, s.opensWith(40, opensSource), s.opensWith(1, opensFile), s.opensWith(len(s.lines), isFence):
		return true
	}
	return !b.report.Tested && !b.isMostlyRoutine() && !b.log.IsRoutine(false) && !b.log.EndsInFailure()
}

// ranTool reports whether a test runner or a build tool wrote some of the output.
func (b *briefing) ranTool() bool {
	built := b.command.Builds()
	return b.report.Tested || built && (len(b.report.Routine) > 0 || len(b.report.Warnings) > 0) || b.log.IsRoutine(built) ||
		slices.ContainsFunc(b.report.Failures, func(f report.Failure) bool { return f.Kind != report.Crash })
}

// isMostlyRoutine reports whether a third of the lines are routine, other than by being equal to the one above.
func (b *briefing) isMostlyRoutine() bool {
	var routine int64
	for _, run := range b.report.Routine {
		if run.Kind != report.Repeat {
			routine += run.Last - run.First + 1
		}
	}
	return routine*3 > b.log.All.Last-b.log.All.First
}

// isFence recognises the start or the end of an example in Markdown.
func isFence(line []byte) bool { return text.Starts(line, "```") }

// isJSON recognises one array or object, and not a log with an object to a line.
func isJSON(s sample) bool {
	if len(s.lines) == 0 {
		return false
	}
	first, last := s.lines[0], s.lines[len(s.lines)-1]
	if len(s.lines) == 1 {
		return text.StartsAny(first, `{"`, `[{`, `["`, `[[`)
	}
	return len(first) == 1 && len(last) == 1 && bytes.ContainsAny(first, "[{") && bytes.ContainsAny(last, "]}")
}

// IsStopStatus reports whether an exit code is what timeout(1) gives, or a shell for a command that a signal ended.
func IsStopStatus(code int) bool { return code == 124 || code > 128 && code <= 128+31 }
