package report

import (
	"slices"
	"strings"
)

// The words of gcc's catalogues for a warning and a note.
var (
	warningWords = []string{"warning", "advarsel", "Warnung", "προειδοποίηση", "aviso", "varoitus", "attention", "upozorenje", "peringatan", "警告", "let op",
		"предупреждение", "упозорење", "varning", "UYARI", "попередження", "cảnh báo", "information", "info", "style", "W", "C", "R"}
	noteWords = []string{"note", "bemærk", "Anmerkung", "σημείωση", "nota", "huom", "napomena", "catatan", "備考", "замечание", "напомена", "anm", "bilgi",
		"зауваження", "ghi chú", "附注", "附註"}
)

type severity uint8

const (
	noDiagnostic severity = iota
	isNote
	isWarning
	isError
)

// diagnostic opens the report of a diagnostic. One that the tool gives again, by its key, is a repeat.
func (s *stream) diagnostic(l *line, level severity, key, code, message, file string, row int) *Failure {
	s.recognise()
	if f := s.diagnostics[key]; f != nil {
		s.listing(l, f)
		s.reopen(s.draft(Diagnostic))
		s.open.cover(l.number, l.number)
		return s.open
	}
	if level == isError {
		s.begin(Diagnostic, code)
	} else {
		s.beginWarning(code)
	}
	if s.diagnostics == nil && key != "" {
		s.diagnostics = map[string]*Failure{}
	}
	if key != "" && len(key) <= longestText && s.keys < mostFailures {
		s.keys++
		s.diagnostics[kept(key)] = s.open
	}
	s.open.at(file, row)
	s.say(l, message)
	return s.open
}

// classify reads what follows the place.
func classify(file string, hasColumn bool, rest string) (level severity, code, message string) {
	label, message, labelled := strings.Cut(strings.Replace(rest, "：", ": ", 1), ": ")
	label = strings.TrimPrefix(trim(label), "fatal ")
	if word, number, _ := strings.Cut(label, " "); labelled && isCode(number) { // "error TS2322"
		label, code = word, number
	}
	first, others, _ := strings.Cut(rest, " ")
	switch {
	case labelled && (label == "error" || label == "runtime error" || label == "E" || label == "F"):
		level = isError
	case labelled && slices.Contains(warningWords, label):
		level = isWarning
	case labelled && slices.Contains(noteWords, label):
		level = isNote
	case !hasColumn && !ends(rest, " (dupl)", " (lll)", " (gofmt)", " (goimports)", " (gofumpt)", " (funlen)", " (godox)"):
		return noDiagnostic, "", ""
	case isCode(strings.TrimSuffix(first, ":")):
		return isError, strings.TrimSuffix(first, ":"), strings.TrimPrefix(others, "[*] ")
	case ends(file, ".go") && rest != "too many errors":
		level, message = isError, rest
	case labelled && len(label) < 40 && isC(file): // an error in another language
		level = isError
	default:
		return noDiagnostic, "", ""
	}
	message = trim(message)
	if code == "" {
		message, code = trailingCode(file, message)
	} else if before, project, found := cutLast(message, " ["); found && ends(project, "proj]") {
		message = before
	}
	return level, code, message
}

func isC(file string) bool { return ends(file, ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp") }

// isCode recognises "E501" and "TS2322".
func isCode(s string) bool {
	digits := strings.TrimLeft(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	return len(digits) < len(s) && len(digits) >= 2 && isNumber(digits)
}

// trailingCode splits off the "[-Wunused]" of gcc and mypy, or the "(errcheck)" of golangci-lint and pyright.
func trailingCode(file, message string) (rest, code string) {
	rest, last, _ := cutLast(message, " ")
	if code, found := between(last, "[", "]"); found && len(code) > 2 {
		return trim(rest), code
	}
	if code, found := between(last, "(", ")"); found && (starts(code, "report") || ends(file, ".go") && len(code) > 2 && only(code, "abcdefghijklmnopqrstuvwxyz013")) {
		return rest, code
	}
	return message, ""
}
