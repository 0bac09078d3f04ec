package testkit

import "golang.org/x/sys/unix"

// Alive reports whether a process still runs. An orphan that nobody reaps does not.
func Alive(pid int) bool {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && int(info.Proc.P_pid) == pid && info.Proc.P_stat != zombie
}

func stopped(pid int) bool {
	const suspended = 4
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat == suspended
}
