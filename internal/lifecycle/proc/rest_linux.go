package proc

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseProgram unmaps the pages of the program's file. They stay in the kernel's
// cache, as those of a program that is not running, and come back on their next use.
// A mapping with a page of its own, such as a relocated one, is left alone.
func releaseProgram() {
	program, err := os.Readlink(selfPath())
	if err != nil {
		return
	}
	var start, end uintptr
	var mode string
	var unchanged [][2]uintptr
	for line := range bytes.Lines(readProc(os.Getpid(), "smaps")) {
		switch {
		case bytes.HasSuffix(line, []byte(" "+program+"\n")):
			_, _ = fmt.Sscanf(string(line), "%x-%x %s", &start, &end, &mode)
		case bytes.HasPrefix(line, []byte("Anonymous:")):
			if strings.HasPrefix(mode, "r-") && fieldAfter(line, "Anonymous:") == "0" {
				unchanged = append(unchanged, [2]uintptr{start, end - start})
			}
			mode = ""
		}
	}
	for _, mapping := range unchanged {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, mapping[0], mapping[1], unix.MADV_DONTNEED)
	}
}
