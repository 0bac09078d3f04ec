package excerpt

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// pattern is equal for messages that differ only in the words that are values.
func (f *failure) pattern() string {
	if f.Message == "" {
		return ""
	}
	words := strings.Fields(f.Message)
	for i, word := range words {
		if isValue(word) || strings.Contains(strings.Trim(word, ".:"), ".") && i > 0 {
			words[i] = "#"
		}
	}
	return fmt.Sprint(f.Kind, f.code(), slices.Compact(words))
}

func isValue(word string) bool { return strings.ContainsFunc(word, isOfValue) }

func isOfValue(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune("'\"`‘’/<_", r) }

// differences returns, of each line of a failure's message, the words from the first to the last in which
// it differs from that of a like one. It leaves out a line whose values an earlier one has given.
// If the lines of the two do not pair up, it returns them whole.
func (f *failure) differences(first *failure) string {
	ours, theirs := wordsByLine(f), wordsByLine(first)
	if f.warning || f.asBefore {
		ours, theirs = ours[:1], theirs[:1]
	}
	paired := slices.EqualFunc(ours[1:], theirs[1:], opensAlike)
	out, separator, given := "", ": ", map[string]bool{"": true}
	for i, words := range ours {
		from, to := 0, len(words)
		if paired || i == 0 {
			from, to = differingWords(words, theirs[i])
		}
		news := !paired && i > 0 && len(words) > 0
		for _, word := range words[from:to] {
			value := strings.Trim(word, `+-?^~'",`)
			news, given[value] = news || !given[value], true
		}
		if news {
			out, separator = out+separator+labelled(words, from, to), " / "
		}
	}
	return out
}

func wordsByLine(f *failure) (lines [][]string) {
	for line := range strings.SplitSeq(f.Message+"\n"+f.Detail, "\n") {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func isSign(word string) bool { return word == "+" || word == "-" }

// opensAlike reports whether two lines have the same sign, and then the same label or a value.
func opensAlike(a, b []string) bool {
	switch {
	case len(a) == 0 || len(b) == 0:
		return len(a) == len(b)
	case isSign(a[0]) || isSign(b[0]):
		return a[0] == b[0] && opensAlike(a[1:], b[1:])
	}
	return a[0] == b[0] || isValue(a[0]) && isValue(b[0]) || len(a) == 1 && len(b) == 1
}

// differingWords leaves out the ends that two lines have in common; to is exclusive.
func differingWords(words, theirs []string) (from, to int) {
	for from < min(len(words), len(theirs)) && words[from] == theirs[from] {
		from++
	}
	for to = len(words); to > from && len(theirs) > from && words[to-1] == theirs[len(theirs)-1]; {
		to, theirs = to-1, theirs[:len(theirs)-1]
	}
	return from, to
}

// labelled gives some words of a line with its sign. If the line has other values, the word before them tells which they are.
func labelled(words []string, from, to int) string {
	if from > 0 && !isValue(words[from-1]) && (slices.ContainsFunc(words[:from], isValue) || slices.ContainsFunc(words[to:], isValue)) {
		from--
	}
	said := strings.Join(words[from:to], " ")
	if from > 0 && isSign(words[0]) {
		return words[0] + " " + said
	}
	return said
}
