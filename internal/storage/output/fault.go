package output

import (
	"errors"
	"path/filepath"
	"syscall"
)

// Fault says why output could not be stored, the last time that it could not. It
// is empty if nothing but a quota has dropped any.
func (w *Writer) Fault() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.fault
}

func (w *Writer) noteFault(err error) {
	var errno syscall.Errno
	if !errors.As(err, &errno) {
		return
	}
	fault := errno.Error()
	var disk syscall.Statfs_t
	if errno == syscall.ENOSPC && syscall.Statfs(filepath.Dir(w.path), &disk) == nil && disk.Files > 0 && disk.Ffree == 0 {
		fault = "no inodes left on device"
	}
	w.update(func() { w.fault = fault })
}
