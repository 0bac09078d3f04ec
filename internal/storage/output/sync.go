package output

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// syncDelay gathers files for one pass, and leaves the disk time to finish within 2 s.
const syncDelay = 500 * time.Millisecond

// Each sync under way takes a thread.
var syncs = make(chan struct{}, 4)

// Sync returns once the files, which share a folder, would survive a power cut.
// It waits for no other data on their disk, and passes over one that was removed.
func Sync(paths ...string) error {
	syncs <- struct{}{}
	defer func() { <-syncs }()
	// With all writes started first, the files share one commit of the file system.
	_ = eachFile(paths, startWriting)
	err := eachFile(paths, unix.Fsync)
	folder, openErr := os.Open(filepath.Dir(paths[0]))
	if openErr != nil {
		return cmp.Or(err, openErr)
	}
	defer folder.Close()
	return cmp.Or(err, folder.Sync()) // on macOS, only this empties the drive's cache
}

func eachFile(paths []string, do func(fd int) error) (failure error) {
	for _, path := range paths {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err == nil {
			err = do(fd)
			unix.Close(fd)
		}
		if !os.IsNotExist(err) {
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}

// Sync spills the buffer and syncs the file. A failure becomes the writer's Fault.
func (w *Writer) Sync() {
	w.Flush()
	if w.Stored() > 0 {
		w.noteFault(Sync(w.path))
	}
}

// Syncer syncs the files of one folder together and in the background, so that
// nobody waits for the disk. Its zero value is ready.
type Syncer struct {
	// passing is held for a whole pass. It is taken before mu.
	passing sync.Mutex

	mu      sync.Mutex // guards pending
	pending map[string]bool
}

// Add has the file synced soon.
func (s *Syncer) Add(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil {
		s.pending = map[string]bool{}
		time.AfterFunc(syncDelay, s.Flush)
	}
	s.pending[path] = true
}

// Flush returns once all that was added is synced.
func (s *Syncer) Flush() {
	s.passing.Lock()
	defer s.passing.Unlock()
	s.mu.Lock()
	paths := slices.Sorted(maps.Keys(s.pending))
	s.pending = nil
	s.mu.Unlock()
	if len(paths) > 0 {
		_ = Sync(paths...) // what a failure loses shows as a file that is too short
	}
}
