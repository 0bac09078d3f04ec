package output

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sort"

	"taskd/internal/format"
)

// Source presents file, which layout describes, to the views. Reads fail once
// ctx has ended. A nil file is output that was removed, or never stored.
func Source(ctx context.Context, file *os.File, layout Layout) (format.Source, error) {
	removed := file == nil && layout.Stored > 0
	if file == nil {
		whole := layout
		layout = Layout{}
		layout.dropUpTo(whole)
	} else if info, err := file.Stat(); err != nil {
		return format.Source{}, err
	} else if info.Size() < layout.Stored {
		// Cut short from outside, or by a power loss.
		if layout, err = Recover(file, layout); err != nil {
			return format.Source{}, err
		}
	}
	source := format.Source{Data: &reader{ctx, file, layout.extents()}, Size: layout.Bytes, Marks: layout.Marks, Removed: removed}
	for _, gap := range layout.Gaps {
		source.Gaps = append(source.Gaps, gap.Gap)
	}
	return source, nil
}

type reader struct {
	ctx     context.Context
	file    *os.File
	extents []extent
}

func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.ctx.Err(); err != nil || len(p) == 0 {
		return 0, err
	}
	i := sort.Search(len(r.extents), func(i int) bool { return r.extents[i].end.Offset > offset })
	if i == len(r.extents) || offset < r.extents[i].start.Offset {
		return 0, io.EOF
	}
	e := r.extents[i]
	return io.NewSectionReader(r.file, e.fileOffset, e.size()).ReadAt(p, offset-e.start.Offset)
}

// Recover rebuilds a layout from the file's markers. What known counts beyond
// the file's end becomes a gap.
func Recover(file io.ReaderAt, known Layout) (Layout, error) {
	var layout Layout
	buffer := make([]byte, copySize+maxMarkerSize)
	for {
		n, err := file.ReadAt(buffer, layout.Stored)
		if err != nil && !errors.Is(err, io.EOF) {
			return layout, err
		}
		if n == 0 {
			layout.dropUpTo(known)
			return layout, nil
		}
		layout.scan(buffer[:n], min(n, copySize))
	}
}

// Measure is Recover for the file at path.
func Measure(path string, known Layout) (Layout, error) {
	file, err := os.Open(path)
	if err != nil {
		return Layout{}, err
	}
	defer file.Close()
	return Recover(file, known)
}

// scan takes in at least the first size bytes of chunk. The rest is there so
// that a marker which starts within them is whole.
func (l *Layout) scan(chunk []byte, size int) {
	for at := 0; at < size; {
		i := bytes.Index(chunk[at:], []byte(markerPrefix))
		if i < 0 || at+i >= size {
			l.keep(chunk[at:size])
			return
		}
		l.keep(chunk[at : at+i])
		at += i
		gap := Gap{Gap: format.Gap{Start: l.end(), End: l.end()}}
		var dropped, lines, offset int64
		_, err := fmt.Sscanf(string(chunk[at:min(at+maxMarkerSize, len(chunk))]), markerFormat, &dropped, &lines, &offset)
		gap.End.Offset += dropped
		gap.End.Newlines += lines
		// A task that prints another task's file prints its markers too. Only one
		// that states its own place is ours.
		if marker := gap.marker(); err == nil && dropped > 0 && lines >= 0 && l.openGap() == nil && bytes.HasPrefix(chunk[at:], marker) {
			at += len(marker)
			l.Stored += int64(len(marker))
			gap.Resume = l.Stored
			l.Gaps, l.Bytes, l.Newlines = append(l.Gaps, gap), gap.End.Offset, gap.End.Newlines
		} else {
			l.keep(chunk[at : at+1])
			at++
		}
	}
}
