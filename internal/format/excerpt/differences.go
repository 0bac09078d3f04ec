package excerpt

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"taskd/internal/format/text"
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
// If the lines of the two do not pair up, it returns them whole, and of a long message its own contrast.
func (f *failure) differences(first *failure) string {
	if own := f.contrast(); own != "" && own != first.contrast() {
		return ": " + own
	} else if own != "" && (f.Message == first.Message || strings.Contains(f.Message, "...")) { // shortened sides may look equal
		return ""
	}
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
			out, separator = out+separator+labelled(words, from, to), lineBreak
		}
	}
	return out
}

// lineBreak stands between the lines of a message in a list. A slash would read as a part of a value.
const lineBreak = " ⏎ "

// A detail of up to so many characters is listed as it is, and so is a side of up to so many.
const shortDetail, shortSide = 100, 60

// contrast returns what tells expected from got in a long message, or nothing.
func (f *failure) contrast() string {
	if f.warning || f.asBefore || f.Contrast == "" || len(f.Detail) <= shortDetail {
		return ""
	}
	return f.sides()
}

func (f *failure) sides() string {
	var lines [][]string
	for line := range strings.Lines(f.Contrast) {
		lines = append(lines, strings.Fields(line))
	}
	if len(lines) == 2 && len(f.Contrast) > 2*shortSide && lines[0][0] != lines[1][0] && !strings.HasPrefix(f.Contrast, "{") {
		lines[0], lines[1] = narrowed(lines[0], lines[1]), narrowed(lines[1], lines[0])
	}
	said := make([]string, len(lines))
	for i := range lines {
		said[i] = strings.Join(lines[i], " ")
	}
	return strings.Join(said, lineBreak)
}

// narrowed keeps a side's label, and of its value the words that the other's lacks, with one before them.
func narrowed(side, other []string) []string {
	label := func(words []string) int {
		if len(words) > 1 && strings.HasSuffix(words[1], ":") && !isSign(words[0]) && !strings.HasSuffix(words[0], ":") {
			return 2
		}
		return 1
	}
	value := side[label(side):]
	from, to := differingWords(value, other[label(other):])
	from = max(from-1, 0)
	kept := slices.Clone(side[:label(side)])
	if from > 0 {
		kept = append(kept, text.Ellipsis)
	}
	if kept = append(kept, value[from:to]...); to < len(value) {
		kept = append(kept, text.Ellipsis)
	}
	return kept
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

// shortRest is how much of a line's end is given though it does not differ, as the "* 11)" of a sum.
const shortRest = 6

// labelled gives some words of a line with its sign. If the line has other values, the word before them tells which they are.
func labelled(words []string, from, to int) string {
	if from > 0 && !isValue(words[from-1]) && (slices.ContainsFunc(words[:from], isValue) || slices.ContainsFunc(words[to:], isValue)) {
		from--
	}
	if len(strings.Join(words[to:], " ")) <= shortRest {
		to = len(words)
	}
	said := strings.Join(words[from:to], " ")
	if from > 0 && isSign(words[0]) {
		return words[0] + " " + said
	}
	return said
}
