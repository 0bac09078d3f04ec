package text

// IsDigit reports whether b is an ASCII digit.
func IsDigit(b byte) bool { return b-'0' < 10 }

// IsLetter reports whether b is an ASCII letter.
func IsLetter(b byte) bool { return (b|0x20)-'a' < 26 }

// Digits counts the digits that text starts with.
func Digits(text []byte) int {
	n := 0
	for n < len(text) && IsDigit(text[n]) {
		n++
	}
	return n
}

// Indentation counts the spaces and tabs that text starts with.
func Indentation(text []byte) int {
	n := 0
	for n < len(text) && (text[n] == ' ' || text[n] == '\t') {
		n++
	}
	return n
}

// Starts reports whether text starts with prefix.
func Starts(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// StartsAny reports whether text starts with one of the prefixes.
func StartsAny(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if Starts(text, prefix) {
			return true
		}
	}
	return false
}

// StartsLike is Starts for a layout in which 0 stands for any digit.
func StartsLike(text []byte, layout string) bool {
	if len(text) < len(layout) {
		return false
	}
	for i := range len(layout) {
		if text[i] != layout[i] && (layout[i] != '0' || !IsDigit(text[i])) {
			return false
		}
	}
	return true
}
