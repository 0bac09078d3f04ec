package format

import (
	"fmt"

	"taskd/internal/format/text"
)

// dropMarker stands for a gap in a view.
func dropMarker(g Gap) string {
	return fmt.Sprintf("... [%d bytes dropped by taskd] ...", g.Size())
}

// cutHeader opens a view that was cut, and says where the rest is.
func cutHeader(s Source, limit int) string {
	var header string
	switch {
	case s.Removed:
		header = fmt.Sprintf("[Truncated. Partial output: all %d bytes were removed]", s.Size)
	case len(s.Gaps) > 0:
		header = fmt.Sprintf("[Truncated. Partial output, %d bytes dropped: %s]", s.Dropped(), s.Path)
	case s.Path == "":
		header = "[Truncated. Input not kept; use --keep]"
	default:
		header = "[Truncated. Full output: " + s.Path + "]"
	}
	if text.Chars(header) > limit {
		return "[Truncated]"
	}
	return text.Valid(header)
}
