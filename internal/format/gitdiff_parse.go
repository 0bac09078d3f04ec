package format

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"taskd/internal/format/text"
)

const notCounted = "not counted"

// A diffFile is one file of a diff.
type diffFile struct {
	name, oldName  string
	status         string // new, deleted, renamed, copied or mode changed
	binary         bool
	uncounted      bool // a hunk of it does not add up, so added and deleted say nothing
	added, deleted int64
	line           int64 // where it starts in the output
}

func (f diffFile) String() string {
	name, notes := f.name, fmt.Sprintf("+%d -%d", f.added, f.deleted)
	if f.oldName != "" {
		name = f.oldName + " => " + name
	}
	if f.uncounted {
		notes = notCounted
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
	diffNote    // what git says of the change above it
	diffSkipped // a header or context
)

// A diffParser follows a unified or combined diff. A hunk's own counts tell a
// deleted line that starts with two dashes from the header of the next file.
type diffParser struct {
	file, previous diffFile
	inHeader       bool
	inBinary       bool
	hunk           hunk
	sign           byte   // of the latest line of the hunk
	quoting        bool   // the hunk is one of quoted
	unsure, quoted doubts // found in this reading, and in the one before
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
	if p.hunk.line > 0 {
		if role, ok := p.parseInHunk(line); ok {
			return role
		}
		p.endHunk()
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
		p.hunk.start(line, number)
		p.inHeader, p.sign, p.quoting = false, ' ', p.quoted.miscounted.has(number)
		p.file.uncounted = p.file.uncounted || p.quoting
		p.quoting = p.quoting || p.quoted.unchanged.has(number)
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
	*p = diffParser{previous: p.file, file: diffFile{name: name, line: number}, inHeader: true, unsure: p.unsure, quoted: p.quoted}
}

func (p *diffParser) endHunk() {
	switch {
	case p.hunk.line == 0:
	case !p.hunk.addsUp():
		p.unsure.miscounted.add(p.hunk.line)
	case !p.hunk.changed:
		p.unsure.unchanged.add(p.hunk.line)
	}
	p.hunk.line, p.quoting = 0, false
}

// parseInHunk returns false for a line that ends the hunk.
func (p *diffParser) parseInHunk(line []byte) (role diffRole, ok bool) {
	h := &p.hunk
	if p.quoting {
		return p.parseQuoted(line)
	}
	if h.complete() {
		switch {
		case len(line) == 0, text.Starts(line, "--- "), string(line) == "-- ", isStatLine(line):
			return 0, false
		case line[0] == ' ' && !text.StartsAny(line[1:min(h.columns(), len(line))], "+", "-"):
			return diffStray, true // the hunk has had all its context
		}
	}
	switch sign := h.count(line); sign {
	case '+':
		p.file.added, p.sign = p.file.added+1, sign
	case '-':
		p.file.deleted, p.sign = p.file.deleted+1, sign
	case ' ':
		h.unsure, p.sign = h.unsure || firstWordMark(line) >= 0, sign
		return diffSkipped, true
	default:
		return p.parseUnsigned(line)
	}
	return diffChange, true
}

func (p *diffParser) parseUnsigned(line []byte) (role diffRole, ok bool) {
	switch {
	case line[0] == '\\' && p.sign == ' ': // both files lack the last newline
		return diffSkipped, true
	case line[0] == '\\':
		return diffNote, true
	case string(line) == "~": // a newline of --word-diff=porcelain
		p.hunk.unsure = true
	}
	return diffStray, !p.hunk.complete() && !text.Starts(line, "@@") && !opensFile(line) // stderr came between
}

// parseQuoted takes every line up to what plainly starts something else.
func (p *diffParser) parseQuoted(line []byte) (role diffRole, ok bool) {
	if text.StartsAny(line, "@@ -", "@@@", "diff -") || commitHash(line) != nil || opensMail(line) || p.hunk.complete() && text.Starts(line, "--- ") {
		return 0, false
	}
	switch p.sign = p.hunk.count(line); {
	case p.sign == '+' || p.sign == '-':
		return diffChange, true
	case p.sign == 0 && !isDiffLine(line):
		return diffStray, true
	}
	return diffMessage, true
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
