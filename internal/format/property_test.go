package format

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"taskd/internal/format/excerpt"
	"taskd/internal/format/text"
)

// A trial is one output, with the limits to read it under.
type trial struct {
	text             string
	chars, lines     int
	cursor           int
	dropFrom, dropTo int
	failed, growing  bool
}

func (c trial) source() Source {
	src := source(c.text)
	if c.dropFrom < c.dropTo {
		src = gapped(c.text, c.dropFrom, c.dropTo)
	}
	src.Growing = c.growing
	return src
}

func (c trial) options(view string) Options {
	opt := options(view, c.chars)
	opt.MaxLines, opt.Cursor, opt.Failed = c.lines, int64(c.cursor), c.failed
	return opt
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func recordings(t testing.TB) (texts []string) {
	files, _ := filepath.Glob("testdata/*/*.log")
	for _, file := range files {
		texts = append(texts, readFile(t, file))
	}
	return texts
}

// newTrial splices awkward bytes into a part of a tool's output.
func newTrial(r *rand.Rand, texts []string) trial {
	text := pick(r, texts...)
	text = text[:min(len(text), 200+r.IntN(3000))]
	for range r.IntN(6) {
		at := r.IntN(len(text) + 1)
		piece := pick(r, "\n", "\r", "\r\n", "\x00", "\xe9", "\xf0\x9f", "😀", "é", "\ufeff", "\x1b[31m", "\x1b[", "\x1b]0;", "\u009b", "\t",
			"again\n", "50%\r", "12:00:01 ", "##[error]", "##[group]Run x\n", "@@ -1 +1 @@\n", "a/b.go:1:", pick(r, texts...)[:100])
		text = text[:at] + strings.Repeat(piece, pick(r, 1, 1, 5, 150)) + text[at:]
	}
	c := trial{text: text, chars: 1 + r.IntN(pick(r, 60, 600, 6000)), lines: pick(r, 0, 0, 1+r.IntN(40)), failed: r.IntN(2) == 0, growing: r.IntN(4) == 0}
	if r.IntN(4) == 0 {
		c.cursor = r.IntN(len(text) + 1)
	}
	if r.IntN(4) == 0 {
		c.dropFrom = r.IntN(len(text))
		c.dropTo = c.dropFrom + 1 + r.IntN(len(text)-c.dropFrom)
	}
	return c
}

func TestEveryViewKeepsItsPromises(t *testing.T) {
	r, texts := seeded(), recordings(t)
	var outputs []string // fewer than the builds, and read by more views
	for _, name := range []string{"diff", "conflict", "log", "graph.colour", "show", "grep", "rg.colour", "ls"} {
		outputs = append(outputs, strings.Repeat(recorded(t, "outputs/"+name), 3))
	}
	for range 1200 {
		c := newTrial(r, pick(r, texts, outputs))
		for _, view := range Names() {
			c.check(t, view)
		}
		c.checkPaging(t)
		c.checkSearch(t)
	}
}

func fuzzView(f *testing.F, check func(trial, *testing.T), seeds ...string) {
	for _, seed := range seeds {
		f.Add(recorded(f, seed), uint16(400), uint8(0), uint16(0), uint16(0), uint16(0), uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, chars uint16, lines uint8, cursor, from, to uint16, flags uint8) {
		n := len(text) + 1
		check(trial{text, 1 + int(chars), int(lines), int(cursor) % n, int(from) % n, int(to) % n, flags&1 != 0, flags&2 != 0}, t)
	})
}

func checking(view string) func(trial, *testing.T) {
	return func(c trial, t *testing.T) { c.check(t, view) }
}

func FuzzTail(f *testing.F)   { fuzzView(f, checking("tail"), "outputs/ls.colour", "outputs/diff") }
func FuzzHead(f *testing.F)   { fuzzView(f, trial.checkPaging, "outputs/ls.colour") }
func FuzzSearch(f *testing.F) { fuzzView(f, trial.checkSearch, "outputs/grep.colour") }
func FuzzGrep(f *testing.F)   { fuzzView(f, checking("grep"), "outputs/grep", "outputs/rg.colour") }
func FuzzLs(f *testing.F)     { fuzzView(f, checking("ls"), "outputs/ls", "outputs/ls.colour") }
func FuzzGitLog(f *testing.F) { fuzzView(f, checking("git-log"), "outputs/log", "outputs/graph") }
func FuzzGitDiff(f *testing.F) {
	fuzzView(f, checking("git-diff"), "outputs/diff", "outputs/conflict.colour", "outputs/show")
}
func FuzzBuild(f *testing.F) {
	fuzzView(f, checking("build"), "failures/mypy_check.colour", "failures/npm_install", "failures/ruff_check", "outputs/clone")
}
func FuzzAuto(f *testing.F) {
	fuzzView(f, checking("auto"), "failures/go_build", "outputs/diff", "outputs/log", "outputs/grep", "outputs/ls")
}

// check holds a view to the promises that need no knowledge of its input.
func (c trial) check(t *testing.T, name string) {
	t.Helper()
	view := render(t, c.source(), c.options(name))
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("%s as %s: %s\n%#v\n%q", name, view.Name, fmt.Sprintf(format, args...), c, view.Content)
	}
	if !utf8.ValidString(view.Content) || utf8.RuneCountInString(view.Content) > c.chars {
		fail("not valid UTF-8 within the limit")
	}
	if view.Cursor < int64(c.cursor) || view.Cursor > int64(len(c.text)) {
		fail("cursor %d", view.Cursor)
	}
	covered := string([]rune(c.text[c.cursor:view.Cursor]))
	dropped := c.dropFrom < c.dropTo && c.cursor < c.dropTo && int64(c.dropFrom) < view.Cursor
	if dropped && !view.Truncated {
		fail("the loss is not reported")
	}
	body := view.Content
	switch {
	case view.Name == "brief":
		if err := c.checkBrief(view, dropped); err != nil {
			fail("%v", err)
		}
		return
	case name == "brief" && view.Name != "tail": // the view of its kind, under the header of brief
		if !strings.HasPrefix(body, "[Brief: the "+view.Name+" view") {
			fail("no header")
		}
		body = body[strings.IndexByte(body, '\n')+1:]
	}
	if view.Name == "tail" && view.Truncated || name != "head" && name != "brief" && dropped {
		if !strings.HasPrefix(body+"[Truncated"[min(len(body), 10):], "[Truncated") {
			fail("no header")
		}
		_, body, _ = strings.Cut(body, "\n\n")
	}
	switch {
	case view.Name == "head":
		return
	case c.lines > 0 && strings.Count(strings.TrimSuffix(body, "\n"), "\n") >= c.lines:
		fail("over the line limit")
	case view.Name == "tail" && !view.Truncated && body != covered:
		fail("changed without notice")
	case view.Name == "tail" && !dropped && !strings.HasSuffix(covered, body):
		fail("not the end of the output")
	case view.Name == "tail":
	case !dropped && text.Chars(body) > text.Chars(covered):
		fail("longer than its input")
	case strings.ContainsAny(body, "\x1b\r\x00"):
		fail("holds a control character")
	case c.cursor <= c.dropFrom || c.cursor >= c.dropTo: // inside a gap, the number of the first line is unknown
		first := 1 + strings.Count(c.text[:c.cursor], "\n")
		if err := accountFor(view.Name, body, c.text[c.cursor:view.Cursor], first, dropped); err != nil {
			fail("%v", err)
		}
	}
}

