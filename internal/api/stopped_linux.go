package api

import (
	"bytes"
	"os"
	"strconv"
)

// isStopped reports whether a signal has stopped a process. One that a tracer holds does
// not count: under strace that is a process at work.
func isStopped(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" T "))
}
