package snapshot

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
)

const (
	// Content up to this size is hashed in memory, and written only if it is new.
	smallBytes = 1 << 20
	// Files that are synced at once share the file system's commits.
	syncsAtOnce = 32
)

// A Batch adds objects to a store that is held. None is seen there before it is on the disk.
type Batch struct {
	store        Store
	names, files []string // in the order of their coming
	added        map[string]bool
}

// Batch starts one. Its user ends with Discard.
func (s Store) Batch() *Batch { return &Batch{store: s, added: map[string]bool{}} }

func (b *Batch) has(name string) bool { return b.added[name] || b.store.has(name) }

func (b *Batch) newFile() string { return b.store.Path("tmp", rand.Text()) }

// adopt takes over a file in the store's tmp.
func (b *Batch) adopt(name, file string) {
	if b.has(name) {
		os.Remove(file)
		return
	}
	b.names, b.files, b.added[name] = append(b.names, name), append(b.files, file), true
}

func (b *Batch) put(name string, data []byte) error {
	if b.has(name) {
		return nil
	}
	file := b.newFile()
	if err := os.WriteFile(file, data, 0o600); err != nil {
		os.Remove(file)
		return err
	}
	b.adopt(name, file)
	return nil
}

// AddBytes adds content.
func (b *Batch) AddBytes(data []byte) (Hash, error) {
	hash := Hash(sha256.Sum256(data))
	return hash, b.put(hash.String(), data)
}

// Add adds so many bytes of content. It fails with io.ErrUnexpectedEOF if there are fewer.
func (b *Batch) Add(ctx context.Context, from io.Reader, size int64) (hash Hash, err error) {
	if size <= smallBytes {
		data := make([]byte, size)
		if _, err := io.ReadFull(from, data); errors.Is(err, io.EOF) {
			return hash, io.ErrUnexpectedEOF
		} else if err != nil {
			return hash, err
		}
		return b.AddBytes(data)
	}
	if err := CheckRoom(string(b.store), size); err != nil {
		return hash, err
	}
	file, err := os.OpenFile(b.newFile(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return hash, err
	}
	hash, copied, err := CopyHashing(ctx, WriteBehind(file), io.LimitReader(from, size))
	if err = errors.Join(err, file.Close()); err == nil && copied < size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		os.Remove(file.Name())
		return hash, err
	}
	b.adopt(hash.String(), file.Name())
	return hash, nil
}

// Link adds a file without a copy. Nothing may write to it afterwards.
func (b *Batch) Link(ctx context.Context, from *os.File) (hash Hash, err error) {
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() { startWriting(from) })
	if hash, _, err = CopyHashing(ctx, io.Discard, from); err != nil {
		return hash, err
	}
	file := b.newFile()
	if err = os.Link(from.Name(), file); err == nil {
		b.adopt(hash.String(), file)
	}
	return hash, err
}

// AddSnapshot adds the lists of entries whose content is in the batch or the store. It sorts them.
func (b *Batch) AddSnapshot(entries []Entry) (id Hash, err error) {
	root, pages := encode(entries)
	if id = sha256.Sum256(root); b.has(id.String() + rootKind) {
		return id, nil
	}
	for _, page := range pages {
		if err := b.put(Hash(sha256.Sum256(page)).String()+pageKind, page); err != nil {
			return id, err
		}
	}
	return id, b.put(id.String()+rootKind, root)
}

// Commit returns once the objects are in the store for good. The batch can then take more.
func (b *Batch) Commit() error {
	if len(b.files) == 0 {
		return nil
	}
	defer b.Discard()
	if err := Sync(b.files, os.Open); err != nil {
		return err
	}
	for ; len(b.files) > 0; b.names, b.files = b.names[1:], b.files[1:] {
		if err := syscall.Rename(b.files[0], b.store.object(b.names[0])); err != nil {
			return err
		}
	}
	return SyncFolder(b.store.Path("objects"))
}

// Discard removes what is not committed.
func (b *Batch) Discard() {
	for _, file := range b.files {
		os.Remove(file)
	}
	b.names, b.files = nil, nil
	clear(b.added)
}

// Sync hands files to the disk. On macOS it takes a SyncFolder to empty the disk's own cache.
func Sync(names []string, open func(string) (*os.File, error)) error {
	var next atomic.Int64
	var syncing sync.WaitGroup
	faults := make([]error, min(len(names), syncsAtOnce))
	for worker := range faults {
		syncing.Go(func() {
			for i := next.Add(1); i <= int64(len(names)) && faults[worker] == nil; i = next.Add(1) {
				file, err := open(names[i-1])
				if err == nil {
					err = errors.Join(syscall.Fsync(int(file.Fd())), file.Close())
				}
				faults[worker] = err
			}
		})
	}
	syncing.Wait()
	return errors.Join(faults...)
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
