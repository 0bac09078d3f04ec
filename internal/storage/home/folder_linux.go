package home

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func pathOf(file *os.File) (string, error) {
	return os.Readlink(fmt.Sprint("/proc/self/fd/", file.Fd()))
}

// Watch calls changed, from one goroutine, after an entry of dir was removed or
// renamed, or dir or a folder above it was moved. It costs nothing in between.
//
// fsnotify cannot leave out writes, so it would wake for every commit, and for every
// file made in the folders above.
func Watch(dir string, changed func()) (stop func(), err error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("inotify_init", err)
	}
	events := os.NewFile(uintptr(fd), "inotify")
	const itself = unix.IN_MOVE_SELF | unix.IN_DELETE_SELF
	for _, path := range pathsAbove(dir) {
		_, _ = unix.InotifyAddWatch(fd, path, itself|unix.IN_DONT_FOLLOW) // it may not be ours to read
	}
	if _, err := unix.InotifyAddWatch(fd, dir, itself|unix.IN_DELETE|unix.IN_MOVE); err != nil {
		events.Close()
		return nil, &os.PathError{Op: "watch", Path: dir, Err: err}
	}
	go func() {
		for buffer := make([]byte, 4096); ; changed() {
			if _, err := events.Read(buffer); err != nil {
				return
			}
		}
	}()
	return func() { events.Close() }, nil
}

// NetworkFileSystem names the kind of fs if other machines can share it.
func NetworkFileSystem(fs *unix.Statfs_t) string {
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC:
		return "NFS"
	case unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC:
		return "SMB"
	case unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC:
		return "AFS"
	case unix.CEPH_SUPER_MAGIC:
		return "Ceph"
	case 0x0bd00bd0:
		return "Lustre"
	case 0x47504653:
		return "GPFS"
	}
	return ""
}
