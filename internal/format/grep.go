package format

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"taskd/internal/format/text"
)

const (
	longestPath = 1024
	// listedRepeats is how many line numbers a merged match names.
	listedRepeats = 5
)

// A grepMatch is a line of the form file:line:text or file:line:column:text.
type grepMatch struct {
	file, line []byte
	rest       []byte // the column, if it is one, and the text
	text       []byte
}

func parseMatch(line []byte) (m grepMatch, ok bool) {
	colon := bytes.IndexByte(line[:min(len(line), longestPath)], ':')
	if colon <= 0 || line[0] == ' ' || line[0] == '\t' {
		return m, false
	}
	rest := line[colon+1:]
	n := text.Digits(rest)
	isClock := colon >= 2 && text.StartsLike(line[colon-2:], "00:00:00") || text.Digits(line) == colon
	if n == 0 || !text.Starts(rest[n:], ":") || isClock {
		return m, false
	}
	m = grepMatch{file: line[:colon], line: rest[:n], rest: rest[n+1:], text: rest[n+1:]}
	n = text.Digits(m.text)
	if n > 0 && text.Starts(m.text[n:], ":") {
		m.text = m.text[n+1:]
	}
	return m, true
}

// surelyNumbered is false where the number may be the start of the text: grep
// without -n gives file:10:15:00 for a line that starts with a time.
func (m grepMatch) surelyNumbered() bool {
	return m.line[0] != '0' && (len(m.line) > 2 || text.Digits(m.rest) != 2)
}

// isContext recognises what -C adds: lines of the form file-line-text, and the dashes between groups.
func isContext(line []byte) bool {
	word, _, _ := bytes.Cut(line[:min(len(line), longestPath)], []byte(" "))
	for rest, found := word, len(word) > 0 && text.IsLetter(word[0]) || text.StartsAny(word, ".", "/", "_"); found; {
		_, rest, found = bytes.Cut(rest, []byte("-"))
		if text.Digits(rest) > 0 && text.Starts(rest[text.Digits(rest):], "-") {
			return true
		}
	}
	return string(line) == "--"
}

// hasSeverity tells a compiler's diagnostic from a match.
func (m grepMatch) hasSeverity() bool {
	return text.StartsAny(m.text, " error:", " error ", " error[", " fatal error", " warning:", " warning ", " Error:", " Warning:", " note:")
}

func isGrep(s sample) bool {
	searched := s.command.Ran(searchers...)
	diagnostic := func(line []byte) bool {
		m, ok := parseMatch(line)
		return ok && (m.hasSeverity() || s.failed && text.Indentation(m.text) == 1 && m.text[0] == ' ')
	}
	return s.mostly(func(line []byte) bool {
		_, ok := parseMatch(line)
		return ok || text.StartsAny(line, "grep: ", "Binary file ")
	}) && (searched || !slices.ContainsFunc(s.lines, diagnostic))
}

// A grepRow is a match with its repeats in the same file, or some other line.
type grepRow struct {
	row
	file  string // empty for a line that is no match
	count int
	lines []string
}

// grep gives the first matches, without the folder that they share.
func grep(src Source, opt Options) (View, error) {
	var rows []grepRow
	var key []byte
	var matches, size int
	var others strays
	known := map[string]int{}
	command := readGrepCommand(opt.Argv)
	lines := text.NewReader(src, opt.Cursor)
	for full := false; (!full || seeksStrays(lines, opt)) && lines.Next(); {
		m, isMatch := parseMatch(lines.Text)
		if !isMatch && !isContext(lines.Text) {
			others.addLine(lines, opt.MaxChars)
		}
		full = full || size > opt.MaxChars
		if full {
			continue
		}
		here := row{first: lines.Number, last: lines.Number}
		key = append(append(append(key[:0], m.file...), 0), m.rest...)
		merges := isMatch && lines.Whole && !command.unnumbered && m.surelyNumbered()
		if i, repeated := known[string(key)]; repeated && merges && rows[len(rows)-1].last == lines.Number-1 {
			rows[len(rows)-1].last = lines.Number
			rows[i].count++
			if rows[i].count <= listedRepeats {
				rows[i].lines = append(rows[i].lines, string(m.line))
			}
			continue
		}
		full = matches >= opt.Condense.Grep.Max
		if full {
			continue
		}
		var err error
		if here.text, err = aroundMatch(src, lines, m, command.patterns); err != nil {
			return View{}, err
		}
		size += text.Chars(here.text) + 1
		if isMatch {
			matches++
		}
		if merges && len(m.rest) <= text.LineWidth {
			known[string(key)] = len(rows)
		}
		rows = append(rows, grepRow{here, text.Valid(string(m.file)), 1, []string{string(m.line)}})
	}
	all, err := lines.Finish()
	if err != nil || matches == 0 {
		return View{}, err
	}
	return others.fitView(len(rows), opt.budget(), func(n int, strays []row) View { return layOutMatches(rows[:n], strays, all) }), nil
}

// aroundMatch returns the current line without its file, or its position and the part around the match.
func aroundMatch(src Source, lines *text.Reader, m grepMatch, patterns []*regexp.Regexp) (string, error) {
	line, content := lines.Text[len(m.file):], m.text
	if m.file == nil {
		content = line
	}
	if len(line) <= text.LineWidth {
		return text.Clip(line), nil
	}
	position := string(line[:len(line)-len(content)])
	for _, pattern := range patterns {
		if span := pattern.FindIndex(content); span != nil {
			if len(position)+span[0] <= text.PlainStart {
				break
			}
			return position + text.ClipAround(content, span[0]), nil
		}
		if lines.Whole {
			continue
		}
		// Only the start of a huge line is at hand, and the rest comes in pieces.
		pieces := text.NewScanner(src, Mark{Offset: lines.Start + int64(len(lines.Raw)/2)})
		finder := newFinder(pieces, pattern)
		for pieces.Closes = false; !pieces.Closes && pieces.Next(); {
			if piece, span := finder.find(); span != nil {
				return position + text.Ellipsis + strings.TrimPrefix(text.ClipAround(piece, span[0]), text.Ellipsis), nil
			}
		}
		if pieces.Err != nil {
			return "", pieces.Err
		}
	}
	return text.Clip(line), nil
}

func layOutMatches(matches []grepRow, strays []row, all LineRange) View {
	var out draft
	folder := commonFolder(matches)
	if folder != "" {
		out.WriteString("[in " + folder + "]\n")
	}
	rows := make([]row, len(matches))
	for i, m := range matches {
		rows[i] = m.row
		rows[i].text = strings.TrimPrefix(m.file, folder) + m.text + m.repeats()
	}
	out.writeRows(withStrays(rows, strays), all)
	return out.view()
}

func (r grepRow) repeats() string {
	if r.count == 1 {
		return ""
	}
	where := strings.Join(r.lines, ", ")
	if r.count > len(r.lines) {
		where += ", " + text.Ellipsis
	}
	return fmt.Sprintf(" [%d times: lines %s]", r.count, where)
}

// commonFolder returns the folder that holds every file, if stating it once saves room.
func commonFolder(rows []grepRow) string {
	var folder string
	files := 0
	for _, r := range rows {
		if r.file == "" {
			continue
		}
		files++
		if files == 1 {
			folder = r.file[:strings.LastIndexByte(r.file, '/')+1]
		}
		for !strings.HasPrefix(r.file, folder) {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
		}
	}
	if len(folder)*(files-1) <= len("[in ]\n") {
		return ""
	}
	return folder
}
