package snapshot

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"taskd/internal/worktree"
)

// Save replaces a file of the store with a value. If it is durable, it outlasts a power cut.
func (s Store) Save(path string, value any, durable bool) error {
	file, err := os.OpenFile(s.Path("tmp", rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	if err = errors.Join(gob.NewEncoder(out).Encode(value), out.Flush()); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close(), os.MkdirAll(filepath.Dir(path), 0o700)); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
	} else if durable {
		return SyncFolder(filepath.Dir(path))
	}
	return err
}

// Load reads what Save wrote.
func Load(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(value)
}

// Key names a project's files in a store.
func Key(top string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(top))) }

// Now waits for the next tick of the clock that stamps files, and returns it. What was
// written before the call has an earlier stamp, and nothing that is written after it has.
func (s Store) Now() (int64, error) {
	var first int64
	for path := s.Path("lock"); ; {
		if err := os.Chtimes(path, time.Now(), time.Now()); err != nil {
			return 0, err
		}
		stamp, err := worktree.Lstat(path)
		switch {
		case err != nil || first != 0 && stamp.Changed != first:
			return stamp.Changed, err
		case first != 0:
			time.Sleep(time.Millisecond / 2)
		}
		first = stamp.Changed
	}
}
