package format

import (
	"bytes"
	"fmt"
	"slices"

	"taskd/internal/format/text"
)

func isDiff(s sample) bool {
	for len(s.lines) > 1 && (isStatLine(s.lines[0]) || text.Starts(s.lines[0], "Only in ")) {
		s.lines = s.lines[1:]
	}
	opens := func(line []byte) bool { return opensFile(line) || text.Starts(line, "--- ") }
	fromCommit := s.opensWith(1, func(line []byte) bool { return commitHash(line) != nil || opensMail(line) })
	return (s.opensWith(3, opens) || fromCommit && s.opensWith(len(s.lines), opensFile)) &&
		s.opensWith(len(s.lines), func(line []byte) bool {
			return text.StartsAny(line, "@@ -", "@@@ -", "index ", "rename to ", "new mode ")
		}) &&
		s.mostly(func(line []byte) bool {
			return isDiffLine(line) || fromCommit && (isCommitLine(line) || commitHash(line) != nil || text.StartsAny(line, "From ", "From: ", "Subject: "))
		})
}

// opensMail recognises the first line of git format-patch, whose date never changes.
func opensMail(line []byte) bool {
	return text.Starts(line, "From ") && bytes.HasSuffix(line, []byte(" Mon Sep 17 00:00:00 2001"))
}

// A change is a line of a diff that the view can show.
type change struct {
	text   []byte // with the header of the hunk, if it is the first in it
	first  int64  // the line after the change before it
	number int64
}

// A diffSummary holds the two ends of a diff and its files.
type diffSummary struct {
	head, tail []change // tail is a ring until the end of the diff
	changes    int      // how many went into tail
	strays     strays
	files      []diffFile
	fileChars  int
	unlisted   diffTotal // files past those that the budget could name
	all        LineRange
	end        int64 // no change stands on this line or after it
}

type diffTotal struct{ files, added, deleted int64 }

func (t diffTotal) plus(f diffFile) diffTotal {
	return diffTotal{t.files + 1, t.added + f.added, t.deleted + f.deleted}
}

// gitDiff gives the first and last changed lines, and names every file.
func gitDiff(src Source, opt Options) (View, error) {
	d, err := readDiff(src, opt)
	if err != nil || len(d.files) == 0 {
		return View{}, err
	}
	// Both ends shrink in proportion. Only when they are gone do names give way.
	shown := len(d.head) + len(d.tail)
	return d.strays.fitView(len(d.files)+shown, opt.budget(), func(n int, strays []row) View {
		changes := max(n-len(d.files), 0)
		tail := changes * len(d.tail) / max(shown, 1)
		return d.layOut(aroundStrays(d.head[:changes-tail], strays, d.tail[len(d.tail)-tail:]), n-changes)
	}), nil
}

func readDiff(src Source, opt Options) (*diffSummary, error) {
	settings := opt.Condense.GitDiff
	// A change takes two characters or more, and a huge one must not crowd out the rest.
	headLines, tailLines := min(settings.HeadLines, opt.MaxChars/2), min(settings.TailLines, opt.MaxChars/2, maxEndLines)
	d := &diffSummary{}
	var parser diffParser
	var hunk []byte
	lines := text.NewReader(text.Source(src), opt.Cursor)
	next, first, headSize := lines.First, lines.First, 0
	for lines.Next() {
		if lines.Number != next { // dropped output: the counts of the hunk no longer hold
			parser.oldLeft, parser.miscounted, hunk = min(parser.oldLeft, 1), true, hunk[:0]
			first = lines.Number
		}
		next = lines.Number + 1
		content := lines.Text
		if parser.columns > 0 && len(lines.Raw) > len(content) {
			content = withSign(lines)
		}
		switch role := parser.parse(content, lines.Number); {
		case role == diffOpening:
			d.addFile(parser.previous, opt.MaxChars)
			hunk = hunk[:0]
		case role == diffHunk:
			hunk = appendLine(hunk[:0], content)
		case role == diffSkipped || len(content) == 0:
		default:
			c := d.slot(len(d.head) < headLines && headSize <= 4*opt.MaxChars, tailLines)
			c.text, c.first, c.number = appendLine(append(c.text[:0], hunk...), content), first, lines.Number
			if role == diffStray {
				d.strays.add(row{string(c.text), first, lines.Number}, opt.MaxChars)
			}
			first, hunk, headSize = next, hunk[:0], headSize+len(c.text)
		}
	}
	d.addFile(parser.file, opt.MaxChars)
	var err error
	d.all, err = lines.Finish()
	d.closeRing(tailLines, first)
	return d, err
}

// maxEndLines bounds the memory for the lines at one end of a view.
const maxEndLines = 10000

// withSign keeps the sign of a changed line that holds a carriage return.
func withSign(lines *text.Reader) []byte {
	return bytes.ReplaceAll(new(text.Cleaner).Strip(lines.Raw), []byte("\r"), nil)
}

func appendLine(to, line []byte) []byte {
	if len(line) > text.LineWidth {
		return append(append(to, text.Clip(line)...), '\n')
	}
	return append(append(to, line...), '\n')
}

// slot returns the place for the next change. The ring has one place to spare.
func (d *diffSummary) slot(inHead bool, tailLines int) *change {
	if inHead {
		d.head = append(d.head, change{})
		return &d.head[len(d.head)-1]
	}
	if len(d.tail) <= tailLines {
		d.tail = append(d.tail, change{})
	}
	d.changes++
	return &d.tail[(d.changes-1)%(tailLines+1)]
}

// closeRing puts the tail in order. The lines from end on hold no change.
func (d *diffSummary) closeRing(tailLines int, end int64) {
	ring := d.tail
	d.tail, d.end = nil, end
	for i := max(d.changes-tailLines, 0); i < d.changes; i++ {
		d.tail = append(d.tail, ring[i%(tailLines+1)])
	}
}

func (d *diffSummary) addFile(f diffFile, maxChars int) {
	switch {
	case f.line == 0:
	case d.fileChars > maxChars:
		d.unlisted = d.unlisted.plus(f)
	default:
		d.files = append(d.files, f)
		d.fileChars += text.Chars(f.String())
	}
}

// aroundStrays joins the two ends of a diff with the strays that lie between them.
func aroundStrays(head []change, strays []row, tail []change) []change {
	changes := slices.Clone(head)
	for _, r := range strays {
		if (len(head) == 0 || r.last > head[len(head)-1].number) && (len(tail) == 0 || r.last < tail[0].number) {
			changes = append(changes, change{[]byte(r.text), r.first, r.last})
		}
	}
	return append(changes, tail...)
}

// layOut writes some changes, and the names of the first files.
func (d *diffSummary) layOut(changes []change, files int) View {
	var out draft
	named, next := 0, d.all.First
	nameUpTo := func(line int64) {
		for ; named < files && d.files[named].line <= line; named++ {
			out.WriteString(d.files[named].String())
		}
	}
	for _, c := range changes {
		if c.first > next {
			nameUpTo(next)
			out.skip(next, c.first-1)
		}
		nameUpTo(c.number)
		out.WriteString(text.Valid(string(c.text)))
		next = c.number + 1
	}
	if next < d.end || files < len(d.files) {
		out.skip(next, d.all.Last)
	}
	nameUpTo(d.all.Last)
	rest := d.unlisted
	for _, f := range d.files[files:] {
		rest = rest.plus(f)
	}
	if rest.files > 0 {
		fmt.Fprintf(&out, "=== %d more files (+%d -%d)\n", rest.files, rest.added, rest.deleted)
	}
	return out.view()
}
