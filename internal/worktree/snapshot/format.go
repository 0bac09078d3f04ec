// Package snapshot keeps sets of files by their content, and moves them between stores.
//
// A snapshot is a list of entries, sorted by path and cut into pages. Its root lists the
// pages, and the root's SHA-256 is its id. Where a page ends depends on the path alone,
// so a changed file changes one page and the root.
package snapshot

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"taskd/internal/task"
)

const (
	usualPageEntries, mostPageEntries = 64, 128
	// mostListBytes bounds a page and a root, which are held in memory.
	mostListBytes = 8 << 20
)

// A Hash names content. That of a root is the id of its snapshot.
type Hash [sha256.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// ParseHash reads what String wrote.
func ParseHash(text string) (h Hash, err error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(h) {
		return h, task.Errorf(task.Invalid, "%.80q is not the id of a snapshot", text)
	}
	return Hash(raw), nil
}

// An Entry is a file, a folder, or a link, whose content is its target.
type Entry struct {
	Path string
	Mode fs.FileMode
	Size int64
	Hash Hash
	// Object is what git's index has for a tracked path. Unedited says that git takes the content for it.
	Object   string
	Unedited bool
}

// IsLink reports whether the entry is a symbolic link.
func (e *Entry) IsLink() bool { return e.Mode&fs.ModeSymlink != 0 }

// InGit reports whether a path is one of git's own, also on a disk that ignores case.
func InGit(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(part, ".git") {
			return true
		}
	}
	return false
}

// A pageRef is a line of a root.
type pageRef struct {
	hash  Hash
	bytes int64 // of its entries' content
}

var errUnreadable = task.Errorf(task.Damaged, "the list of the snapshot's files cannot be read")

// encode sorts the entries.
func encode(entries []Entry) (root []byte, pages [][]byte) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	var page []byte
	var count, bytes int64
	for i := range entries {
		e := &entries[i]
		page, count, bytes = appendEntry(page, e), count+1, bytes+e.Size
		if i == len(entries)-1 || count == mostPageEntries || crc32.ChecksumIEEE([]byte(e.Path))%usualPageEntries == 0 {
			hash := sha256.Sum256(page)
			root, pages = binary.AppendUvarint(append(root, hash[:]...), uint64(bytes)), append(pages, page)
			page, count, bytes = nil, 0, 0
		}
	}
	return root, pages
}

func appendEntry(page []byte, e *Entry) []byte {
	var unedited uint64
	if e.Unedited {
		unedited = 1
	}
	for _, n := range [...]uint64{uint64(e.Mode), uint64(e.Size), unedited, uint64(len(e.Path)), uint64(len(e.Object))} {
		page = binary.AppendUvarint(page, n)
	}
	return append(append(append(page, e.Path...), e.Object...), e.Hash[:]...)
}

// A decoder gives zeros once it has failed.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) more() bool { return !d.failed && len(d.rest) > 0 }

func (d *decoder) number() int64 {
	n, used := binary.Uvarint(d.rest)
	if d.failed = d.failed || used <= 0 || n > 1<<50; d.failed {
		return 0
	}
	d.rest = d.rest[used:]
	return int64(n)
}

func (d *decoder) bytes(n int64) (taken []byte) {
	if d.failed = d.failed || n > int64(len(d.rest)); !d.failed {
		taken, d.rest = d.rest[:n], d.rest[n:]
	}
	return taken
}

func (d *decoder) hash() (h Hash) {
	copy(h[:], d.bytes(sha256.Size))
	return h
}

func decodeRoot(root []byte) (pages []pageRef, err error) {
	d := decoder{rest: root}
	for d.more() {
		pages = append(pages, pageRef{d.hash(), d.number()})
	}
	if d.failed {
		return nil, errUnreadable
	}
	return pages, nil
}

// decodePage lets no path through that leads up or from the root.
func decodePage(entries []Entry, page []byte) ([]Entry, error) {
	for d := (decoder{rest: page}); d.more(); {
		e := Entry{Mode: fs.FileMode(d.number()), Size: d.number(), Unedited: d.number() != 0}
		pathBytes, objectBytes := d.number(), d.number()
		e.Path, e.Object, e.Hash = string(d.bytes(pathBytes)), string(d.bytes(objectBytes)), d.hash()
		kind := e.Mode &^ fs.ModePerm
		if d.failed || kind != 0 && kind != fs.ModeDir && kind != fs.ModeSymlink ||
			e.Path == "." || !filepath.IsLocal(e.Path) || path.Clean(e.Path) != e.Path || strings.Contains(e.Path, "\x00") {
			return nil, errUnreadable
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// KeptInside makes a link's absolute target in the tree a relative one, so that it holds for a copy.
func KeptInside(target, link, top string) string {
	if !filepath.IsAbs(target) {
		return target
	}
	above, _ := filepath.EvalSymlinks(filepath.Dir(target))
	for _, spelling := range []string{target, filepath.Join(above, filepath.Base(target))} {
		if inside, err := filepath.Rel(top, spelling); err == nil && filepath.IsLocal(inside) {
			relative, _ := filepath.Rel(path.Dir(link), inside) // both are from the top
			return relative
		}
	}
	return target
}
