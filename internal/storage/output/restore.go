package output

import (
	"os"
	"path/filepath"
)

// Restore writes the file again if it, or its folder, was deleted while the task
// runs. All of it is still there, behind the open descriptor. It is called before
// a read and not at each spill, which would keep `rm -r` from removing a home.
func (w *Writer) Restore() {
	if _, err := os.Lstat(w.path); os.IsNotExist(err) {
		w.spillWith(w.restore)
	}
}

func (w *Writer) restore() {
	if _, err := os.Lstat(w.path); w.file == nil || !os.IsNotExist(err) {
		return
	}
	file, err := create(w.path, os.O_EXCL)
	if err == nil {
		if _, err = w.copyRange(file, 0, w.layout.Stored); err != nil {
			os.Remove(w.path)
		}
	}
	if err == nil {
		w.update(func() { w.file, file = file, w.file })
	}
	file.Close()
	w.noteFault(err)
}

// create makes a missing folder too, but not a missing home.
func create(path string, flags int) (*os.File, error) {
	flags |= os.O_RDWR | os.O_CREATE
	file, err := os.OpenFile(path, flags, 0o600)
	if os.IsNotExist(err) && os.Mkdir(filepath.Dir(path), 0o700) == nil {
		return os.OpenFile(path, flags, 0o600)
	}
	return file, err
}
