package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"taskd/internal/task"
)

// Folder is a folder that is held open, so that it can be found after a move.
type Folder struct {
	path string
	file *os.File
}

// Hold opens the folder at path.
func Hold(path string) (*Folder, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &Folder{path, file}, nil
}

// Close lets go of the folder.
func (f *Folder) Close() { f.file.Close() }

// Path returns where the folder is now. That is the path given to Hold for as long
// as it leads there.
func (f *Folder) Path() (path string, exists bool) {
	if IsAt(f.file, f.path) {
		return f.path, true
	}
	// A second look, in case the folder moved again between the two calls.
	for range 2 {
		if path, err := pathOf(f.file); err == nil && IsAt(f.file, path) {
			return path, true
		}
	}
	return "", false
}

// Check says what has become of a home that is no longer where it was.
func (f *Folder) Check() error {
	switch path, exists := f.Path(); {
	case !exists:
		return task.Errorf(task.Unavailable, "taskd's home %s was deleted, and its tasks and their output with it; the next call starts an empty one", f.path)
	case path != f.path:
		return task.Errorf(task.Unavailable, "taskd's home %s was moved to %s; its tasks are there, so set TASKD_HOME to that folder or move it back", f.path, path)
	}
	return nil
}

// IsAt reports whether path still leads to an open file.
func IsAt(file *os.File, path string) bool {
	info, err := file.Stat()
	return err == nil && LeadsTo(path, info)
}

// LeadsTo reports whether path leads to this file. Something must hold the file open,
// or a new one can have its number. A path that cannot be followed for another
// reason than absence counts as unchanged.
func LeadsTo(path string, file os.FileInfo) bool {
	found, err := os.Stat(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
	}
	return os.SameFile(found, file)
}

// pathsAbove lists every folder and link that the way to dir goes through.
func pathsAbove(dir string) (paths []string) {
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, path := range []string{dir, resolved} {
		for ; len(path) > 1; path = filepath.Dir(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
