package hook

import (
	"fmt"
	"os"
	"syscall"
)

// reopen opens for reading what is open for writing, even where a sandbox hides its path.
func reopen(file *os.File) (*os.File, error) {
	return os.OpenFile(fmt.Sprintf("/proc/self/fd/%d", file.Fd()), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
