package report

import "strings"

// longestContrast is about two long lines, or a score of short ones.
const longestContrast = 900

// contrasts notes a line of the message if it is a change in a diff, or the expected or the actual value.
// A diff takes the place of the values, which it narrows down.
func (f *Failure) contrasts(line string) {
	changed := isChange(line)
	if changed && !isChange(f.Contrast) {
		f.Contrast = ""
	}
	if len(f.Contrast) < longestContrast && (changed || !isChange(f.Contrast) && isSide(line)) {
		f.Contrast += kept(line) + "\n"
	}
}

func isChange(line string) bool {
	if line == "" || line[0] != '-' && line[0] != '+' {
		return false
	}
	rest := trim(line[1:])
	return rest != "" && !starts(line, "---", "+++") &&
		!starts(rest, "Expected", "Received", "Snapshot ", "expected - actual", "actual - expected", "where ", "and ")
}

func isSide(line string) bool {
	label, value, _ := strings.Cut(line[:min(len(line), len("Received string: x"))], ":")
	switch trim(label) {
	case "left", "right", "expected", "actual", "got", "want", "have", "Expected", "Received", "Actual", "Expected string", "Received string":
		return value != ""
	}
	return starts(line, "{") && has(line, "} != {") // one of pytest's differing items
}
