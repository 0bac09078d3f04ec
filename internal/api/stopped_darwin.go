package api

import "golang.org/x/sys/unix"

// isStopped reports whether a signal has stopped a process.
func isStopped(pid int) bool {
	const stopped = 4
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat == stopped
}
