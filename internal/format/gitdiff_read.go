package format

import (
	"taskd/internal/format/text"
)

// maxEndLines bounds the memory for the lines at one end of a view.
const maxEndLines = 10000

// A diffReader gathers the lines of a diff into a summary.
type diffReader struct {
	diffSummary
	parser               diffParser
	maxChars             int
	headLines, tailLines int
	headSize             int

	first   int64  // the line after the latest change
	header  []byte // of the hunk, until a line of it is shown
	style   diffStyle
	run     *replacement // nil until the run of changes has a long line
	visible []byte
}

// readDiff reads a second time if a hunk is in doubt, to quote that hunk whole.
func readDiff(src Source, opt Options) (*diffSummary, error) {
	r := newDiffReader(opt, doubts{})
	err := r.read(src, opt.Cursor)
	if err == nil && len(r.parser.unsure.miscounted)+len(r.parser.unsure.unchanged) > 0 {
		r = newDiffReader(opt, r.parser.unsure)
		err = r.read(src, opt.Cursor)
	}
	if err == nil {
		err = r.cutAroundChanges(src)
	}
	return &r.diffSummary, err
}

func newDiffReader(opt Options, quoted doubts) *diffReader {
	settings := opt.Condense.GitDiff
	return &diffReader{
		parser: diffParser{quoted: quoted}, maxChars: opt.MaxChars,
		// A change takes two characters or more, and a huge one must not crowd out the rest.
		headLines: min(settings.HeadLines, opt.MaxChars/2), tailLines: min(settings.TailLines, opt.MaxChars/2, maxEndLines),
	}
}

func (r *diffReader) read(src Source, cursor int64) (err error) {
	lines := text.NewReader(src, cursor)
	r.first = lines.First
	for next := lines.First; lines.Next(); next = lines.Number + 1 {
		if lines.Number != next { // dropped output: the counts of the hunk no longer hold
			r.parser.hunk.unsure, r.header, r.first, r.run = true, r.header[:0], lines.Number, nil
		}
		r.readLine(lines)
	}
	r.parser.endHunk()
	r.addFile(r.parser.file, r.maxChars)
	r.all, err = lines.Finish()
	r.closeRing(r.tailLines, r.first)
	return err
}

func (r *diffReader) readLine(lines *text.Reader) {
	line, hidden := lines.Text, len(lines.Raw) > len(lines.Text)
	if hidden && r.parser.hunk.line > 0 && !opensFile(line) {
		if signed := r.withStyleRemoved(lines.Raw); r.parser.quoting || text.StartsAny(signed, "+", "-", " ") {
			line = signed
		}
	}
	role := r.parser.parse(line, lines.Number)
	if role != diffChange {
		if role != diffNote {
			r.run = nil
		}
		if role == diffSkipped && hidden && r.style.coloured && hasColouredWords(lines.Raw) {
			r.parser.hunk.unsure = true
		}
	}
	switch {
	case role == diffOpening:
		r.addFile(r.parser.previous, r.maxChars)
		r.header, r.style = r.header[:0], styleOf(lines.Raw)
	case role == diffHunk:
		r.header = appendLine(r.header[:0], lines.Text, 0)
	case role != diffSkipped && len(line) > 0:
		r.keep(line, role, lines)
	}
}

// withStyleRemoved is good until the next call.
func (r *diffReader) withStyleRemoved(raw []byte) []byte {
	if r.parser.quoting && r.style.coloured && hasColouredWords(raw) && !text.Starts(new(text.Cleaner).Strip(raw), "@@") {
		r.visible = r.style.markedWords(r.visible[:0], raw)
	} else {
		r.visible = r.style.content(r.visible[:0], raw)
	}
	return r.visible
}

func (r *diffReader) keep(line []byte, role diffRole, lines *text.Reader) {
	c := r.slot(len(r.head) < r.headLines && r.headSize <= 4*r.maxChars, r.tailLines)
	*c = change{text: append(c.text[:0], r.header...), lineAt: len(r.header), first: r.first, number: lines.Number}
	focus := 0
	switch {
	case len(line) <= text.PlainStart:
	case r.parser.quoting && firstWordMark(line) >= 0:
		focus = firstWordMark(line)
	case role == diffChange:
		if r.run == nil {
			r.run = &replacement{}
		}
		c.long, c.columns = r.run.add(lines.Start, r.parser.sign == '+', r.style), r.parser.hunk.columns()
	}
	c.text = appendLine(c.text, line, focus)
	if role == diffStray {
		r.strays.add(row{string(c.text), r.first, lines.Number}, r.maxChars)
	}
	r.first, r.header, r.headSize = lines.Number+1, r.header[:0], r.headSize+len(c.text)
}

// appendLine appends a line, or the part of a long one around the byte at focus.
func appendLine(to, line []byte, focus int) []byte {
	if len(line) > text.LineWidth {
		return append(append(to, text.ClipAround(line, focus)...), '\n')
	}
	return append(append(to, line...), '\n')
}

// cutAroundChanges cuts the long lines that were kept anew, now that the lines they replace are known.
func (r *diffReader) cutAroundChanges(src Source) error {
	for _, changes := range [][]change{r.head, r.tail} {
		for i := range changes {
			c := &changes[i]
			if c.long.within == nil {
				continue
			}
			part, err := c.long.aroundChange(src, c.columns)
			if err != nil {
				return err
			}
			if part != "" {
				c.text = append(append(c.text[:c.lineAt], part...), '\n')
			}
		}
	}
	return nil
}
