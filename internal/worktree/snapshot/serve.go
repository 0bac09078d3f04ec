package snapshot

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"slices"

	"taskd/internal/task"
)

// A Want is the rest of an object, from an offset. It goes by the object's place in a
// snapshot, so whoever may read one snapshot can ask for nothing else.
type Want struct {
	Page   int   `json:"p,omitempty"` // from 1; 0 for the root
	Entry  int   `json:"e,omitempty"` // from 1; 0 for the page itself
	Offset int64 `json:"o,omitempty"`
}

// Serve appends a piece for each of the first wants, until it has added about most bytes.
// A piece is the object's size, its own size, and its bytes.
func (s Store) Serve(to []byte, id Hash, wants []Want, most int) ([]byte, error) {
	pages, err := s.pages(id)
	var entries []Entry
	end, page := len(to)+most, 0
	for i := 0; i < len(wants) && err == nil && len(to) < end; i++ {
		w, name := wants[i], id.String()+rootKind
		if w.Page < 0 || w.Page > len(pages) || w.Entry < 0 || w.Offset < 0 {
			return nil, errNoPart
		} else if w.Page > 0 {
			name = pages[w.Page-1].hash.String() + pageKind
		}
		if w.Page > 0 && w.Entry > 0 {
			if page != w.Page {
				if entries, err = s.appendPage(entries[:0], pages[w.Page-1].hash); err != nil {
					return nil, err
				}
			}
			if page = w.Page; w.Entry > len(entries) || entries[w.Entry-1].Mode.IsDir() {
				return nil, errNoPart
			}
			name = entries[w.Entry-1].Hash.String()
		}
		to, err = s.appendPiece(to, name, w.Offset, int64(end-len(to)))
	}
	return to, err
}

var errNoPart = task.Errorf(task.Invalid, "the snapshot has no such part")

func (s Store) appendPiece(to []byte, name string, offset, most int64) ([]byte, error) {
	file, err := os.Open(s.object(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, s.discard(name)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size := int(min(max(info.Size()-offset, 0), most))
	to = slices.Grow(binary.AppendUvarint(binary.AppendUvarint(to, uint64(info.Size())), uint64(size)), size)
	_, err = file.ReadAt(to[len(to):len(to)+size], offset)
	return to[:len(to)+size], err
}
