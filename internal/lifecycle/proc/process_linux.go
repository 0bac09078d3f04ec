package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// selfPath is this program, even after an upgrade has replaced its file.
func selfPath() string { return "/proc/self/exe" }

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
})

func niceness() int {
	priority, _ := syscall.Getpriority(syscall.PRIO_PROCESS, 0)
	return 20 - priority
}

func unblockSignals() (restore func()) {
	var none, old unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &none, &old)
	return func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &old, nil) }
}

// awaitExit waits for a child without holding a thread. On a kernel without
// pidfds it returns at once, and the caller's wait4 blocks.
func awaitExit(pid int) {
	fd, err := unix.PidfdOpen(pid, unix.PIDFD_NONBLOCK)
	if err != nil {
		return
	}
	file := os.NewFile(uintptr(fd), "pidfd")
	defer file.Close()
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Read(func(fd uintptr) bool {
			n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			return n != 0
		})
	}
}

// GrowPipe lets a task that writes fast run further ahead of its reader.
func GrowPipe(fd, size int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, size) }

func listProcesses() []process {
	var table []process
	for _, pid := range numberedEntries("/proc", 0) {
		if p, ok := inspect(pid); ok {
			table = append(table, p)
		}
	}
	return table
}

var lastPidGauge = sync.OnceValue(func() gauge { return openGauge("/proc/sys/kernel/ns_last_pid") })

// lastPid is the pid that was given out last, or 0 if the kernel does not tell.
func lastPid() int { return int(numberAfter(lastPidGauge().read(), "")) }

// inspect reads /proc/PID/stat, whose fields proc(5) lists.
func inspect(pid int) (process, bool) {
	fd, err := unix.Open(procPath(pid, "stat"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return process{}, false
	}
	defer unix.Close(fd)
	var buffer [1024]byte
	n, _ := unix.Read(fd, buffer[:])
	stat := buffer[:max(n, 0)]
	nameEnd := bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[nameEnd+1:]))
	const state, parent, group, session, terminal, flags, times, threads, started, exitSignal = 0, 1, 2, 3, 4, 6, 11, 17, 19, 35
	if len(fields) <= exitSignal {
		return process{}, false
	}
	const exitingFlag, clockTick = 4, 10 * time.Millisecond
	number := func(i int) int { n, _ := strconv.Atoi(fields[i]); return n }
	alone := number(threads) <= 1
	return process{
		pid: pid, parent: number(parent), group: number(group), session: number(session),
		name: string(stat[bytes.IndexByte(stat, '(')+1 : nameEnd]), started: uint64(number(started)), terminal: uint64(number(terminal)),
		cpu:      time.Duration(number(times)+number(times+1)+number(times+2)+number(times+3)) * clockTick,
		runnable: fields[state] == "R", exiting: number(flags)&exitingFlag != 0 && alone, zombie: fields[state] == "Z" && alone,
		thread: number(exitSignal) < 0,
	}, true
}

func environmentOf(pid int) []byte { return readProc(pid, "environ") }

func argumentsOf(pid int) []byte { return readProc(pid, "cmdline") }

// caughtSignals has bit n-1 set if signal n has a handler.
func caughtSignals(pid int) uint64 {
	mask, _ := strconv.ParseUint(fieldAfter(readProc(pid, "status"), "SigCgt:"), 16, 64)
	return mask
}

func cpuOf(members []process) (sum time.Duration) {
	for _, p := range members {
		sum += p.cpu
	}
	return sum
}

const maxrssUnit = 1 << 10

func peakIn(status []byte) int64 { return int64(numberAfter(status, "VmHWM:")) * maxrssUnit }

func peakOf(pid int) int64 { return peakIn(readProc(pid, "status")) }

var ownStatus = sync.OnceValue(func() gauge { return openGauge("/proc/self/status") })

// ownPeak is the last reading. A peak only grows, so most calls need no other.
var ownPeak atomic.Int64

// mayBeInherited reports whether a child can owe this peak to this process.
func mayBeInherited(peak int64) bool {
	const lag = 1 << 20 // between the kernel's counts of pages
	if peak > ownPeak.Load()+lag {
		ownPeak.Store(peakIn(ownStatus().read()))
	}
	return peak <= ownPeak.Load()+lag
}

// Pipe makes a blocking pipe that children do not inherit.
func Pipe(fds *[2]int) error { return unix.Pipe2(fds[:], unix.O_CLOEXEC) }
