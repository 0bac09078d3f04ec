package format

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"taskd/internal/format/text"
)

// SearchOptions say what to look for and how much to show.
type SearchOptions struct {
	Pattern  *regexp.Regexp
	Context  int // lines before and after each match
	MaxChars int
	MaxLines int       // 0 for no line limit
	Lines    LineRange // when set, only these lines are searched
	Encoding string    // of the output; empty for UTF-8
}

// SearchResult holds the first matching lines, in the style of grep -n.
type SearchResult struct {
	Content   string `json:"content"`
	Truncated bool   `json:"was_truncated"`
	Matches   int64  `json:"matches"`             // lines that match
	Omitted   int64  `json:"omitted"`             // those of them that Content leaves out
	NextLine  int64  `json:"next_line,omitempty"` // if there are such, the line after the last match that is shown
	// Unsearched counts the bytes that the source lacks, in which there may have been more matches.
	Unsearched int64 `json:"unsearched_bytes,omitempty"`
}

// Search finds the lines that match. It reads the whole source to count them,
// in small steps, so a source that fails once its context has ended stops it at once.
func Search(src Source, opt SearchOptions) (SearchResult, error) {
	opt.MaxChars = max(opt.MaxChars, 1)
	if src.Removed {
		view := removed(src, Options{MaxChars: opt.MaxChars}, kind{})
		return SearchResult{Content: view.Content, Truncated: view.Truncated, Unsearched: src.Size}, nil
	}
	enc, _, err := findEncoding(opt.Encoding)
	if err == nil {
		src, err = decodeLines(src, enc, max(opt.Lines.First, 1), math.MaxInt64)
	}
	if err == nil {
		src, err = src.WholeCharacters(0)
	}
	if err != nil {
		return SearchResult{}, err
	}
	// Each row takes at least three characters, so no more context could show.
	opt.Context = min(max(opt.Context, 0), opt.MaxChars/3)
	found := findings{opt: opt, width: min(text.LineWidth, max(opt.MaxChars/3, 1))}
	from, err := src.LineStart(max(opt.Lines.First, 1))
	if err != nil {
		return SearchResult{}, err
	}
	lines := text.NewScanner(src, from)
	finder := newFinder(lines, opt.Pattern)
	var lastMatch int64
	for lines.Next() && (opt.Lines.Last == 0 || lines.Number <= opt.Lines.Last) {
		if lines.Number == lastMatch {
			continue
		}
		content, span := finder.find()
		if span != nil {
			lastMatch = lines.Number
			found.addMatch(lines, content, span)
		} else if lines.Opens {
			found.addContext(lines, content)
		}
		if opt.Context == 0 || found.full() {
			finder.skip()
		}
	}
	if lines.Err != nil {
		return SearchResult{}, lines.Err
	}
	return found.result(src.Dropped()), nil
}

// A searchRow is one line of a result.
type searchRow struct {
	number  int64
	text    string
	matches bool
	clipped bool
}

func (r searchRow) String() string {
	separator := "-"
	if r.matches {
		separator = ":"
	}
	return strconv.FormatInt(r.number, 10) + separator + r.text + "\n"
}

// findings gathers rows until they are more than the budget holds.
type findings struct {
	opt     SearchOptions
	width   int
	rows    []searchRow
	size    int
	before  []searchRow // context for a match that may come
	until   int64       // the last line of context after the latest match
	matches int64
}

func (f *findings) full() bool { return f.size > f.opt.MaxChars }

func (f *findings) keep(row searchRow) {
	f.rows = append(f.rows, row)
	f.size += text.Chars(row.String())
}

func (f *findings) addMatch(line *text.Scanner, content []byte, span []int) {
	f.matches++
	if f.full() {
		return
	}
	if n := len(f.rows); n > 0 && f.rows[n-1].number == line.Number { // an earlier piece of it
		f.size -= text.Chars(f.rows[n-1].String())
		f.rows = f.rows[:n-1]
	}
	for _, row := range f.before {
		if row.number < line.Number && row.number >= line.Number-int64(f.opt.Context) {
			f.keep(row)
		}
	}
	row := f.excerpt(line, content, span[0])
	row.matches = true
	f.keep(row)
	f.before, f.until = f.before[:0], line.Number+int64(f.opt.Context)
}

