package report

import (
	"strings"

	"taskd/internal/format/text"
)

// place reads "file:12" or "file:12:3", and nothing more.
func place(s string) (file string, line int, found bool) {
	file, last, _ := cutLast(s, ":")
	if !isNumber(last) {
		return "", 0, false
	}
	if shorter, row, _ := cutLast(file, ":"); isNumber(row) {
		file, last = shorter, row
	}
	line, _, _ = number(last)
	return file, line, file != ""
}

// leadingPlace reads the "file.ext:12:3: " or "file.ext(12,3): " that a diagnostic starts with.
func leadingPlace(s string) (file string, line int, rest string, found bool) {
	for i := 1; i < len(s) && s[i] > ' '; i++ {
		if s[i] > ':' || s[i] != ':' && s[i] != '(' {
			continue
		}
		if line, rest, found = number(s[i+1:]); !found {
			continue
		}
		for len(rest) > 1 && (rest[0] == ':' || rest[0] == ',' || rest[0] == '-') && text.IsDigit(rest[1]) {
			_, rest, _ = number(rest[1:])
		}
		if s[i] == '(' {
			rest, found = strings.CutPrefix(rest, ")")
		}
		if !found || !isFile(s[:i]) && !has(s[:i], "/include/c++/") || rest != "" && rest[0] != ':' && rest[0] != ' ' {
			break
		}
		return s[:i], line, trim(strings.TrimPrefix(rest, ":")), true
	}
	return "", 0, "", false
}

// isFile recognises a path by its extension.
func isFile(s string) bool {
	dot := strings.LastIndexByte(s, '.')
	if dot < 0 || dot == len(s)-1 || len(s)-dot > 8 || !text.IsLetter(s[dot+1]) {
		return false
	}
	for i := dot + 2; i < len(s); i++ {
		if !text.IsLetter(s[i]) && !text.IsDigit(s[i]) && s[i] != '+' {
			return false
		}
	}
	for i := range dot {
		if b := s[i]; b <= '=' && (b == '"' || b == '\'' || b == '=' || b == ':' && starts(s[i:], "://")) {
			return false
		}
	}
	return true
}
