package proc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	maxThreads = 64 // of one process
	// A program waits for its input as descriptor 0, or as a terminal that it opened early.
	maxAwaited = 64
)

// blockedOn reports whether a thread sleeps in a system call that waits for input
// to be readable. It is nil if a process hides that: under Yama, only an ancestor
// may look.
func blockedOn(input os.FileInfo, members []process) *bool {
	blocked := new(false)
	for _, p := range members {
		for _, thread := range numberedEntries(procPath(p.pid, "task"), maxThreads) {
			call, err := os.ReadFile(procPath(p.pid, fmt.Sprintf("task/%d/syscall", thread)))
			if os.IsPermission(err) {
				blocked = nil
			}
			if slices.ContainsFunc(awaitedBy(p.pid, call), func(fd int) bool { return isInput(p, fd, input) }) {
				return new(true)
			}
		}
	}
	return blocked
}

func isInput(p process, fd int, input os.FileInfo) bool {
	info, err := os.Stat(procPath(p.pid, "fd/"+strconv.Itoa(fd)))
	if err != nil {
		return false
	}
	// /dev/tty, from which passwords are read, stands for the controlling terminal.
	device := func(info os.FileInfo) uint64 { return uint64(info.Sys().(*syscall.Stat_t).Rdev) } //nolint:unconvert // 32 bits on some systems
	return os.SameFile(info, input) || device(info) == unix.Mkdev(5, 0) && p.terminal != 0 && p.terminal == device(input)
}

// awaitedBy returns the descriptors that a line of /proc/PID/syscall waits to read.
func awaitedBy(pid int, call []byte) []int {
	var number int
	var first, second uint64
	if _, err := fmt.Sscanf(string(call), "%d %v %v", &number, &first, &second); err != nil {
		return nil // it runs
	}
	// Newer architectures have only the calls that take a signal mask.
	const poll, sel, epollWait = 7, 23, 232
	older := func(call int) bool { return runtime.GOARCH == "amd64" && number == call }
	switch {
	case number == unix.SYS_READ || number == unix.SYS_READV || number == unix.SYS_SPLICE:
		return []int{int(first)}
	case number == unix.SYS_PPOLL || older(poll):
		return polled(readMemory(pid, first, 8*min(second, maxAwaited)))
	case number == unix.SYS_PSELECT6 || older(sel):
		return selected(readMemory(pid, second, maxAwaited/8), min(first, maxAwaited))
	case number == unix.SYS_EPOLL_PWAIT || number == unix.SYS_EPOLL_PWAIT2 || older(epollWait):
		return registered(readProc(pid, fmt.Sprint("fdinfo/", first)))
	}
	return nil
}

// readMemory leaves zero what it cannot read.
func readMemory(pid int, address, size uint64) []byte {
	data := make([]byte, size)
	if memory, err := os.Open(procPath(pid, "mem")); err == nil {
		_, _ = memory.ReadAt(data, int64(address))
		memory.Close()
	}
	return data
}

func polled(list []byte) (fds []int) {
	for entry := range slices.Chunk(list, 8) {
		if binary.NativeEndian.Uint16(entry[4:])&unix.POLLIN != 0 {
			fds = append(fds, int(int32(binary.NativeEndian.Uint32(entry))))
		}
	}
	return fds
}

func selected(set []byte, count uint64) (fds []int) {
	for fd := range int(count) {
		if binary.NativeEndian.Uint64(set)>>fd&1 != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

func registered(epollInfo []byte) (fds []int) {
	for line := range bytes.Lines(epollInfo) {
		var fd, events int
		if _, err := fmt.Sscanf(string(line), "tfd: %d events: %x", &fd, &events); err == nil && fd < maxAwaited && events&unix.EPOLLIN != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}
