package worktree

import (
	"context"
	"io/fs"
	"strings"
)

// A Stamp is what every write to a file alters. Its times are Unix nanoseconds.
type Stamp struct {
	Changed, Modified, Size int64
	Inode                   uint64
	Mode                    fs.FileMode
}

func (s stamp) exported() Stamp { return Stamp{s.changed, s.modified, s.size, s.inode, s.mode} }

// Lstat follows no link at the end of the path.
func Lstat(path string) (Stamp, error) {
	s, err := lstat(path)
	return s.exported(), err
}

// LstatAt is Lstat for a path from the folder with this descriptor.
func LstatAt(folder int, path string) (Stamp, error) {
	s, err := lstatAt(folder, path)
	return s.exported(), err
}

// Settled reports whether a further write would give another stamp.
func (s Stamp) Settled() bool { return stamp{changed: s.Changed}.settled() }

// Stamp is the file's at the listing.
func (f *File) Stamp() Stamp { return f.stamp.exported() }

// Staged returns the object that git's index has for a tracked file, and whether the
// file is known to be as it was then.
func (f *File) Staged() (object string, unedited bool) {
	if f.entry == nil {
		return "", false
	}
	return f.entry.object, f.entry.describes(f.stamp)
}

// Git runs a command of git that applies no filter, with these lines as its input.
func Git(ctx context.Context, top string, input []string, args ...string) (string, error) {
	return gitWithInput(ctx, top, strings.NewReader(strings.Join(input, "\n")), args...)
}
