package cause

import (
	"bytes"
	"slices"

	"taskd/internal/format/text"
)

// pointers are what an error says that has no more to say than that the cause stands above it.
var pointers = []string{
	"encountered an error", "one or more errors", "check the log", "see the log", "see log", "review the log", "see above", "error above", "errors above",
	"output above", "logs above", "log above", "messages above", "above error", "above output", "above for ", "previous errors for",
}

// What is taken of the lines above such an error.
const (
	pointerWithin = 12 // lines of the end of its step
	pointedErrors = 8  // of distinct shapes, each with the lines that go on with it
	pointedEnding = 16 // lines of rare shapes
	goesOnFor     = 3  // lines
	rareShape     = 3  // lines
)

// pointedAt returns what the last error of a step points at, if that is all it does: the nearest
// distinct errors above it, and the last lines that are not the step's usual chatter.
func (l *Log) pointedAt(steps []stepFacts) (found []int) {
	pointer := l.pointer(steps)
	seen, errors, ending := map[uint32]bool{}, 0, 0
	for i := pointer; i >= 0 && l.entries[i].step == l.entries[pointer].step && (errors < pointedErrors || ending < pointedEnding); i-- {
		e := &l.entries[i]
		switch {
		case !e.tells():
		case e.grade >= gradeValue && errors < pointedErrors && !seen[e.shape]:
			seen[e.shape], errors, found = true, errors+1, append(found, i)
			for j := i + 1; j < pointer && j-i <= goesOnFor && l.joined(j) && l.entries[j].tells(); j++ {
				found = append(found, j)
			}
		case ending < pointedEnding && l.shapes.count(e.shape) <= rareShape:
			ending, found = ending+1, append(found, i)
		}
	}
	return found
}

// pointer finds such an error at the end of the last step that failed, or returns -1.
func (l *Log) pointer(steps []stepFacts) int {
	left := pointerWithin
	for i := len(l.entries) - 1; i >= 0 && left > 0; i-- {
		e := &l.entries[i]
		if e.role == roleBlank || steps[e.step].state != stepFailed {
			continue
		}
		lower := bytes.ToLower(e.message)
		if e.grade >= gradeMention && slices.ContainsFunc(pointers, func(phrase string) bool { return bytes.Contains(lower, []byte(phrase)) }) {
			return i
		}
		if e.has(isMessage) && e.has(located) || e.has(countsTests) {
			break
		}
		left--
	}
	return -1
}

// tells reports whether a line says more than a frame, a ruler or a proxy's numbered request does.
func (e *entry) tells() bool {
	_, rest, _ := bytes.Cut(e.message, []byte("["))
	return e.role != roleBlank && e.role != roleRoutine && e.role != roleFrame && !e.has(muted|inLibrary|rule) &&
		!bytes.Contains(e.message, []byte(":in ")) && !bytes.Contains(e.message, []byte("+---")) && !text.StartsLike(rest, "000] ")
}
