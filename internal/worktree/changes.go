package worktree

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ChangedSince reports whether a file may have been written, added or removed between
// that time and the listing. It goes by the times of files and folders, so it needs no
// look before a run. What was written to ignored paths is no change.
func (l *Listing) ChangedSince(t time.Time) bool { return l.changedSince(t, true) }

// KnownChangedSince is ChangedSince, but for a file that came and went between two listings.
func (l *Listing) KnownChangedSince(t time.Time) bool { return l.changedSince(t, false) }

func (l *Listing) changedSince(t time.Time, unseenToo bool) bool {
	for i := range l.Files {
		f := &l.Files[i]
		if f.Inside == nil && f.stamp.changedSince(t) || f.Inside != nil && f.Inside.changedSince(t, unseenToo) {
			return true
		}
	}
	for name, folder := range l.folders {
		if folder.changedSince(t) && (l.hasLost(name) || unseenToo && !l.gainedIgnored(name)) {
			return true
		}
	}
	return false
}

// noteLosses finds the files that have gone since the last listing.
func (l *Listing) noteLosses(last *Listing) {
	for name := range l.missing {
		if last == nil || !last.missing[name] {
			l.lost = append(l.lost, name)
		}
	}
	if last == nil {
		return
	}
	for i := range last.Files {
		if f := &last.Files[i]; !f.Tracked && !l.has(f.Path) {
			l.lost = append(l.lost, f.Path)
		}
	}
}

func (l *Listing) has(name string) bool {
	_, found := slices.BinarySearchFunc(l.Files, name, func(f File, name string) int { return strings.Compare(f.Path, name) })
	return found
}

// hasLost reports whether a file has gone from the folder, alone or with the folders between.
func (l *Listing) hasLost(folder string) bool {
	return slices.ContainsFunc(l.lost, func(name string) bool {
		for name = parent(name); name != "." && !l.folders[name].mode.IsDir(); {
			name = parent(name)
		}
		return name == folder
	})
}

// gainedIgnored reports whether an ignored entry, such as a new __pycache__, is young
// enough to be the folder's last change.
func (l *Listing) gainedIgnored(folder string) bool {
	entries, _ := os.ReadDir(filepath.Join(l.Top, folder))
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		name := path.Join(folder, e.Name())
		if name == ".git" || l.has(name) || l.folders[name].mode.IsDir() {
			return false
		}
		ignored, err := lstat(filepath.Join(l.Top, name))
		return err == nil && ignored.changed >= l.folders[folder].changed
	})
}
