package snapshot

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"taskd/internal/task"
)

// The endings of objects' names. Content has none.
const rootKind, pageKind = ".root", ".page"

// A Store is a folder with the snapshots of one submitter. Several processes may use it.
//
// A page is there only if all its content is, and a root only if all its pages are. So
// one look tells that a snapshot is whole.
type Store string

// ErrGone is for a snapshot that a store does not have.
var ErrGone = task.Errorf(task.NotFound, "the snapshot is no longer kept")

// Path is of a file or folder in the store.
func (s Store) Path(parts ...string) string { return filepath.Join(string(s), filepath.Join(parts...)) }

func (s Store) object(name string) string { return string(s) + "/objects/" + name }

func (s Store) has(name string) bool { return syscall.Access(s.object(name), syscall.F_OK) == nil }

// Has reports whether the whole snapshot is here.
func (s Store) Has(id Hash) bool { return s.has(id.String() + rootKind) }

// HasContent reports whether a file with this hash is here.
func (s Store) HasContent(hash Hash) bool { return s.has(hash.String()) }

// Hold makes the store if need be, and keeps Sweep away until the file is closed.
func (s Store) Hold() (io.Closer, error) {
	for _, folder := range []string{"objects", "tmp", "pins"} {
		if err := os.MkdirAll(s.Path(folder), 0o700); err != nil {
			return nil, err
		}
	}
	return Lock(s.Path("lock"), syscall.LOCK_SH)
}

// Lock takes a flock, until the file is closed.
func Lock(path string, how int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(file.Fd()), how)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// list reads a root or a page.
func (s Store) list(hash Hash, kind string) ([]byte, error) {
	data, err := os.ReadFile(s.object(hash.String() + kind))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrGone
	} else if err == nil && sha256.Sum256(data) != hash {
		return nil, s.discard(hash.String() + kind)
	}
	return data, err
}

func (s Store) pages(id Hash) ([]pageRef, error) {
	root, err := s.list(id, rootKind)
	if err != nil {
		return nil, err
	}
	return decodeRoot(root)
}

func (s Store) appendPage(entries []Entry, hash Hash) ([]Entry, error) {
	page, err := s.list(hash, pageKind)
	if err != nil {
		return nil, err
	}
	return decodePage(entries, page)
}

// Entries returns those of a snapshot, sorted by path.
func (s Store) Entries(id string) (entries []Entry, err error) {
	hash, err := ParseHash(id)
	if err != nil {
		return nil, err
	}
	pages, err := s.pages(hash)
	entries = make([]Entry, 0, len(pages)*usualPageEntries)
	for i := 0; i < len(pages) && err == nil; i++ {
		entries, err = s.appendPage(entries, pages[i].hash)
	}
	return entries, err
}

const bufferBytes = 1 << 20

var buffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}

// writeHashing does both at once for long data, since they take about as long.
func writeHashing(to io.Writer, sum hash.Hash, data []byte) error {
	if len(data) < bufferBytes/4 || to == io.Discard {
		sum.Write(data)
	} else {
		var hashing sync.WaitGroup
		defer hashing.Wait()
		hashing.Go(func() { sum.Write(data) })
	}
	_, err := to.Write(data)
	return err
}

// CopyHashing copies until the end of from, or of ctx.
func CopyHashing(ctx context.Context, to io.Writer, from io.Reader) (hash Hash, size int64, err error) {
	buffer, sum := buffers.Get().(*[bufferBytes]byte), sha256.New()
	defer buffers.Put(buffer)
	for ctx.Err() == nil {
		n, readErr := from.Read(buffer[:])
		if size += int64(n); n > 0 {
			err = writeHashing(to, sum, buffer[:n])
		}
		if errors.Is(readErr, io.EOF) && err == nil {
			return Hash(sum.Sum(nil)), size, nil
		} else if readErr != nil || err != nil {
			return hash, size, errors.Join(readErr, err)
		}
	}
	return hash, size, ctx.Err()
}

// Copy writes content out. After an error, what it has written is not to be used.
func (s Store) Copy(ctx context.Context, to io.Writer, hash Hash) error {
	file, err := os.Open(s.object(hash.String()))
	if errors.Is(err, fs.ErrNotExist) {
		return s.discard(hash.String())
	} else if err != nil {
		return err
	}
	defer file.Close()
	found, _, err := CopyHashing(ctx, to, file)
	if err == nil && found != hash {
		return s.discard(hash.String())
	}
	return err
}

