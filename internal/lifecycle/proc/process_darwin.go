package proc

import (
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func selfPath() string {
	path, _ := os.Executable()
	return path
}

var bootID = sync.OnceValue(func() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
})

func niceness() int {
	nice, _ := syscall.Getpriority(syscall.PRIO_PROCESS, 0)
	return nice
}

func unblockSignals() (restore func()) {
	const setMask = 3
	set := func(mask uint32) (old uint32) {
		_, _, _ = syscall.RawSyscall(syscall.SYS___PTHREAD_SIGMASK, setMask, uintptr(unsafe.Pointer(&mask)), uintptr(unsafe.Pointer(&old)))
		return old
	}
	old := set(0)
	return func() { set(old) }
}

// awaitExit leaves the waiting to the caller's wait4, which holds a thread.
func awaitExit(int) {}

// GrowPipe does nothing: macOS sizes pipes by itself.
func GrowPipe(int, int) {}

func listProcesses() []process {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]process, len(all))
	for i := range all {
		table[i] = describe(&all[i])
	}
	return table
}

func inspect(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return describe(info), true
}

func describe(info *unix.KinfoProc) process {
	const zombie, exitingFlag = 5, 0x2000
	pid := int(info.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return process{
		pid: pid, parent: int(info.Eproc.Ppid), group: int(info.Eproc.Pgid), session: session,
		started: uint64(info.Proc.P_starttime.Nano()), zombie: info.Proc.P_stat == zombie,
		name: unix.ByteSliceToString(info.Proc.P_comm[:]), exiting: info.Proc.P_flag&exitingFlag != 0,
	}
}

// environmentOf returns the arguments and then the variables, each ended by NUL.
func environmentOf(pid int) []byte {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	return block
}

func argumentsOf(pid int) []byte { return environmentOf(pid) }

// caughtSignals has bit n-1 set if signal n has a handler.
func caughtSignals(pid int) uint64 {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return uint64(info.Proc.P_sigcatch)
}

// lastPid is 0, for unknown. One call lists all processes anyway.
func lastPid() int { return 0 }

// macOS shows no limit of another process, so there is no tag.
func tagFor(string) uint64 { return 0 }
func tagOf(int) uint64     { return 0 }
func tagChildren(string)   {}
func untag()               {}

// Pipe makes a blocking pipe that children do not inherit.
func Pipe(fds *[2]int) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	err := unix.Pipe(fds[:])
	if err == nil {
		unix.CloseOnExec(fds[0])
		unix.CloseOnExec(fds[1])
	}
	return err
}
