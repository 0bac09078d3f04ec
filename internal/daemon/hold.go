package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"taskd/internal/storage/home"
)

const (
	// The home must be unchanged for quietPeriod before a file is made in it again.
	// Otherwise an `rm -r` that is under way would fail on that file.
	quietPeriod  = 100 * time.Millisecond
	quietTimeout = 2 * time.Second
	// restoreRetry paces a daemon that cannot make a file again, as for lack of inodes.
	restoreRetry = time.Second
)

// hold is what makes a process the daemon of a home: the folder, its lock and its socket.
type hold struct {
	home     home.Home
	log      *slog.Logger
	folder   *home.Folder
	lock     *os.File
	listener *home.Listener
	database map[string]os.FileInfo // the files that SQLite has open
}

func newHold(h home.Home, lock *os.File, log *slog.Logger) (*hold, error) {
	folder, err := home.Hold(h.Dir)
	if err != nil {
		return nil, err
	}
	listener, err := home.Listen(h.Socket())
	return &hold{home: h, log: log, folder: folder, lock: lock, listener: listener, database: map[string]os.FileInfo{}}, err
}

func (h *hold) release() {
	h.folder.Close()
	h.lock.Close()
}

// keep puts back what is deleted from the home, and calls lost when that cannot be done.
// It needs the database to be open. The function that it returns ends it.
func (h *hold) keep(ctx context.Context, lost func()) (stop func()) {
	for _, path := range []string{h.home.Database(), h.home.Database() + "-wal"} {
		if info, err := os.Stat(path); err == nil {
			h.database[path] = info
		}
	}
	changed := make(chan struct{}, 1)
	changed <- struct{}{} // for what happened before the watch began
	unwatch, err := home.Watch(h.home.Dir, func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	if err != nil {
		h.log.Warn("a move or deletion of the home will go unnoticed", "error", err)
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() {
		if err := h.follow(ctx, changed); err != nil {
			h.log.Error("giving up the home", "error", err)
			h.listener.LeaveFile() // an `rm -r` that has listed it would fail to find it
			lost()
		}
	})
	return func() {
		cancel()
		keeping.Wait()
		go unwatch() // closing an inotify descriptor waits for the kernel
	}
}

// follow returns why the home is lost, or nil when ctx ends.
func (h *hold) follow(ctx context.Context, changed <-chan struct{}) error {
	var again <-chan time.Time
	var missingSince time.Time
	var lastChange time.Time
	for failed := false; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-again:
		}
		if err := h.check(); err != nil {
			return err
		}
		if h.complete() {
			again, missingSince, failed = nil, time.Time{}, false
			continue
		}
		if missingSince.IsZero() {
			missingSince, lastChange = time.Now(), time.Time{}
		}
		if latest := h.lastChange(); (latest != lastChange || time.Since(missingSince) < quietPeriod) && time.Since(missingSince) < quietTimeout {
			again, lastChange = time.After(quietPeriod), latest
			continue
		}
		switch err := h.restore(); {
		case errors.Is(err, home.ErrLocked):
			return errors.New("its lock was deleted, and another daemon has taken the new one")
		case err == nil:
			h.log.Warn("put back what was deleted from the home")
			missingSince = time.Time{}
		case !failed:
			h.log.Error("cannot put back what was deleted from the home", "error", h.home.Unusable(err))
			failed = true
		}
		again = time.After(restoreRetry)
	}
}

// check fails where going on would write tasks to files that nobody can find.
func (h *hold) check() error {
	if err := h.folder.Check(); err != nil {
		return err
	}
	for path, file := range h.database {
		if !home.LeadsTo(path, file) {
			return fmt.Errorf("%s was deleted, moved or replaced", path)
		}
	}
	return nil
}

func (h *hold) complete() bool {
	_, outputsErr := os.Stat(h.home.Outputs())
	_, keepersErr := os.Stat(h.home.Keepers())
	return outputsErr == nil && keepersErr == nil && home.IsAt(h.lock, h.home.DaemonLock()) && h.listener.IsAt(h.home.Socket())
}

func (h *hold) lastChange() (latest time.Time) {
	for _, dir := range []string{h.home.Dir, h.home.Outputs(), h.home.Keepers()} {
		if info, err := os.Stat(dir); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}

// restore takes the lock first, since that guards the socket.
func (h *hold) restore() error {
	if !home.IsAt(h.lock, h.home.DaemonLock()) {
		lock, err := h.home.LockDaemon()
		if err != nil {
			return err
		}
		h.lock.Close()
		h.lock = lock
	}
	return errors.Join(h.listener.Restore(h.home.Socket()), h.home.Prepare())
}
