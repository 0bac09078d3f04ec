package format

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"taskd/internal/format/text"
)

func each(n int, format string) string {
	var out strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
}

func TestAutoChooses(t *testing.T) {
	diagnostics := each(20, "file.c:%d:3: error: expected a semicolon\n")
	for name, c := range map[string]struct {
		text   string
		argv   []string
		failed bool
		want   string
	}{
		"diagnostics are no matches":   {diagnostics, nil, false, "build"},
		"unless grep found them":       {diagnostics, []string{"/bin/sh", "-c", "cd src && /bin/grep -rn error ."}, false, "grep"},
		"nor is what go build says":    {recorded(t, "failures/go_build"), []string{"go", "build"}, true, "tail"},
		"times are no line numbers":    {each(20, "Jan 02 03:04:%02d started the worker\n"), nil, false, "tail"},
		"a build tool by its name":     {"cc -c main.c\n" + numbered(1, 100), []string{"make"}, false, "build"},
		"the same from another":        {"cc -c main.c\n" + numbered(1, 100), []string{"./run"}, false, "tail"},
		"a failure of unknown kind":    {"the disk cannot be opened\n" + numbered(1, 999), nil, true, "build"},
		"the same after a success":     {"the disk cannot be opened\n" + numbered(1, 999), nil, false, "tail"},
		"a failure without an error":   {numbered(1, 999), nil, true, "tail"},
		"a diff and then a failure":    {recorded(t, "outputs/diff") + "make: *** [lint] Error 1\n", nil, true, "build"},
		"a diff of words, of a log":    {"diff --git a/a b/a\n@@ -0,0 +1,20 @@\n" + each(20, "{+file.c:%d:3: error: no+}\n"), nil, false, "tail"},
		"under 200 characters":         {"\x1b[31ma.c:1:1: error: no\x1b[0m\n", nil, true, "tail"},
		"a type that is named Error":   {"function fail(\n): Error & {\n" + numbered(1, 100), nil, false, "tail"},
		"a script that quotes a build": {"#!/bin/sh\ncat <<E\n" + diagnostics + "E\n", nil, false, "tail"},
	} {
		t.Run(name, func(t *testing.T) {
			opt := options("auto", 2000)
			opt.Argv, opt.Failed = c.argv, c.failed
			equal(t, render(t, source(c.text), opt).Name, c.want)
		})
	}
}

func TestSourceThatTalksOfErrorsIsUnchanged(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	for _, file := range append(files, "testdata/record.sh") {
		text := readFile(t, file)
		for _, argv := range [][]string{nil, {"cat", file}} {
			opt := options("auto", 160000)
			opt.Argv = argv
			if view := render(t, source(text), opt); view.Content != text || view.Truncated {
				t.Errorf("%s was taken for %s", file, view.Name)
			}
		}
	}
}

func TestSwitches(t *testing.T) {
	for view, c := range map[string]struct {
		log string
		off func(*Condense)
	}{
		"build":    {"failures/go_test", func(c *Condense) { c.Build.Enabled = false }},
		"git-diff": {"outputs/diff", func(c *Condense) { c.GitDiff.Enabled = false }},
		"git-log":  {"outputs/log", func(c *Condense) { c.GitLog.Enabled = false }},
		"grep":     {"outputs/grep", func(c *Condense) { c.Grep.Enabled = false }},
		"ls":       {"outputs/ls", func(c *Condense) { c.Ls.Enabled = false }},
	} {
		text := recorded(t, c.log)
		for _, asked := range []string{view, "auto"} {
			on := options(asked, 32000)
			one, all := on, on
			c.off(&one.Condense)
			all.Condense.Enabled = false
			equal(t, render(t, source(text), on).Name, view)
			equal(t, render(t, source(text), one), View{Content: text, Truncated: false, Name: "tail", Cursor: int64(len(text))})
			equal(t, render(t, source(text), all), View{Content: text, Truncated: false, Name: "tail", Cursor: int64(len(text))})
		}
	}
}

func TestUnknownView(t *testing.T) {
	_, err := Render(source(""), options("diff", 99))
	equal(t, fmt.Sprint(err), `there is no view "diff"; use one of tail, head, auto, build, git-diff, git-log, grep, ls, brief`)
}

