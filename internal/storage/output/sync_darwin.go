package output

import "golang.org/x/sys/unix"

// startWriting sends a file's data on its way to the disk, which is all that fsync does here.
func startWriting(fd int) error { return unix.Fsync(fd) }
