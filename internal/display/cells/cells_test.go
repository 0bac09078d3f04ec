package cells

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"taskd/internal/display"
	"taskd/internal/format"
)

var columns = []Column{{Title: "ID", Right: true}, {Title: "AGE", Spare: 1}, {Title: "NAME"}, {Title: "COMMAND", Least: 8}}

func TestATableCutsBeforeItLeavesOut(t *testing.T) {
	table := Table{columns, [][]Cell{{{Text: "7"}, {Text: "5s"}, {}, {Text: "echo 日本語です"}}}}
	for width, want := range map[int][]string{
		0:  {"ID  AGE  COMMAND", " 7  5s   echo 日本語です"},
		20: {"ID  AGE  COMMAND", " 7  5s   echo 日本…"},
		16: {"ID  COMMAND", " 7  echo 日本語…"},
		6:  {"ID  C…", " 7  e…"},
	} {
		if got := table.Lines(width, false); !slices.Equal(got, want) {
			t.Errorf("width %d: got %q, want %q", width, got, want)
		}
	}
}

func TestAnyTableFitsAndIsHarmless(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "word ", "語", "é", "e\u0301", "👍", "\x1b[2J", "\n", "\t", "\xff", "\u202e"}
	for range 500 {
		table := Table{Columns: columns}
		for range random.IntN(4) {
			row := make([]Cell, len(columns))
			for i := range row {
				for range random.IntN(12) {
					row[i] = Cell{row[i].Text + pieces[random.IntN(len(pieces))], display.Red}
				}
			}
			table.Rows = append(table.Rows, row)
		}
		width := 1 + random.IntN(150)
		plain := table.Lines(width, false)
		for _, line := range plain {
			if Width(line) > width || format.Printable(line) != line {
				t.Fatalf("width %d: %q", width, line)
			}
		}
		if styled := ansi.Strip(strings.Join(table.Lines(width, true), "\n")); styled != strings.Join(plain, "\n") {
			t.Fatalf("styles moved the text: %q, %q", styled, plain)
		}
	}
}