var (
	markerPattern = regexp.MustCompile(`^\.\.\. \[(\d+) lines truncated by taskd: (\d+)-(\d+)\] \.\.\.$`)
	repeatPattern = regexp.MustCompile(`^(.*) \[repeated (\d+) times\]$`)
	reshaped      = map[string]*regexp.Regexp{
		"git-diff": regexp.MustCompile(`^=== .*\)$|\^[@-_?]|<U\+00..>|\[-.*(-\]|…)|\{\+.*(\+\}|…)|^[-+ ]*…`), // or a change made visible
		"git-log":  regexp.MustCompile(`^[0-9a-f]{7} \|`),
		"grep":     regexp.MustCompile(`^\[in .*/\]$|:\d+:`),
		"ls":       regexp.MustCompile(`^[📄📁🔗🔌] \d`),
	}
)

func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func parseMarker(row string) (count, from, to int, ok bool) {
	fields := markerPattern.FindStringSubmatch(row)
	if fields == nil {
		return 0, 0, 0, false
	}
	count, _ = strconv.Atoi(fields[1])
	from, _ = strconv.Atoi(fields[2])
	to, _ = strconv.Atoi(fields[3])
	return count, from, to, true
}

// accountFor checks that each row is a true marker, has the view's own shape, or
// quotes a later line than the row before. A build must skip no line at all.
func accountFor(view, body, input string, first int, dropped bool) error {
	var lines []string
	for _, raw := range splitLines(input) {
		lines = append(lines, string([]rune(string(new(text.Cleaner).Shown([]byte(raw))))))
	}
	if strings.Contains(Plain(input), "truncated by taskd") {
		return nil // a quoted marker cannot be told from a real one
	}
	next := 0
	for _, row := range splitLines(body) {
		if count, from, to, ok := parseMarker(row); ok {
			if count != to-from+1 || count < 1 || from-first < next || to-first >= len(lines) || view == "build" && from-first != next {
				return fmt.Errorf("false marker %q after line %d", row, first+next-1)
			}
			next = to - first + 1
			continue
		}
		if view != "build" {
			at := next
			for at < len(lines) && !quotes(row, lines[at]) {
				at++
			}
			switch {
			case reshaped[view].MatchString(row), dropped, view == "git-diff" && strings.Contains(input, "\r"):
			case at == len(lines):
				return fmt.Errorf("%q quotes no line after %d", row, first+next-1)
			default:
				next = at + 1
			}
			continue
		}
		count := 1
		if fields := repeatPattern.FindStringSubmatch(row); fields != nil && next < len(lines) && row != lines[next] {
			row = fields[1]
			count, _ = strconv.Atoi(fields[2])
		}
		if start, cut := strings.CutSuffix(row, excerpt.CutNote(int64(first+next))); cut && next < len(lines) && strings.HasPrefix(lines[next], start) {
			row = lines[next]
		}
		if next+count > len(lines) || row != lines[next] {
			return fmt.Errorf("%q is not line %d", row, first+next)
		}
		for _, repeat := range lines[next : next+count] {
			if repeat != row && !strings.ContainsAny(row, "0123456789") { // timestamps may differ
				return fmt.Errorf("%q is counted as a repeat of %q", repeat, row)
			}
		}
		next += count
	}
	if view == "build" && next != len(lines) {
		return fmt.Errorf("lines from %d on are neither quoted nor counted", first+next)
	}
	return nil
}

