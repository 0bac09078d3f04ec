package output

import (
	"bytes"

	"taskd/internal/format"
)

// Seed returns the file and the layout of an output that another machine has begun, and of which
// only the tail is here. whole has its size and its lines. What comes before the tail is a gap.
func Seed(whole Layout, tail []byte) (file []byte, layout Layout) {
	start := format.Mark{Offset: whole.Bytes - int64(len(tail)), Newlines: whole.Newlines - int64(bytes.Count(tail, []byte{'\n'}))}
	if start.Offset > 0 {
		gap := Gap{Gap: format.Gap{End: start}}
		if len(tail) > 0 {
			file = gap.marker()
			gap.Resume = int64(len(file))
		}
		layout = Layout{Bytes: start.Offset, Newlines: start.Newlines, OpenLine: whole.OpenLine, Stored: gap.Resume, Gaps: []Gap{gap}}
	}
	layout.keep(tail)
	return append(file, tail...), layout
}
