package format

import (
	"bytes"
	"slices"

	"taskd/internal/format/cause"
	"taskd/internal/format/command"
	"taskd/internal/format/text"
)

// sampleSize is how much auto reads of each end of the output to tell its kind.
const sampleSize = 32 << 10

// auto picks a view from the output itself. It is empty when unsure.
func auto(src Source, opt Options) (View, error) {
	s, err := takeSample(src, opt)
	if err != nil {
		return View{}, err
	}
	if k, known := kindOf(s); known {
		if !k.enabled(opt.Condense) {
			return View{}, nil
		}
		view, err := k.render(src, opt)
		view.Name = k.name
		return view, err
	}
	if !opt.Condense.Build.Enabled {
		return View{}, nil
	}
	length, err := lengthUpTo(src, opt.Cursor, opt.MaxChars)
	if err != nil {
		return View{}, err
	}
	log, err := readLog(src, opt)
	if err != nil || !isBuild(log, src.Size-opt.Cursor, s, opt.budget().holds(budget{length, int(log.Lines)})) {
		return View{}, err
	}
	return buildView(log, src, opt)
}

// isBuild tells a build from other text. What merely talks of errors, such as
// source code, is searched for a cause only if the command failed and the
// output has to be cut anyway.
func isBuild(log *cause.Log, size int64, s sample, fits bool) bool {
	switch {
	case s.failed && !fits && log.Errors > 0, log.Redrawn*2 > size:
		return true
	case s.command.Builds():
		return log.ToolLines > 0
	case !s.failed && (s.opensWith(40, opensSource) || s.opensWith(1, opensFile)):
		return false
	case fits:
		return log.ToolLines > 0 && (log.ToolLines*10 >= log.Lines || log.Diagnostics > 0 && !s.command.OnlyPrints())
	}
	return log.Diagnostics > 0 || log.ToolLines >= 3
}

// opensSource recognises a line near the top of a source file, which may hold a tool's output as a test's data.
func opensSource(line []byte) bool {
	return text.StartsAny(line, "#!/", "#include ", "import ", "use std::") || text.Starts(line, "package ") && bytes.Count(line, []byte(" ")) == 1
}

// A sample is the start and the end of the output, with the hints.
type sample struct {
	lines   [][]byte // without empty ones
	command command.Line
	failed  bool
}

func takeSample(src Source, opt Options) (sample, error) {
	s := sample{command: command.Parse(opt.Argv), failed: opt.Failed}
	start, err := readPage(src, Mark{Offset: opt.Cursor}, pageBounds{chars: sampleSize, lastLine: sampleSize})
	if err != nil {
		return s, err
	}
	end, err := lastText(src, start.end.Offset, sampleSize)
	if err != nil {
		return s, err
	}
	for line := range bytes.Lines([]byte(Plain(string(start.text) + end))) {
		line = bytes.TrimRight(line, " \t\n")
		if len(line) > 0 {
			s.lines = append(s.lines, line)
		}
	}
	return s, nil
}

// opensWith reports whether one of the first n lines passes the test.
func (s sample) opensWith(n int, test func([]byte) bool) bool {
	return slices.ContainsFunc(s.lines[:min(n, len(s.lines))], test)
}

// mostly reports whether nine lines in ten pass the test. After a failure the
// last must too, or the view might cut what another command said there.
func (s sample) mostly(test func([]byte) bool) bool {
	if len(s.lines) == 0 || s.failed && !test(s.lines[len(s.lines)-1]) {
		return false
	}
	spare := len(s.lines) / 10
	for _, line := range s.lines {
		if !test(line) {
			spare--
			if spare < 0 {
				return false
			}
		}
	}
	return true
}
