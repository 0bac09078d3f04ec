package main

import (
	"strings"
	"unicode"
)

// splitLine reads the words of an unfinished command line. It removes quotes and
// expands nothing. The last word is the one being typed, and may be empty.
func splitLine(line string) (words []string, openQuote rune) {
	var word strings.Builder
	begun, escaped := false, false
	for _, r := range line {
		switch {
		case escaped:
			escaped = false
			if r == '\n' {
				continue
			}
			if openQuote == '"' && !strings.ContainsRune("$`\"\\", r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
		case r == '\\' && openQuote != '\'':
			escaped = true
			continue
		case r == openQuote:
			openQuote = 0
		case openQuote == 0 && (r == '\'' || r == '"'):
			openQuote = r
		case openQuote == 0 && strings.ContainsRune(" \t\n", r):
			if begun {
				words = append(words, word.String())
			}
			word.Reset()
			begun = false
			continue
		default:
			word.WriteRune(r)
		}
		begun = true
	}
	return append(words, word.String()), openQuote
}

// bashReplacement is what must follow kept for its last word to be word. Unlike zsh
// and fish, bash inserts a completion unquoted, and starts anew after = and :.
func bashReplacement(kept, word string) string {
	words, openQuote := splitLine(kept)
	rest := strings.TrimPrefix(word, words[len(words)-1])
	switch openQuote {
	case '\'':
		return closeQuote(strings.ReplaceAll(rest, `'`, `'\''`), "'")
	case '"':
		return closeQuote(strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`", "!", `"\!"`).Replace(rest), `"`)
	}
	var quoted strings.Builder
	for _, r := range rest {
		if r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("%+,-./:=@_", r) {
			quoted.WriteByte('\\')
		}
		quoted.WriteRune(r)
	}
	return quoted.String()
}

// closeQuote makes up for bash, which closes the quote itself unless the text ends in
// one, and which drops the opening quote if the text starts with one.
func closeQuote(text, quote string) string {
	if strings.HasSuffix(text, quote) {
		text += quote
	}
	if strings.HasPrefix(text, quote) {
		text = quote + text
	}
	return text
}
