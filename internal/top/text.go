package top

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"taskd/internal/display/cells"
	"taskd/internal/format"
	"taskd/internal/task"
)

const tabWidth = 8

// harmless leaves of a task's output only lines of text that take the cells they seem to.
func harmless(output string) string {
	lines := strings.Split(format.Plain(output), "\n")
	for i, line := range lines {
		if strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
			lines[i] = expandTabs(line)
		}
	}
	return strings.Join(lines, "\n")
}

func expandTabs(line string) string {
	parts := strings.Split(line, "\t")
	for i := range parts {
		parts[i] = format.Printable(parts[i])
		if i < len(parts)-1 {
			parts[i] += strings.Repeat(" ", tabWidth-cells.Width(parts[i])%tabWidth)
		}
	}
	return strings.Join(parts, "")
}

// span is a range of bytes in a text.
type span struct{ start, end int }

// wrap breaks harmless text into rows no wider than width.
func wrap(text string, width int) (rows []span) {
	start, used := 0, 0
	for i := 0; i < len(text); {
		if text[i] == '\n' {
			rows = append(rows, span{start, i})
			i++
			start, used = i, 0
			continue
		}
		size, cells := 1, 1
		if text[i] > unicode.MaxASCII || i+1 < len(text) && text[i+1] > unicode.MaxASCII {
			var cluster string
			cluster, cells = ansi.FirstGraphemeCluster(text[i:], ansi.GraphemeWidth)
			size = len(cluster)
		}
		if used > 0 && used+cells > width {
			rows = append(rows, span{start, i})
			start, used = i, 0
		}
		i, used = i+size, used+cells
	}
	if start < len(text) {
		rows = append(rows, span{start, len(text)})
	}
	return rows
}

// compileSearch ignores case unless the pattern has a capital. What is not a regular
// expression, such as "main(", is looked for as it stands.
func compileSearch(text string) (*regexp.Regexp, error) {
	ignoreCase := !strings.ContainsFunc(text, unicode.IsUpper)
	if pattern, err := task.ParsePattern(text, ignoreCase); err == nil {
		return pattern, nil
	}
	return task.ParsePattern(regexp.QuoteMeta(text), ignoreCase)
}

// findAll matches line by line, as the daemon's search does.
func findAll(text string, pattern *regexp.Regexp) (matches []span) {
	if pattern == nil {
		return nil
	}
	offset := 0
	for line := range strings.Lines(text) {
		for _, match := range pattern.FindAllStringIndex(strings.TrimSuffix(line, "\n"), -1) {
			if match[1] > match[0] {
				matches = append(matches, span{offset + match[0], offset + match[1]})
			}
		}
		offset += len(line)
	}
	return matches
}
