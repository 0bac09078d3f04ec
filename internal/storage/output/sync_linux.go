package output

import "golang.org/x/sys/unix"

// startWriting sends a file's data on its way to the disk.
func startWriting(fd int) error { return unix.SyncFileRange(fd, 0, 0, unix.SYNC_FILE_RANGE_WRITE) }
