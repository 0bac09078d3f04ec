package reading

import (
	"context"
	"io"
	"time"

	"taskd/internal/task"
)

// Stream hands emit each stored run of bytes from cursor on, with its offset. A gap
// shows as a jump in the offsets, and one at the very end as an empty run. It waits up
// to limit for the first bytes, and with toEnd for all.
func (rd *Reader) Stream(ctx context.Context, ref task.Ref, cursor int64, limit time.Duration, toEnd bool, emit func(offset int64, run io.Reader) error) error {
	r, err := rd.Store.Find(ref)
	if err != nil {
		return err
	}
	if r.Elsewhere() {
		return rd.streamRemote(ctx, r, cursor, limit, toEnd, emit)
	}
	start := cursor
	_, err = rd.follow(ctx, r, false, limit, func(in *snapshot) (bool, error) {
		for _, gap := range in.source.Gaps {
			if gap.Start.Offset > cursor {
				if err := emit(cursor, io.NewSectionReader(in.source.Data, cursor, gap.Start.Offset-cursor)); err != nil {
					return false, err
				}
			}
			cursor = max(cursor, gap.End.Offset)
		}
		from := cursor
		cursor = max(cursor, in.source.Size)
		return !toEnd && cursor > start, emit(from, io.NewSectionReader(in.source.Data, from, cursor-from))
	})
	return err
}
