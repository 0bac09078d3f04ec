package hook

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// reopen opens for reading what is open for writing. Here /dev/fd would only duplicate it.
func reopen(file *os.File) (*os.File, string, error) {
	path := new([unix.PathMax]byte)
	var pinned runtime.Pinner // its address passes as an integer
	pinned.Pin(path)
	defer pinned.Unpin()
	if _, err := unix.FcntlInt(file.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(path)))); err != nil {
		return nil, "", err
	}
	name := unix.ByteSliceToString(path[:])
	reader, err := os.Open(name)
	return reader, name, err
}
