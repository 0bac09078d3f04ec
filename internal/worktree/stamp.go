package worktree

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// A stamp is what every write to a file alters. No program can set changed back.
type stamp struct {
	changed, modified int64 // Unix nanoseconds
	size              int64
	inode             uint64
	mode              fs.FileMode
}

func lstat(path string) (stamp, error) { return lstatAt(unix.AT_FDCWD, path) }

func lstatAt(folder int, path string) (stamp, error) {
	var s unix.Stat_t
	if err := unix.Fstatat(folder, path, &s, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stamp{}, err
	}
	mode := fs.FileMode(s.Mode) & fs.ModePerm
	switch s.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return stamp{s.Ctim.Nano(), s.Mtim.Nano(), s.Size, s.Ino, mode}, nil
}

// changedSince allows for the clock of files, which lags by up to a tick. Some file
// systems keep only every other second.
func (s stamp) changedSince(t time.Time) bool {
	lag := clockTick()
	if s.changed%1e9 == 0 {
		lag += 2 * time.Second
	}
	return s.changed+int64(lag) >= t.UnixNano()
}

// settled reports whether a further write would give another stamp.
func (s stamp) settled() bool { return !s.changedSince(time.Now().Add(-clockTick())) }
