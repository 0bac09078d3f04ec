package proc

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	maxrssUnit  = 1
	lsofTimeout = 2 * time.Second
)

// rusageInfo is struct rusage_info_v1 of <sys/resource.h>. Its times are ticks of
// the time base.
type rusageInfo struct {
	_                      [16]byte
	user, system           uint64
	_                      [4]uint64
	resident               uint64
	_                      [3]uint64
	childUser, childSystem uint64
	_                      [4]uint64
}

// rusageOf is proc_pid_rusage of libproc.
func rusageOf(pid int) (info rusageInfo) {
	const pidRusage, version = 9, 1
	_, _, _ = syscall.Syscall6(syscall.SYS_PROC_INFO, pidRusage, uintptr(pid), version, 0, uintptr(unsafe.Pointer(&info)), 0)
	return info
}

func cpuOf(members []process) time.Duration {
	frequency, err := unix.SysctlUint64("hw.tbfrequency")
	if err != nil {
		return 0
	}
	var ticks uint64
	for _, p := range members {
		info := rusageOf(p.pid)
		ticks += info.user + info.system + info.childUser + info.childSystem
	}
	return time.Duration(float64(ticks) / float64(frequency) * float64(time.Second))
}

func peakOf(pid int) int64 { return int64(rusageOf(pid).resident) }

// mayBeInherited is false: exec gives a process fresh counts.
func mayBeInherited(int64) bool { return false }

// listeningPorts asks lsof, which is part of macOS.
func listeningPorts(members []process) (ports []int) {
	if len(members) == 0 {
		return nil
	}
	pids := make([]string, len(members))
	for i, p := range members {
		pids[i] = strconv.Itoa(p.pid)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lsofTimeout)
	defer cancel()
	// It exits 1 when it finds nothing.
	fields, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-nP", "-a", "-p", strings.Join(pids, ","), "-iTCP", "-sTCP:LISTEN", "-Fn").Output()
	for field := range strings.FieldsSeq(string(fields)) {
		if port, err := strconv.Atoi(field[strings.LastIndexByte(field, ':')+1:]); err == nil {
			ports = append(ports, port)
		}
	}
	return ports
}

// blockedOn is nil: macOS shows a thread's system call only to a debugger.
func blockedOn(os.FileInfo, []process) *bool { return nil }
