package warm

import (
	"crypto/sha1" //nolint:gosec // git sums its index so
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"os"
	"slices"
	"strings"

	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
)

const indexPath = ".git/index"

// writeIndexes gives each repository of the snapshot the list of its tracked files.
func (w *filling) writeIndexes(entries []snapshot.Entry) error {
	tracked := map[string][]*snapshot.Entry{} // by the start of their paths
	for i := range entries {
		if prefix, is := strings.CutSuffix(entries[i].Path, ".git/HEAD"); is && w.isRepository(parent(prefix)) {
			tracked[prefix] = nil
		}
	}
	for i := range entries {
		if e := &entries[i]; e.Object != "" {
			var nearest string
			for prefix := range tracked {
				if len(prefix) > len(nearest) && strings.HasPrefix(e.Path, prefix) {
					nearest = prefix
				}
			}
			tracked[nearest] = append(tracked[nearest], e)
		}
	}
	for prefix, files := range tracked {
		if len(files) == 0 {
			continue
		}
		if err := w.writeIndex(prefix+indexPath, w.encodeIndex(prefix, files)); err != nil {
			return err
		}
	}
	return nil
}

func (w *filling) writeIndex(name string, index []byte) error {
	now := filled{Hash: sha256.Sum256(index)}
	stamp, err := w.lstat(name)
	if now.Stamp = stamp; err != nil || !w.trusted || now != w.before[name] {
		w.changed = append(w.changed, name)
		_ = w.root.RemoveAll(name) // the write tells of it
		if err = w.root.WriteFile(name, index, 0o644); err == nil {
			now.Stamp, err = w.lstat(name)
		}
	}
	w.state.Files[name] = now
	return err
}

// encodeIndex writes version 2 of git's format. A file without a stamp is one that git reads to see whether it has changed.
func (w *filling) encodeIndex(prefix string, files []*snapshot.Entry) []byte {
	order := binary.BigEndian
	index := order.AppendUint32(order.AppendUint32(append(make([]byte, 0, 100*len(files)), "DIRC"...), 2), uint32(len(files)))
	user, group := int64(os.Getuid()), int64(os.Getgid())
	for _, e := range files {
		var s worktree.Stamp
		if e.Unedited {
			s = w.state.Files[e.Path].Stamp
		}
		start, name := len(index), e.Path[len(prefix):]
		for _, n := range [...]int64{s.Changed / 1e9, s.Changed % 1e9, s.Modified / 1e9, s.Modified % 1e9, 0, int64(s.Inode), gitMode(e), user, group, s.Size} {
			index = order.AppendUint32(index, uint32(n))
		}
		index, _ = hex.AppendDecode(index, []byte(e.Object)) // git wrote it
		index = append(order.AppendUint16(index, uint16(min(len(name), 0xfff))), name...)
		index = append(index, make([]byte, 8-(len(index)-start)%8)...)
	}
	sum := sha1.New() //nolint:gosec // as above
	if len(files[0].Object) == 2*sha256.Size {
		sum = sha256.New()
	}
	sum.Write(index)
	return slices.Clip(sum.Sum(index))
}

func gitMode(e *snapshot.Entry) int64 {
	switch {
	case e.Mode.IsDir():
		return 0o160000
	case e.IsLink():
		return 0o120000
	case e.Mode&0o100 != 0:
		return 0o100755
	}
	return 0o100644
}
