package cause

import "taskd/internal/format/text"

// longestScript is how many lines of script may stand between the title of a step and its settings.
const longestScript = 500

// placeInStep numbers the steps of a CI job. GitHub Actions opens each with a
// group that quotes its script and settings, which are no output of the step.
// A script can open a group with the same title, and that one is output.
func (l *Log) placeInStep(e *entry, message []byte) {
	switch {
	case e.has(namesStep) && text.Starts(message, "##[group]"):
		l.title, l.inHeader = e.number, false
		if l.headers {
			e.role, e.traits = roleRoutine, e.traits&^namesStep // until it proves to be one
		} else {
			l.step++
		}
	case e.role == roleStep:
		l.step++
		l.title, l.inHeader = 0, false
	case l.title == 0:
	case e.role == roleExit || text.Starts(message, "##[endgroup]"):
		l.title, l.inHeader = 0, false
	case l.inHeader:
		e.role, e.grade = roleRoutine, 0
	case e.number-l.title > longestScript:
		l.title = 0
	case text.Starts(message, "shell: ") || string(message) == "with:" || string(message) == "env:":
		l.openHeader()
	}
	e.step = l.step
}

// openHeader makes the lines from the latest title on the header of a step.
func (l *Log) openHeader() {
	if l.headers {
		l.step++
	}
	l.headers, l.inHeader = true, true
	for i := len(l.entries) - 1; i >= 0 && l.entries[i].number >= l.title; i-- {
		e := &l.entries[i]
		e.step, e.role, e.grade = l.step, roleRoutine, 0
		if e.number == l.title {
			e.role, e.traits = roleStep, e.traits|namesStep
		}
	}
}

// failedSteps returns the steps that the CI service says have failed, and the last of them.
func (l *Log) failedSteps() (failed map[int32]bool, last int32) {
	failed = map[int32]bool{}
	for i := range l.entries {
		if e := &l.entries[i]; e.role == roleExit || e.has(annotated) {
			failed[e.step], last = true, e.step
		}
	}
	return failed, last
}

// failedStep returns the last step in which a command failed, or else the last with an error of the service's.
func (l *Log) failedStep() (step int32, found bool) {
	for i := len(l.entries) - 1; i >= 0; i-- {
		if l.entries[i].role == roleExit {
			return l.entries[i].step, true
		}
	}
	failed, last := l.failedSteps()
	return last, len(failed) > 0
}
