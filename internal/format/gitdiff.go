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

	lineAt  int // where in text the line starts
	long    longLine
	columns int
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

type diffTotal struct{ files, added, deleted, uncounted int64 }

func (t diffTotal) plus(f diffFile) diffTotal {
	t.files++
	if f.uncounted {
		t.uncounted++
	} else {
		t.added, t.deleted = t.added+f.added, t.deleted+f.deleted
	}
	return t
}

func (t diffTotal) String() string {
	counts := fmt.Sprintf("+%d -%d", t.added, t.deleted)
	switch {
	case t.uncounted == t.files:
		counts = notCounted
	case t.uncounted > 0:
		counts += fmt.Sprintf(", %d %s", t.uncounted, notCounted)
	}
	return fmt.Sprintf("=== %d more files (%s)\n", t.files, counts)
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
			changes = append(changes, change{text: []byte(r.text), first: r.first, number: r.last})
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
		out.WriteString(rest.String())
	}
	return out.view()
}
