package home

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ErrLocked means that a living process holds the lock.
var ErrLocked = errors.New("locked by another process")

// TryLock takes the lock at path. It is held until the file is closed or the
// process dies, so a lock that cannot be taken proves that its holder lives.
//
// It is one system call. gofrs/flock makes the same one but keeps the file to itself,
// and the daemon needs the file to write its pid there.
func TryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrLocked
		}
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return file, nil
}

// LockDaemon takes the daemon's lock, and notes this process as its holder.
func (h Home) LockDaemon() (*os.File, error) {
	lock, err := TryLock(h.DaemonLock())
	// A caller of Daemon holds the lock too, shared and for a moment.
	for began := time.Now(); errors.Is(err, ErrLocked) && time.Since(began) < time.Second; time.Sleep(time.Millisecond) {
		if _, runs := h.Daemon(); runs {
			break
		}
		lock, err = TryLock(h.DaemonLock())
	}
	if err == nil && lock.Truncate(0) == nil {
		_, _ = lock.WriteString(strconv.Itoa(os.Getpid()) + "\n") // a full disk must not stop the daemon
	}
	return lock, err
}

// Daemon reports whether a daemon holds the home, and its pid if it has noted one.
func (h Home) Daemon() (pid int, runs bool) {
	lock, err := os.Open(h.DaemonLock())
	if err != nil {
		return 0, false
	}
	defer lock.Close()
	if !errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return 0, false
	}
	text, _ := io.ReadAll(lock)
	pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
	return pid, true
}