func quotes(row, line string) bool {
	start, clipped := strings.CutSuffix(row, text.Ellipsis)
	return row == line || clipped && strings.HasPrefix(line, start)
}

// checkPaging follows the cursor of head to the end, and joins the pages.
func (c trial) checkPaging(t *testing.T) {
	t.Helper()
	c.check(t, "head")
	c.cursor, c.growing, c.chars = 0, false, max(c.chars, len(c.text)/50)
	want := string([]rune(c.text))
	if c.dropFrom < c.dropTo {
		c.chars = max(c.chars, 100) // room for the marker
		want = string([]rune(c.text[:c.dropFrom]))
		want = strings.TrimSuffix(want, "\n") + fmt.Sprintf("... [%d bytes dropped by taskd] ...\n", c.dropTo-c.dropFrom) + string([]rune(c.text[c.dropTo:]))
	}
	var joined strings.Builder
	for c.cursor < len(c.text) {
		page := render(t, c.source(), c.options("head"))
		if page.Cursor <= int64(c.cursor) || text.Chars(page.Content) > c.chars || page.Cursor < int64(len(c.text)) && !page.Truncated {
			t.Fatalf("bad page %#v of %#v", page, c)
		}
		c.cursor = int(page.Cursor)
		joined.WriteString(strings.TrimSuffix(page.Content, fmt.Sprintf("\n[Truncated. Continue with --cursor %d]", c.cursor)))
	}
	got := joined.String()
	if c.dropFrom < c.dropTo {
		marker := fmt.Sprintf("... [%d bytes dropped by taskd] ...", c.dropTo-c.dropFrom)
		got = strings.Replace(got, "\n"+marker, marker, 1)
	}
	if got != want {
		t.Fatalf("pages of %#v join up to\n%q", c, got)
	}
}

func (c trial) checkSearch(t *testing.T) {
	t.Helper()
	result := search(t, c.source(), "r", SearchOptions{MaxChars: c.chars, MaxLines: c.lines, Context: c.cursor % 3})
	var want int64
	for _, line := range splitLines(c.text) {
		if strings.Contains(string(new(text.Cleaner).Strip([]byte(line))), "r") {
			want++
		}
	}
	shown := int64(len(matchRow.FindAllString(result.Content, -1)))
	if !utf8.ValidString(result.Content) || text.Chars(result.Content) > c.chars || shown+result.Omitted != result.Matches ||
		c.dropFrom >= c.dropTo && result.Matches != want || result.Omitted > 0 && !result.Truncated {
		t.Fatalf("search in %#v gives %#v, and %d lines match", c, result, want)
	}
}

var matchRow = regexp.MustCompile(`(?m)^\d+:`)
