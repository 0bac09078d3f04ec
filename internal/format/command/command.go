// Package command tells what a command line does: which of its steps test,
// build or print, where they run, and what filters their output. It expands and
// runs nothing, and imports no other package of taskd.
package command

import (
	"slices"
	"strings"
)

// A Kind is what a step is for.
type Kind uint8

// The kinds of steps.
const (
	Other Kind = iota // a script, a server, or any program that is not known
	Aside             // cd, echo, mkdir, sed -i: it prepares, and prints next to nothing
	Print             // cat, grep, git diff: its output is what was asked for
	Build             // it compiles, lints or installs
	Test              // it runs tests
)

// A Step is one simple command.
type Step struct {
	// Words start with the program's base name, past sudo, env, npx, python -m and their like.
	// Quotes are taken off, and what the shell would expand stands as it was written.
	Words []string
	Kind  Kind
	// Dir is where the cd commands before it lead: absolute, or relative to where the line starts.
	// It is "." without any, and empty if only the shell can tell, as after cd "$dir".
	Dir string
	// Piped says that it reads the output of the step before it.
	Piped bool
	// Filtered says that some of its output may be missing from the line's: it goes
	// into a file, or down a pipe to anything but tee or cat.
	Filtered bool
	// Variables are what the line sets for it, as NAME=value, and what it unsets, by name.
	Variables []string

	wrapped []string // the words before Words
	negated bool     // a ! turns its exit code round
	needed  bool     // the step after it runs only if it succeeds
}

// A Line is a command line. One that is not valid shell has no steps.
type Line struct {
	Steps []Step // in the order in which they are written
	plain bool
}

// Parse reads a program with its arguments, and the script of a shell's -c.
func Parse(argv []string) Line {
	var r reader
	r.call(argv, &place{dir: "."})
	return r.line
}

// ParseText reads what was typed at a shell.
func ParseText(script string) Line {
	var r reader
	r.script(script, &place{dir: "."})
	return r.line
}

// KnowsVariables is false if a value was taken out, or only the shell can tell it.
func (s Step) KnowsVariables() bool {
	return !slices.ContainsFunc(s.Variables, func(v string) bool { return strings.ContainsAny(v, "$`"+noValue) }) &&
		!slices.ContainsFunc(s.Words, func(word string) bool { return strings.Contains(word, noValue) })
}

// Runs returns the steps that test or build.
func (l Line) Runs() []Step {
	return slices.DeleteFunc(slices.Clone(l.Steps), func(s Step) bool { return !s.builds() })
}

func (s Step) builds() bool { return s.Kind == Build || s.Kind == Test }

// Builds reports whether a step tests or builds.
func (l Line) Builds() bool { return slices.ContainsFunc(l.Steps, Step.builds) }

// Ran reports whether a step is one of the programs.
func (l Line) Ran(programs ...string) bool {
	return slices.ContainsFunc(l.Steps, func(s Step) bool { return slices.Contains(programs, s.Words[0]) })
}

// OnlyPrints reports whether the line is there to show some text. One that goes on to wait,
// or to set its own exit code, stands in for the program that wrote the text.
func (l Line) OnlyPrints() bool {
	return l.Prints() && !l.Works() && !listed("sleep exit false", l.Steps[len(l.Steps)-1].Words[0])
}

// Works reports whether a step does more than prepare and print.
func (l Line) Works() bool {
	return slices.ContainsFunc(l.Steps, func(s Step) bool { return s.Kind != Print && s.Kind != Aside })
}

// Prints reports whether a step shows text of its own, as opposed to filtering that of another.
func (l Line) Prints() bool {
	return slices.ContainsFunc(l.Steps, func(s Step) bool { return s.Kind == Print && !s.Piped })
}

// A Side is what a line does before its first step that tests or builds, or after its last.
type Side struct {
	Script bool // it runs a program that is not known
	Prints bool // it shows text, and runs no such program
	// Direct says that the step beside it is itself a test runner, whose output goes straight out.
	Direct bool
}

// Sides are empty for a line that neither tests nor builds.
func (l Line) Sides() (before, after Side) {
	backward := slices.Clone(l.Steps)
	slices.Reverse(backward)
	return sideOf(l.Steps), sideOf(backward)
}

func sideOf(steps []Step) (side Side) {
	for _, s := range steps {
		if s.builds() {
			side.Prints, side.Direct = side.Prints && !side.Script, s.isRunner() && !s.Filtered
			return side
		}
		side.Script, side.Prints = side.Script || s.Kind == Other && !s.Piped, side.Prints || s.Kind == Print && !s.Piped
	}
	return Side{}
}

// Selects reports whether the line ends in grep, head, tail or the like, of a pipe or of what it has written to a file.
func (l Line) Selects() bool {
	for _, s := range slices.Backward(l.Steps) {
		if s.Kind != Aside && !s.passesAll() {
			return s.Kind == Print && (s.Piped || listed(selectors, s.Words[0]) && l.Works() && !slices.ContainsFunc(l.Steps, Step.worksOpenly))
		}
	}
	return false
}

func (s Step) worksOpenly() bool { return s.Kind != Print && s.Kind != Aside && !s.Filtered }

// passesAll reports whether the step hands on all that it is piped.
func (s Step) passesAll() bool { return s.Piped && (s.Words[0] == "tee" || s.Words[0] == "cat") }

// ExitOneIsAnswer reports whether exit code 1 can only be the "no" of grep, diff, test or
// their like. It is false for make && grep x log, where it may be the failure of make.
func (l Line) ExitOneIsAnswer() bool {
	for i, s := range slices.Backward(l.Steps) {
		last := i == len(l.Steps)-1
		switch {
		case !last && l.Steps[i+1].Piped:
		case !last && !s.needed:
			return true
		case s.negated, !s.answersByExitCode() && (last || s.Kind != Aside && s.Kind != Print):
			return false
		}
	}
	return len(l.Steps) > 0
}

// WantsPlain reports whether the output is not to be condensed: the line sets
// TASKD_PLAIN=1, or has taskctl show a task's output, which is a view already.
func (l Line) WantsPlain() bool {
	return l.plain || slices.ContainsFunc(l.Steps, func(s Step) bool {
		return s.Words[0] == "taskctl" && slices.Contains([]string{"output", "search", "run", "condense"}, s.verb())
	})
}
