package warm

import (
	"os"
	"path/filepath"
	"time"

	"taskd/internal/worktree/snapshot"
)

// Python's bytecode, some makes and other caches go by whole seconds. Two snapshots can follow each other
// within one, and what was built from the first must not then pass for that of the second.

const second = int64(time.Second)

// noteCaches saves when a task has last written an ignored file.
func (f *Folder) noteCaches(at int64) error {
	if at == 0 {
		return nil
	}
	return f.store.Save(f.dir+"/cached", at, false)
}

// outwaitCaches returns once a new file would be of a later second than the folder's ignored ones.
func (f *Folder) outwaitCaches() error {
	var at int64
	_ = snapshot.Load(f.dir+"/cached", &at) // there may be none
	if wait := time.Until(time.Unix(at/second+1, 0)); wait > -time.Second && wait <= time.Second {
		time.Sleep(wait)
		_, err := f.store.Now() // the clock of files lags
		return err
	}
	return nil
}

// tellApart is for caches outside the folder. A file gets a later second than the one of the same size that it replaces.
func (w *filling) tellApart(e *snapshot.Entry) error {
	was := w.before[e.Path]
	now, err := w.lstat(e.Path)
	if err != nil || e.IsLink() || was.Hash == e.Hash || was.Stamp.Size != e.Size || was.Stamp.Modified/second < now.Modified/second {
		return err
	}
	return os.Chtimes(filepath.Join(w.Top, e.Path), time.Time{}, time.Unix(was.Stamp.Modified/second+1, 0))
}
