package format

import (
	"path/filepath"
	"strings"
	"testing"
)

// endless repeats a text, so that a source of any size takes no memory.
type endless string

func (e endless) ReadAt(p []byte, offset int64) (int, error) {
	for n := copy(p, e[offset%int64(len(e)):]); n < len(p); {
		n += copy(p[n:], e)
	}
	return len(p), nil
}

// BenchmarkAuto reports the speed at two sizes, which is equal if time grows in
// proportion. bench/run measures memory, which takes a process of its own.
func BenchmarkAuto(b *testing.B) { benchmarkView(b, "auto") }

func BenchmarkBrief(b *testing.B) { benchmarkView(b, "brief") }

func benchmarkView(b *testing.B, view string) {
	var failures strings.Builder
	logs, _ := filepath.Glob("testdata/failures/*.log")
	for _, log := range logs {
		failures.WriteString(readFile(b, log))
	}
	for _, input := range []struct{ name, text string }{
		{"failures", failures.String()},
		{"stamped", prefixed(actionsStamp, failures.String())},
		{"errors", each(100000, "src/part%[1]d.c:%[1]d:3: error: there is no such thing\n")},
		{"numbers", each(1000000, "%d\n")},
		{"diff", recorded(b, "outputs/diff")},
	} {
		for _, size := range []struct {
			name  string
			bytes int64
		}{{"50MB", 50e6}, {"500MB", 500e6}} {
			b.Run(input.name+"/"+size.name, func(b *testing.B) {
				opt := options(view, 32000)
				opt.Failed = input.name != "diff"
				b.SetBytes(size.bytes)
				for b.Loop() {
					render(b, Source{Data: endless(input.text), Size: size.bytes}, opt)
				}
			})
		}
	}
}
