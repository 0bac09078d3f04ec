package storage

import (
	"context"
	"fmt"
)

const (
	// The file keeps so many free pages, which its next tasks will use.
	sparePages = 256
	// One step gives back so many, which holds up other callers for a moment only.
	pagesAStep = 8192
	// A database of an earlier format is rebuilt in memory, so not while it holds more pages than this.
	mostRebuiltPages  = 64 << 10
	incrementalVacuum = 2

	makeShrinkable = `PRAGMA auto_vacuum = INCREMENTAL; VACUUM`
)

// Shrink gives some of the file's free pages back to the disk, and reports whether it has more.
// It is for the writer, between transactions. The file is cut at the next EmptyWAL.
func (s *Store) Shrink() (more bool, err error) {
	pages, _, err := one[struct{ Mode, Free, Total int }](s.writer, `SELECT auto_vacuum AS mode, freelist_count AS free, page_count AS total
		FROM pragma_auto_vacuum, pragma_freelist_count, pragma_page_count`)
	if err != nil || pages.Free <= sparePages {
		return false, err
	}
	statement := fmt.Sprintf(`PRAGMA incremental_vacuum(%d)`, min(pages.Free, pagesAStep))
	if pages.Mode != incrementalVacuum {
		if pages.Total-pages.Free > mostRebuiltPages {
			return false, nil
		}
		statement = makeShrinkable
	}
	_, err = s.conn.ExecContext(context.Background(), statement)
	return err == nil && pages.Mode == incrementalVacuum && pages.Free > pagesAStep, s.explain(err)
}
