package hook

import (
	"fmt"
	"os"
	"syscall"
)

// reopen opens for reading what is open for writing, even where a sandbox hides its path.
func reopen(file *os.File) (reader *os.File, path string, err error) {
	link := fmt.Sprintf("/proc/self/fd/%d", file.Fd())
	if path, err = os.Readlink(link); err == nil {
		reader, err = os.OpenFile(link, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	}
	return reader, path, err
}