// Text returns short content, such as a link's target.
func (s Store) Text(e *Entry) (string, error) {
	if e.Size > mostListBytes {
		return "", errUnreadable
	}
	var text strings.Builder
	err := s.Copy(context.Background(), &text, e.Hash)
	return text.String(), err
}

// Verify reads all of a snapshot, so that what is damaged is discarded.
func (s Store) Verify(ctx context.Context, id string) error {
	entries, err := s.Entries(id)
	for i := 0; i < len(entries) && err == nil; i++ {
		if !entries[i].Mode.IsDir() {
			err = s.Copy(ctx, io.Discard, entries[i].Hash)
		}
	}
	return err
}

// discard removes a damaged object with all that lists it, so that the next snapshot brings it again.
func (s Store) discard(name string) error {
	os.Remove(s.object(name))
	names, _ := namesIn(s.Path("objects"))
	for _, kind := range []string{pageKind, rootKind} {
		for _, other := range names {
			if strings.HasSuffix(other, kind) && s.lacksPart(other, kind) {
				os.Remove(s.object(other))
			}
		}
	}
	return task.Errorf(task.Damaged, "a file of the snapshot was damaged in %s", s)
}

func (s Store) lacksPart(name, kind string) bool {
	data, _ := os.ReadFile(s.object(name))
	if kind == rootKind {
		pages, _ := decodeRoot(data)
		return slices.ContainsFunc(pages, func(p pageRef) bool { return !s.has(p.hash.String() + pageKind) })
	}
	entries, _ := decodePage(nil, data)
	return slices.ContainsFunc(entries, func(e Entry) bool { return !e.Mode.IsDir() && !s.has(e.Hash.String()) })
}

func namesIn(folder string) ([]string, error) {
	file, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(-1)
}

// WithInputs returns the entries of a snapshot, with what the tasks before it have returned.
func (s Store) WithInputs(id string, inputs []task.Results) ([]Entry, error) {
	entries, err := s.Entries(id)
	if err != nil || len(inputs) == 0 {
		return entries, err
	}
	byPath, own := map[string]Entry{}, map[string]Entry{}
	for _, e := range entries {
		byPath[e.Path], own[e.Path] = e, e
	}
	for _, input := range inputs {
		returned, err := s.Entries(input.ID)
		if errors.Is(err, ErrGone) && !input.Late {
			continue // they have expired, and the snapshot may have them
		} else if err != nil {
			return nil, err
		}
		for _, e := range returned {
			if was, has := own[e.Path]; (!has || input.Late) && !InGit(e.Path) {
				e.Object, e.Unedited = was.Object, was.Unedited && was.Hash == e.Hash
				byPath[e.Path] = e
			}
		}
	}
	entries = slices.SortedFunc(maps.Values(byPath), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	// A file or link gives way to a folder of its name.
	folders := map[string]bool{}
	for _, e := range entries {
		for name := filepath.Dir(e.Path); name != "." && !folders[name]; name = filepath.Dir(name) {
			folders[name] = true
		}
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return folders[e.Path] && !e.Mode.IsDir() }), nil
}

// CheckRoom refuses a write that would leave a database on the same disk no room.
func CheckRoom(folder string, bytes int64) error {
	var disk syscall.Statfs_t
	if bytes <= smallBytes || syscall.Statfs(folder, &disk) != nil || disk.Blocks == 0 {
		return nil
	}
	block := uint64(disk.Bsize)
	if disk.Bavail*block < uint64(bytes)+min(disk.Blocks*block/20, 64<<20) {
		return syscall.ENOSPC
	}
	return nil
}

// IsFull reports whether a disk or a quota had no room.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || task.DiskFull.Is(err)
}

// Explain words a lack of room in a folder, and leaves other errors as they are.
func Explain(err error, folder string) error {
	if IsFull(err) && !task.DiskFull.Is(err) {
		return task.Errorf(task.DiskFull, "the disk of %s is full; free some space there", folder)
	}
	return err
}
