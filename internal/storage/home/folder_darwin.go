package home

import (
	"errors"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

func pathOf(file *os.File) (string, error) {
	path := make([]byte, unix.PathMax)
	var pin runtime.Pinner
	pin.Pin(&path[0]) // fcntl takes the address as an integer
	defer pin.Unpin()
	_, err := unix.FcntlInt(file.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(&path[0]))))
	return unix.ByteSliceToString(path), err
}

// Watch calls changed, from one goroutine, after an entry of dir was made, removed or
// renamed, or dir or a folder above it was moved. It costs nothing in between.
func Watch(dir string, changed func()) (stop func(), err error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return nil, os.NewSyscallError("kqueue", err)
	}
	fds := []int{queue}
	release := func() {
		for _, fd := range fds {
			unix.Close(fd)
		}
	}
	register := func(event unix.Kevent_t) error {
		_, err := unix.Kevent(queue, []unix.Kevent_t{event}, nil, nil)
		return err
	}
	watch := func(path string, mode int, notes uint32) error {
		fd, err := unix.Open(path, unix.O_EVTONLY|unix.O_CLOEXEC|mode, 0)
		if err != nil {
			return err
		}
		fds = append(fds, fd)
		return register(unix.Kevent_t{Ident: uint64(fd), Filter: unix.EVFILT_VNODE, Flags: unix.EV_ADD | unix.EV_CLEAR, Fflags: notes})
	}
	const itself = unix.NOTE_RENAME | unix.NOTE_DELETE
	for _, path := range pathsAbove(dir) {
		_ = watch(path, unix.O_SYMLINK, itself) // it may not be ours to read
	}
	if err := errors.Join(watch(dir, 0, itself|unix.NOTE_WRITE), register(unix.Kevent_t{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD})); err != nil {
		release()
		return nil, &os.PathError{Op: "watch", Path: dir, Err: err}
	}
	stopped := make(chan struct{})
	go func() {
		defer release()
		for events := make([]unix.Kevent_t, 1); ; {
			if _, err := unix.Kevent(queue, nil, events, nil); errors.Is(err, unix.EINTR) {
				continue
			} else if err != nil || events[0].Filter == unix.EVFILT_USER {
				<-stopped
				return
			}
			changed()
		}
	}()
	return func() {
		_ = register(unix.Kevent_t{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER})
		close(stopped)
	}, nil
}

// NetworkFileSystem names the kind of fs if other machines can share it.
func NetworkFileSystem(fs *unix.Statfs_t) string {
	if fs.Flags&unix.MNT_LOCAL != 0 {
		return ""
	}
	return unix.ByteSliceToString(fs.Fstypename[:])
}
