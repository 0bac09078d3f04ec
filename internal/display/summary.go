package display

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"taskd/internal/format"
	"taskd/internal/format/text"
	"taskd/internal/task"
)

// The most items that a line of a summary lists.
const (
	mostIDs    = 40
	mostValues = 12
	mostPairs  = 4
)

// valueChars is the most that is shown of a parameter's value.
const valueChars = 80

// Summary words a summary in at most limit characters. The largest groups of failures
// come first, and a last line counts those that did not fit.
func Summary(s task.Summary, limit int) string {
	text := Counts(s.Total, s.Counts)
	if s.TimeLeft != nil {
		text += "; about " + Span(time.Duration(*s.TimeLeft)) + " left"
	}
	text += "\n" + otherCodeLines(s.OtherCode) + missingResultsLine(s.MissingResults)
	used := utf8.RuneCountInString(text)
	for i, group := range s.Failures {
		part, room := "\n"+failureGroup(group), limit-used
		if i < len(s.Failures)-1 {
			room -= utf8.RuneCountInString(moreCauses(len(s.Failures) - i - 1))
		}
		if i == 0 && room > 0 {
			part = cutChars(part, room)
		}
		size := utf8.RuneCountInString(part)
		if size > room {
			return cutChars(text+moreCauses(len(s.Failures)-i), limit)
		}
		text, used = text+part, used+size
	}
	return cutChars(text, limit)
}

// Counts gives the number of tasks, and that in each state.
func Counts(total int64, counts map[task.State]int64) string {
	var parts []string
	for _, state := range task.States {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", state))
		}
	}
	if total == 0 {
		return "no tasks"
	}
	return Count(total, "task") + ": " + strings.Join(parts, ", ")
}

// Count puts a number before a noun.
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func moreCauses(n int) string {
	return fmt.Sprintf("\n[… %s; raise the limit, or select fewer tasks]\n", Count(n, "more cause"))
}

func cutChars(text string, limit int) string {
	const mark = "[…]\n"
	if runes := []rune(text); len(runes) > limit {
		marked := []rune(string(runes[:max(limit-utf8.RuneCountInString(mark), 0)]) + mark)
		return string(marked[:min(len(marked), limit)])
	}
	return text
}

func failureGroup(group task.FailureGroup) string {
	ids := make([]string, len(group.IDs))
	for i, id := range group.IDs {
		ids[i] = strconv.FormatInt(id, 10)
	}
	lines := []string{fmt.Sprintf("%d %s: %s", len(ids), group.Outcome, shortList(ids, " ", "-", mostIDs))}
	if params := paramsOf(group.Params); params != "" {
		lines = append(lines, "  with "+params)
	}
	if group.Machine != "" {
		lines = append(lines, "  all on machine "+group.Machine)
	}
	for line := range strings.Lines(group.Content) {
		lines = append(lines, "  | "+strings.TrimSuffix(line, "\n"))
	}
	for i := range lines {
		lines[i] = format.Printable(strings.ReplaceAll(lines[i], "\t", "    "))
	}
	return strings.Join(lines, "\n") + "\n"
}

// paramsOf lists a few combinations one by one, unless they are all that their values make.
func paramsOf(list []task.Params) string {
	names, values := merged(list)
	var words []string
	combinations := 1
	for _, name := range names {
		words = append(words, name+"="+shortList(values[name], ",", "..", mostValues))
		combinations = min(combinations*len(values[name]), len(list)+1)
	}
	switch {
	case combinations <= len(list):
		return strings.Join(words, " ")
	case len(list) > mostPairs:
		return "some of " + strings.Join(words, " ")
	}
	words = nil
	for _, params := range list {
		words = append(words, params.String())
	}
	return strings.Join(words, "; ")
}

// shortList writes three or more integers in a row as a range, and counts what is past most.
func shortList(items []string, separator, to string, most int) string {
	var parts []string
	for len(items) > 0 && len(parts) < most {
		n := 1
		first, err := strconv.Atoi(items[0])
		for err == nil && n < len(items) && items[n] == strconv.Itoa(first+n) {
			n++
		}
		if n < 3 {
			parts, items = append(parts, shortValue(items[0])), items[1:]
		} else {
			parts, items = append(parts, items[0]+to+items[n-1]), items[n:]
		}
	}
	if len(items) > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, separator), len(items))
	}
	return strings.Join(parts, separator)
}

func shortValue(value string) string {
	if text.Chars(value) <= valueChars {
		return value
	}
	return text.FirstChars(value, valueChars-1) + text.Ellipsis
}

// LimitCauses cuts the quotes of the groups to at most limit characters together.
func LimitCauses(groups []task.FailureGroup, limit int) {
	for i := range groups {
		groups[i].Content = cutChars(groups[i].Content, limit)
		limit -= utf8.RuneCountInString(groups[i].Content)
	}
}
