package cause

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// keyShare of the best chance lets a line stand for the failure.
const keyShare = .25

// Key returns the line that best says why a run failed, without what differs
// between like failures: numbers, ids, paths and the given values.
func (l *Log) Key(m *Model, values []string) string {
	_, chances := l.chances(m)
	at := l.keyLine(chances)
	if at < 0 {
		return ""
	}
	e := &l.entries[at]
	key := Mask(string(e.message), values)
	// A bare "AssertionError" says nothing without its place.
	if report := l.reportOf(e); !strings.Contains(key, " ") && report != nil && report.nearest() >= 0 {
		key += fmt.Sprintf(" at %08x", l.entries[report.nearest()].place)
	}
	return key
}

// keyLine returns the exception that ended the program, or else the first
// likely message, the likeliest error or the last line. It is -1 if all are empty.
func (l *Log) keyLine(chances []float32) int {
	least := keyShare * best(chances)
	exception, message, likeliest, last := -1, -1, -1, -1
	for i := range l.entries {
		e := &l.entries[i]
		if e.role != roleBlank {
			last = i
		}
		if chances[i] < least || e.has(muted) {
			continue
		}
		switch report := l.reportOf(e); {
		case e.has(endsTraceback) && (report == nil || !report.test):
			exception = i
		case e.has(isMessage) && message < 0 && (e.grade >= gradeCrash || report.test):
			message = i
		case e.grade >= gradeMention && e.role <= roleCause && (likeliest < 0 || chances[i] > chances[likeliest]):
			likeliest = i
		}
	}
	for _, i := range [...]int{exception, message, likeliest} {
		if i >= 0 {
			return i
		}
	}
	return last
}

// Mask puts # for each word that has a digit or a slash, or is one of the values.
func Mask(message string, values []string) string {
	apart := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`‘’()[]{}<>,;:=", r) }
	for _, value := range values {
		if strings.ContainsFunc(value, apart) {
			message = strings.ReplaceAll(message, value, "0")
		}
	}
	words := strings.FieldsFunc(message, apart)
	for i, word := range words {
		named := func(part string) bool { return slices.Contains(values, part) }
		parts := strings.FieldsFunc(word, func(r rune) bool { return r == '.' || r == '_' || r == '-' })
		if strings.ContainsAny(word, `0123456789/\`) || isUnit(word) || named(strings.TrimRight(word, ".!?")) || slices.ContainsFunc(parts, named) {
			words[i] = "#"
		}
	}
	return strings.Join(slices.Compact(words), " ")
}

// isUnit recognises the unit of a size, which changes with the number before it.
func isUnit(word string) bool {
	return slices.Contains([]string{"bytes", "KiB", "MiB", "GiB", "TiB", "kB", "KB", "MB", "GB", "TB"}, strings.TrimSuffix(word, "."))
}
