package take

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"os"

	"taskd/internal/worktree/snapshot"
)

// links adds the symbolic links of one snapshot.
type links struct {
	batch   *snapshot.Batch
	loose   looseObjects
	objects map[string]bool // that are added, by their repository and name
}

// add gives a tracked link its blob too, without which git takes it for changed.
func (l *links) add(entries []snapshot.Entry, f *source, c *choice) ([]snapshot.Entry, error) {
	target, err := os.Readlink(c.pathOf(f))
	if errors.Is(err, fs.ErrNotExist) {
		return entries, nil
	} else if err != nil {
		return nil, err
	}
	e, target := f.entry(), snapshot.KeptInside(target, f.Path, c.top)
	object := blobHash(f.Object, int64(len(target)))
	object.Write([]byte(target))
	e.Size, e.Unedited = int64(len(target)), f.Object == hex.EncodeToString(object.Sum(nil))
	if e.Hash, err = l.batch.AddBytes([]byte(target)); err != nil || !e.Unedited || l.objects[f.repo+f.Object] {
		return append(entries, e), err
	}
	blob, err := l.loose.add(l.batch, f.Object, "blob", target)
	blob.Path, l.objects[f.repo+f.Object] = f.repo+".git/"+blob.Path, true
	return append(entries, e, blob), err
}
