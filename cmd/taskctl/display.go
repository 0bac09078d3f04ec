package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"taskd/internal/display"
	"taskd/internal/format"
)

// table lines its cells up, and makes each harmless for a terminal.
func table(rows [][]string) string {
	var text strings.Builder
	writer := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = format.Printable(row[i])
		}
		_, _ = fmt.Fprintln(writer, strings.Join(row, "\t"))
	}
	_ = writer.Flush() // a Builder does not fail
	return text.String()
}

// fields is a table of labels and values that leaves out what is empty.
type fields [][]string

func (f *fields) add(label, value string) { f.addIf(value != "", label, value) }

func (f *fields) addIf(shown bool, label string, value any) {
	if shown {
		*f = append(*f, []string{label, fmt.Sprint(value)})
	}
}

func (f fields) String() string { return table(f) }

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func count[N int | int64](n N, noun string) string { return display.Count(n, noun) }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// widthOf is the number of a terminal's columns, and 0 for anything else.
func widthOf(file *os.File) int {
	width, _, _ := term.GetSize(int(file.Fd()))
	return max(width, 0)
}

// takesEscapes reports whether file is a terminal that can redraw a line.
func takesEscapes(file *os.File) bool { return isTerminal(file) && os.Getenv("TERM") != "dumb" }

func takesColour(file *os.File) bool { return takesEscapes(file) && os.Getenv("NO_COLOR") == "" }

// endLineOnTerminal keeps a note on stderr from joining the last line of a view.
func endLineOnTerminal(content string) {
	if content != "" && !strings.HasSuffix(content, "\n") && isTerminal(os.Stdout) {
		fmt.Fprintln(os.Stderr)
	}
}
