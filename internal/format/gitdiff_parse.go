package format

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"taskd/internal/format/text"
)

// A diffFile is one file of a diff.
type diffFile struct {
	name, oldName  string
	status         string // new, deleted, renamed, copied or mode changed
	binary         bool
	added, deleted int64
	line           int64 // where it starts in the output
}

func (f diffFile) String() string {
	name, notes := f.name, fmt.Sprintf("+%d -%d", f.added, f.deleted)
	if f.oldName != "" {
		name = f.oldName + " => " + name
	}
	if f.binary {
		notes = "binary"
	}
	if f.status != "" {
		notes = f.status + ", " + notes
	}
	return "=== " + name + " (" + notes + ")\n"
}

// diffRole is what a line is to a diff.
type diffRole int

const (
	diffStray   diffRole = iota // not part of it, such as an error
	diffMessage                 // what is said beside the files, such as a commit's message
	diffOpening                 // the first line of a file
	diffHunk
	diffChange
	diffSkipped // a header or context
)

// A diffParser follows a unified or combined diff. A hunk's own counts tell a
// deleted line that starts with two dashes from the header of the next file.
type diffParser struct {
	file, previous diffFile
	inHeader       bool
	inBinary       bool
	columns        int // of signs before each line of the hunk; 0 outside one
	oldLeft        int64
	miscounted     bool // output was dropped, so oldLeft says little
	within         preamble
}

func opensFile(line []byte) bool {
	return text.StartsAny(line, "diff --git ", "diff --cc ", "diff --combined ")
}

// isDiffLine recognises the lines of a diff without knowing their place.
func isDiffLine(line []byte) bool {
	return len(line) == 0 || text.StartsAny(line, " ", "+", "-", "@@", `\ `, "diff -", "index ", "new file mode ", "deleted file mode ",
		"old mode ", "new mode ", "similarity index ", "dissimilarity index ", "rename ", "copy ", "Binary files ", "Only in ")
}

// isStatLine recognises what --stat says of a file or of all, which the view says itself.
func isStatLine(line []byte) bool {
	if !text.Starts(line, " ") || text.Indentation(line) != 1 {
		return false
	}
	if bar := bytes.LastIndex(line, []byte(" | ")); bar > 0 {
		size := bytes.TrimLeft(line[bar+2:], " ")
		return text.Starts(size, "Bin") || text.Digits(size) > 0 && len(bytes.Trim(size[text.Digits(size):], " +-")) == 0
	}
	return text.Digits(line[1:]) > 0 && text.StartsAny(line[1+text.Digits(line[1:]):], " file changed", " files changed")
}

func (p *diffParser) parse(line []byte, number int64) diffRole {
	if p.columns > 0 {
		if role, ok := p.parseHunkLine(line); ok {
			return role
		}
		if !text.Starts(line, "@@") && p.oldLeft > 0 && !opensFile(line) {
			return diffStray // stderr came between
		}
		p.columns = 0
	}
	switch {
	case opensFile(line):
		p.open(nameInOpening(line), number)
		return diffOpening
	case text.Starts(line, "diff -"): // of diff -r, which names the file again below
		p.inHeader = false
		return diffSkipped
	case text.Starts(line, "--- ") && !p.inHeader:
		p.open(nameInHeader(line[4:]), number)
		return diffOpening
	case text.Starts(line, "@@") && p.file.line > 0:
		p.columns = max(len(line)-len(bytes.TrimLeft(line, "@"))-1, 1)
		p.inHeader, p.miscounted, p.oldLeft = false, false, oldLength(line)
		return diffHunk
	case p.inBinary && commitHash(line) == nil, p.inHeader && p.parseHeader(line), isStatLine(line):
		return diffSkipped
	}
	p.inHeader, p.inBinary = false, false
	return p.parseBetweenFiles(line)
}

// A preamble is the text that git writes before the files of a commit.
type preamble int

const (
	noPreamble preamble = iota
	commitPreamble
	mailPreamble
	signature // of the mail before: git's version
)

