package format

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

const testPath = "/out/1.output"

func source(text string) Source {
	return Source{Data: strings.NewReader(text), Size: int64(len(text)), Path: testPath}
}

func markIn(text string, offset int) Mark {
	return Mark{Offset: int64(offset), Newlines: int64(strings.Count(text[:offset], "\n"))}
}

// holed fails a read that touches a gap, as the real store would.
type holed struct {
	text string
	gaps []Gap
}

func (h holed) ReadAt(p []byte, offset int64) (int, error) {
	for _, gap := range h.gaps {
		if offset < gap.End.Offset && offset+int64(len(p)) > gap.Start.Offset {
			return 0, errors.New("read inside a gap")
		}
	}
	return strings.NewReader(h.text).ReadAt(p, offset)
}

// gapped drops the ranges that pairs of offsets name.
func gapped(text string, offsets ...int) Source {
	src := source(text)
	for i := 0; i+1 < len(offsets); i += 2 {
		src.Gaps = append(src.Gaps, Gap{Start: markIn(text, offsets[i]), End: markIn(text, offsets[i+1])})
	}
	src.Data = holed{text, src.Gaps}
	return src
}

func numbered(first, last int) string {
	var out strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&out, "line %d\n", n)
	}
	return out.String()
}

func options(view string, maxChars int) Options {
	return Options{View: view, MaxChars: maxChars, Condense: DefaultCondense()}
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func render(t failer, src Source, opt Options) View {
	t.Helper()
	view, err := Render(src, opt)
	if err != nil {
		t.Fatalf("Render: %v", err)
	}
	return view
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// recorded returns the output of a real tool, as testdata/record.sh wrote it.
func recorded(t testing.TB, name string) string {
	t.Helper()
	return readFile(t, "testdata/"+name+".log")
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
