package format

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"taskd/internal/format/text"
)

var (
	briefHeaderPattern = regexp.MustCompile(`^\[Brief: (\d+) of (\d+) lines.*\]$`)
	briefMarkerPattern = regexp.MustCompile(`^\[… (\d+)-(\d+)( [a-z ]+(, \d+ (other )?lines?)?)?\]$`)
	listPattern        = regexp.MustCompile(`^\[(Also failed|As before):( \d+ more)?\]$`)
	alikePattern       = regexp.MustCompile(` \[and \d+ more like it(: .*)?\]$`)
	cutPattern         = regexp.MustCompile(`… \[(?:rest|part) of line \d+ truncated by taskd\](?: …)?`)
	stampPattern       = regexp.MustCompile(`^(.*\t.*\t)?[-\w:.,+/\[\] ]*\d\d:\d\d:\d\d[-\d:.,+Z\] ]*$`)
)

func FuzzBrief(f *testing.F) {
	fuzzView(f, checking("brief"), "runs/jest.two", "runs/go_test.hang", "runs/tsc_watch.two", "runs/rspec.pass", "outputs/diff", "outputs/clone")
}

// checkBrief holds a view that brief laid out to its promises: the header
// counts truly, and each line is either quoted or in one gap, in order.
func (c trial) checkBrief(view View, dropped bool) error {
	input := c.text[c.cursor:view.Cursor]
	if c.lines > 0 && len(splitLines(view.Content)) > c.lines {
		return fmt.Errorf("over the line limit")
	}
	if !view.Truncated {
		if shown := strings.ReplaceAll(view.Content, "\r\n", "\n"); strings.TrimRight(shown, "\r\n") != strings.TrimRight(strings.Join(shownLines(input), "\n"), "\n") {
			return fmt.Errorf("changed without notice")
		}
		return nil
	}
	rows := splitLines(view.Content)
	header := briefHeaderPattern.FindStringSubmatch(rows[0])
	switch {
	case header == nil:
		return fmt.Errorf("no header")
	case strings.ContainsAny(view.Content, "\x1b\r\x00"):
		return fmt.Errorf("holds a control character")
	case c.cursor > c.dropFrom && c.cursor < c.dropTo, strings.Contains(input, "[…"):
		return nil // the number of the first line is unknown, or a quoted marker cannot be told from a real one
	}
	if list := slices.IndexFunc(rows, listPattern.MatchString); list >= 0 {
		rows = rows[:list]
	}
	lines, first := shownLines(input), 1+strings.Count(c.text[:c.cursor], "\n")
	var next, quoted int
	var gaps []LineRange
	for _, row := range rows[1:] {
		if marker := briefMarkerPattern.FindStringSubmatch(row); marker != nil {
			from, _ := strconv.Atoi(marker[1])
			to, _ := strconv.Atoi(marker[2])
			if from != first+next || to < from || to-first >= len(lines) {
				return fmt.Errorf("false marker %q after line %d", row, first+next-1)
			}
			next, gaps = to-first+1, append(gaps, LineRange{First: int64(from), Last: int64(to)})
			continue
		}
		count := 1
		if next < len(lines) && row != lines[next] {
			row = alikePattern.ReplaceAllString(row, "")
			if repeat := repeatPattern.FindStringSubmatch(row); repeat != nil {
				row = repeat[1]
				count, _ = strconv.Atoi(repeat[2])
			}
		}
		if next+count > len(lines) || !quotesBriefly(row, lines[next]) && (!dropped || !cutPattern.MatchString(row)) {
			return fmt.Errorf("%q is not line %d", row, first+next)
		}
		next, quoted = next+count, quoted+1
	}
	if next != len(lines) || header[1] != strconv.Itoa(quoted) || header[2] != strconv.Itoa(len(lines)) || fmt.Sprint(gaps) != fmt.Sprint(view.Gaps) {
		return fmt.Errorf("%d of %d lines are quoted and %d accounted for, with the gaps %v", quoted, len(lines), next, view.Gaps)
	}
	return nil
}

func shownLines(input string) (lines []string) {
	for _, raw := range splitLines(input) {
		lines = append(lines, text.Valid(string(new(text.Cleaner).Shown([]byte(raw)))))
	}
	return lines
}

// quotesBriefly allows for a timestamp that is left out, and for a cut that says it is one.
func quotesBriefly(row, line string) bool {
	parts := cutPattern.Split(row, 2)
	for at := range min(len(line), 64) + 1 {
		if at > 0 && !stampPattern.MatchString(line[:at]) {
			continue
		}
		if row == line[at:] || len(parts) == 2 && strings.HasPrefix(line[at:], parts[0]) && strings.HasSuffix(line, parts[1]) {
			return true
		}
	}
	return false
}