func (p *diffParser) parseBetweenFiles(line []byte) diffRole {
	switch {
	case commitHash(line) != nil:
		p.within = commitPreamble
	case opensMail(line):
		p.within = mailPreamble
	case string(line) == "-- ":
		p.within = signature
	case p.within == signature:
		p.within = noPreamble
	case p.within == mailPreamble, p.within == commitPreamble && isCommitLine(line), text.StartsAny(line, "Only in ", "Binary files "):
	default:
		return diffStray
	}
	return diffMessage
}

func (p *diffParser) open(name string, number int64) {
	*p = diffParser{previous: p.file, file: diffFile{name: name, line: number}, inHeader: true}
}

func (p *diffParser) parseHunkLine(line []byte) (role diffRole, ok bool) {
	if p.oldLeft <= 0 && (text.Starts(line, "--- ") || string(line) == "-- ") {
		return 0, false
	}
	if p.oldLeft <= 0 && p.columns == 1 && !p.miscounted && text.Starts(line, " ") && !isStatLine(line) {
		return diffStray, true // the hunk has had all its context
	}
	role = diffSkipped
	var sign byte
	for _, b := range line[:min(p.columns, len(line))] {
		switch b {
		case '+', '-':
			role, sign = diffChange, b
		case '\\':
			return diffSkipped, true
		case ' ':
		default:
			return 0, false
		}
	}
	switch sign {
	case '+':
		p.file.added++
	case '-':
		p.file.deleted++
	}
	if len(line) == 0 || line[0] == '-' || sign == 0 || line[0] == ' ' && sign == '+' {
		p.oldLeft--
	}
	return role, true
}

func (p *diffParser) parseHeader(line []byte) bool {
	switch f := &p.file; {
	case text.Starts(line, "new file mode "):
		f.status = "new"
	case text.Starts(line, "deleted file mode "):
		f.status = "deleted"
	case text.Starts(line, "new mode "):
		f.status = "mode " + text.Clip(line[len("new mode "):])
	case text.Starts(line, "rename from "):
		f.status, f.oldName = "renamed", unquoted(line[len("rename from "):])
	case text.Starts(line, "copy from "):
		f.status, f.oldName = "copied", unquoted(line[len("copy from "):])
	case text.StartsAny(line, "rename to ", "copy to "):
		_, name, _ := bytes.Cut(line, []byte(" to "))
		f.name = unquoted(name)
	case text.Starts(line, "+++ "):
		if f.oldName == "" && !text.Starts(line, "+++ /dev/null") {
			f.name = nameInHeader(line[4:])
		}
	case text.StartsAny(line, "Binary files ", "GIT binary patch"):
		f.binary, p.inBinary = true, line[0] == 'G'
	default:
		return text.StartsAny(line, "--- ", "index ", "old mode ", "mode ", "similarity index ", "dissimilarity index ")
	}
	return true
}

// oldLength reads how many lines of the old file a hunk covers.
func oldLength(header []byte) int64 {
	_, span, _ := bytes.Cut(header, []byte("-"))
	span = span[text.Digits(span):]
	if !text.Starts(span, ",") {
		return 1
	}
	n, _ := strconv.ParseInt(string(span[1:1+text.Digits(span[1:])]), 10, 64)
	return n
}

// nameInOpening takes the second of two names. Unless a later header says
// otherwise they are equally long, which allows for spaces in them.
func nameInOpening(line []byte) string {
	names, isPair := bytes.CutPrefix(line, []byte("diff --git "))
	if !isPair {
		return unquoted(bytes.SplitN(line, []byte(" "), 3)[2])
	}
	middle := len(names) / 2
	if !text.Starts(names[middle:], " ") {
		middle = bytes.LastIndexByte(names, ' ')
	}
	return nameInHeader(names[middle+1:])
}

func nameInHeader(field []byte) string {
	field, _, _ = bytes.Cut(field, []byte("\t"))
	name := unquoted(field)
	if strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/") {
		return name[2:]
	}
	return name
}

// unquoted undoes git's quoting of a name, but for characters that do not print.
func unquoted(field []byte) string {
	name := text.Clip(field)
	if !strings.HasPrefix(name, `"`) {
		return name
	}
	escaped, err := strconv.Unquote(name)
	if err != nil {
		return name
	}
	return Printable(escaped)
}