func TestNeedsIndex(t *testing.T) {
	equal(t, NeedsIndex(options("build", 99)), false)
	equal(t, NeedsIndex(Options{View: "tail", Cursor: 9}), false)
	equal(t, NeedsIndex(Options{View: "build", Cursor: 9, Condense: DefaultCondense()}), true)
	equal(t, NeedsIndex(Options{Lines: LineRange{First: 9}}), true)
}

func TestGitLogKeepsFiftyCommits(t *testing.T) {
	text := each(60, "commit %07[1]d000000000000000000000000000000000\nAuthor: dev\nDate:   today\n\n    Step %[1]d\n\n    commit 1234567\n\n")
	equal(t, render(t, source(text), options("auto", 9999)).Content, each(50, "%07[1]d | Step %[1]d\n")+"... [80 lines truncated by taskd: 401-480] ...\n")
}

func TestGrepKeepsFiftyMatches(t *testing.T) {
	text := each(7, "src/shop/a.go:%d:same\n") + "grep: src/locked: Permission denied\n" + each(60, "src/shop/%d.go:1:same\n")
	want := "[in src/shop/]\na.go:1:same [7 times: lines 1, 2, 3, 4, 5, …]\ngrep: src/locked: Permission denied\n" +
		each(49, "%d.go:1:same\n") + "... [11 lines truncated by taskd: 58-68] ...\n"
	equal(t, render(t, source(text), options("auto", 9999)).Content, want)
}

func TestLsKeepsAHundredEntries(t *testing.T) {
	text := "total 9\n" + each(120, "-rw-r--r--. 1 dev staff 20480 2026-01-02 03:04 file %d\n")
	equal(t, render(t, source(text), options("auto", 9999)).Content, each(100, "📄 20K file %d\n")+"... [20 lines truncated by taskd: 102-121] ...\n")
}

func TestLsReadsOtherLayouts(t *testing.T) {
	for line, want := range map[string]string{
		"drwxr-xr-x@ 12 dev  staff   384  2 Jan 03:04 src":                       "📁 384B src",
		"crw-rw-rw- 1 root root 1, 3 Jan  2 03:04 null":                          "🔌 1, 3 null",
		"-rwsr-xr-x 1 0 0 1.5M 2026-01-02 03:04:05.000000000 +0000 12 Jan  2024": "📄 1.5M 12 Jan  2024",
		" 131 8 -rw-r--r-- 1 dev dev 1048575 janv.  2  2020 é":                   "📄 1.0M é",
	} {
		equal(t, render(t, source(strings.Repeat(line+"\n", 9)), options("auto", 9999)).Content, strings.Repeat(want+"\n", 9))
	}
}

func TestDiffKeepsBothEnds(t *testing.T) {
	text := "diff --git a/a b/a\nindex 1..2 100644\n--- a/a\n+++ b/a\n@@ -0,0 +1,200 @@\n" + each(200, "+line %d\n")
	want := "=== a (+200 -0)\n@@ -0,0 +1,200 @@\n" + each(80, "+line %d\n") + "... [100 lines truncated by taskd: 86-185] ...\n" +
		text[strings.Index(text, "+line 181"):]
	equal(t, render(t, source(text), options("auto", 9999)).Content, want)
}

var fileCounts = regexp.MustCompile(`^=== (?:(\d+) more files|file\d+) \(\+(\d+) -(\d+)\)$`)