func (f *findings) addContext(line *text.Scanner, content []byte) {
	switch {
	case f.opt.Context == 0 || f.full():
	case line.Number <= f.until:
		f.keep(f.excerpt(line, content, 0))
	default:
		f.before = append(f.before[max(0, len(f.before)-f.opt.Context):], f.excerpt(line, content, 0))
	}
}

// excerpt returns a line, or the part of a long one around the byte at focus.
func (f *findings) excerpt(line *text.Scanner, content []byte, focus int) searchRow {
	if line.Opens && line.Closes && (len(content) <= f.width || len(content) <= f.width*utf8.UTFMax && utf8.RuneCount(content) <= f.width) {
		return searchRow{number: line.Number, text: text.Valid(string(content))}
	}
	reach := f.width * utf8.UTFMax
	before := text.LastChars(string(content[max(0, focus-reach):focus]), f.width/4)
	after := text.FirstChars(string(content[focus:min(len(content), focus+reach)]), f.width-text.Chars(before))
	shown := text.Valid(before + after)
	if !line.Opens || len(before) < focus {
		shown = text.Ellipsis + shown
	}
	if !line.Closes || focus+len(after) < len(content) {
		shown += text.Ellipsis
	}
	return searchRow{number: line.Number, text: shown, clipped: true}
}

// result lays the rows out, and says what it leaves out.
func (f *findings) result(dropped int64) SearchResult {
	var note string
	if dropped > 0 {
		note = fmt.Sprintf("[Truncated. Partial output: %d dropped bytes were not searched]\n", dropped)
	}
	result, whole := f.layOut(f.rows, f.opt.MaxChars-len(note))
	if !whole || result.Omitted > 0 {
		const omitted = "[Truncated. %d of %d matches left out]\n"
		room := f.opt.MaxChars - len(note) - len(fmt.Sprintf(omitted, f.matches, f.matches))
		result, _ = f.layOut(f.rows, room)
		// Context must not crowd out the very first match.
		for skip := 1; result.Omitted == f.matches && skip < len(f.rows) && !f.rows[skip-1].matches; skip++ {
			result, _ = f.layOut(f.rows[skip:], room)
		}
		note += fmt.Sprintf(omitted, result.Omitted, f.matches)
	}
	result.Content = text.FirstChars(result.Content+note, f.opt.MaxChars)
	result.Truncated = result.Truncated || note != ""
	result.Unsearched = dropped
	return result
}

// layOut writes as many rows as fit, and reports whether that was all of them.
func (f *findings) layOut(rows []searchRow, room int) (result SearchResult, whole bool) {
	result = SearchResult{Matches: f.matches, Omitted: f.matches}
	var out strings.Builder
	end, lines := 0, 0
	whole = !f.full()
	var lastMatch int64
	for i, row := range rows {
		content := row.String()
		if i > 0 && f.opt.Context > 0 && row.number > rows[i-1].number+1 {
			content = "--\n" + content
			lines++
		}
		room, lines = room-text.Chars(content), lines+1
		if room < 0 || f.opt.MaxLines > 0 && lines > f.opt.MaxLines {
			whole = false
			break
		}
		out.WriteString(content)
		result.Truncated = result.Truncated || row.clipped
		if row.matches {
			lastMatch = row.number
			result.Omitted--
		}
		if lastMatch > 0 && row.number <= lastMatch+int64(f.opt.Context) {
			end = out.Len() // context of a match that is left out goes with it
		}
	}
	result.Content = out.String()[:end]
	if result.Omitted > 0 && lastMatch > 0 {
		result.NextLine = lastMatch + 1
	}
	return result, whole
}
