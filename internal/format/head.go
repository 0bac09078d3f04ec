package format

import (
	"fmt"
	"math"
	"unicode/utf8"

	"taskd/internal/format/text"
)

// HeadTrailer ends a page of head that was cut. It starts with a newline.
func HeadTrailer(cursor int64) string {
	return fmt.Sprintf("\n[Truncated. Continue with --cursor %d]", cursor)
}

// head gives the output from the cursor on. Each page moves the cursor forward
// and skips nothing.
func head(src Source, opt Options) (View, error) {
	bounds := pageBounds{chars: opt.MaxChars, lines: opt.MaxLines, lastLine: math.MaxInt64}
	from := Mark{Offset: opt.Cursor}
	page, err := readPage(src, from, bounds)
	if room := opt.MaxChars - len(HeadTrailer(page.cursor)); err == nil && page.cut && room > 0 {
		bounds.chars = room
		page, err = readPage(src, from, bounds)
		page.text = append(page.text, HeadTrailer(page.cursor)...)
	}
	return page.view(viewHead), err
}

// pageBounds say where a page ends at the latest.
type pageBounds struct {
	chars    int
	lines    int   // 0 for no limit
	lastLine int64 // a page that ends with this line is not cut
}

// A page is a run of output, read forward.
type page struct {
	text    []byte
	end     Mark
	cursor  int64 // end in the stored bytes, if the source is decoded
	cut     bool  // a limit ended it
	dropped bool  // it crosses a gap
}

func (p page) view(name string) View {
	view := View{Name: name, Content: string(p.text), Truncated: p.cut || p.dropped, Cursor: p.end.Offset}
	if p.cut {
		view.NextCursor = view.Cursor
	}
	return view
}

// readPage reads from a position up to the bounds. It always takes at least
// one character or one gap.
func readPage(src Source, from Mark, bounds pageBounds) (page, error) {
	p := page{end: from}
	room, lines := bounds.chars, bounds.lines
	if lines <= 0 {
		lines = math.MaxInt
	}
	open := func() bool { return room > 0 && lines > 0 && p.end.Newlines < bounds.lastLine }
	for p.end.Offset < src.Size && open() {
		if gap, dropped := src.GapAt(p.end.Offset); dropped {
			marker := dropMarker(gap) + "\n"
			if len(p.text) > 0 && p.text[len(p.text)-1] != '\n' {
				marker = "\n" + marker
			}
			if len(p.text) > 0 && len(marker) > room {
				break
			}
			p.text = append(p.text, text.FirstChars(marker, room)...)
			p.end, p.dropped = gap.End, true
			room -= len(marker)
			continue
		}
		_, to := src.Stored(p.end.Offset)
		data, err := src.Read(p.end.Offset, min(to, p.end.Offset+int64(room)*utf8.UTFMax))
		if err != nil {
			return page{}, err
		}
		for len(data) > 0 && open() {
			r, size := utf8.DecodeRune(data)
			p.text, data = utf8.AppendRune(p.text, r), data[size:]
			p.end.Offset += int64(size)
			room--
			if r == '\n' {
				p.end.Newlines++
				lines--
			}
		}
	}
	p.cut = p.end.Offset < src.Size && p.end.Newlines < bounds.lastLine
	var err error
	p.cursor, err = src.StoredOffset(p.end.Offset)
	return p, err
}