// The diffs are made here, so what each line is and what the counts are is known.
func TestDiffLosesNoFileAndNoChange(t *testing.T) {
	r := seeded()
	for range 300 {
		var lines []string
		var changes []int
		var want [3]int // files, additions, deletions
		for file := range 1 + r.IntN(30) {
			lines = append(lines, splitLines(fmt.Sprintf("diff --git a/file%[1]d b/file%[1]d\nindex 1..2\n--- a/file%[1]d\n+++ b/file%[1]d\n", file))...)
			header, signs := len(lines), map[string]int{}
			lines = append(lines, "")
			for range 1 + r.IntN(12) {
				sign := pick(r, " ", "+", "-")
				signs[sign]++
				if sign != " " {
					changes = append(changes, len(lines)+1)
				}
				lines = append(lines, fmt.Sprint(sign, pick(r, "text ", "-- a/", "++ b/", "@@ -", "diff --git "), len(lines)))
			}
			lines[header] = fmt.Sprintf("@@ -1,%d +1,%d @@", signs[" "]+signs["-"], signs[" "]+signs["+"])
			want = [3]int{want[0] + 1, want[1] + signs["+"], want[2] + signs["-"]}
		}
		view := render(t, source(strings.Join(lines, "\n")+"\n"), options("git-diff", 120+r.IntN(pick(r, 500, 5000))))
		if view.Name == "tail" {
			equal(t, view.Truncated && len(lines) > 20, false)
			continue
		}
		var got [3]int
		for _, row := range splitLines(view.Content) {
			_, from, to, _ := parseMarker(row)
			changes = slices.DeleteFunc(changes, func(n int) bool { return from <= n && n <= to || lines[n-1] == row })
			if fields := fileCounts.FindStringSubmatch(row); fields != nil {
				files, added, deleted := 1, 0, 0
				fmt.Sscan(fields[2]+" "+fields[3]+" "+fields[1], &added, &deleted, &files) //nolint:errcheck // a single file has no third number
				got = [3]int{got[0] + files, got[1] + added, got[2] + deleted}
			}
		}
		if got != want || len(changes) > 0 {
			t.Fatalf("counts %v, want %v; lines %v are lost from\n%s", got, want, changes, view.Content)
		}
	}
}

func TestAHugeLineStaysWithinTheLimit(t *testing.T) {
	huge := strings.Repeat("x", 50<<20)
	for _, name := range Names() {
		opt := options(name, 2000)
		opt.MaxLines, opt.Failed = 20, true
		view := render(t, source(huge), opt)
		equal(t, view.Truncated && text.Chars(view.Content) > 1900 && text.Chars(view.Content) <= 2000, true)
	}
}

func TestLongLinesAreClipped(t *testing.T) {
	long := strings.Repeat("é", 2*text.ReadSize)
	view := render(t, source("diff --git a/a b/a\n@@ -1 +1 @@\n-"+long+"\n+short\n"), options("auto", 9999))
	equal(t, view.Content, "=== a (+1 -1)\n@@ -1 +1 @@\n-"+long[:2*(text.LineWidth-1)]+"…\n+short\n")
}

// failing serves a number of reads, as a source does until its client leaves.
type failing struct {
	io.ReaderAt
	left *int
}

var errLeft = errors.New("the client left")

func (f failing) ReadAt(p []byte, offset int64) (int, error) {
	*f.left--
	if *f.left < 0 {
		return 0, errLeft
	}
	return f.ReaderAt.ReadAt(p, offset)
}

func TestAViewStopsAtTheFirstFailedRead(t *testing.T) {
	readers := map[string]func(Source) error{
		"search": func(src Source) error {
			_, err := Search(src, SearchOptions{Pattern: regexp.MustCompile("absent"), MaxChars: 99})
			return err
		},
		"match": func(src Source) error { _, _, err := Match(src, regexp.MustCompile("absent"), 1); return err },
		"lines": func(src Source) error {
			_, err := Render(src, Options{Lines: LineRange{First: 3, Last: 0}, MaxChars: 99})
			return err
		},
	}
	for _, name := range Names() {
		opt := options(name, 300)
		opt.Cursor = 1
		readers[name] = func(src Source) error { _, err := Render(src, opt); return err }
	}
	for name, read := range readers {
		for _, text := range []string{recorded(t, "failures/go_test"), recorded(t, "outputs/diff")} {
			for reads := 0; ; reads++ {
				src, left := source(text), reads
				src.Data, src.Growing = failing{src.Data, &left}, true
				err := read(src)
				if err == nil && left >= 0 {
					break
				}
				if !errors.Is(err, errLeft) || left != -1 {
					t.Fatalf("%s after %d reads: error %v, and %d more reads", name, reads, err, -1-left)
				}
			}
		}
	}
}

func TestAFileThatShrankIsAnError(t *testing.T) {
	src := source("short")
	src.Size = 99
	_, err := Render(src, options("tail", 99))
	equal(t, errors.Is(err, io.ErrUnexpectedEOF), true)
}
