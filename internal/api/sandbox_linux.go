package api

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sandboxInits are the programs that stand as process 1 in a sandbox.
var sandboxInits = map[string]string{
	"bwrap":               "a bubblewrap sandbox",
	"codex-linux-sandbox": "Codex's sandbox",
	"apply-seccomp":       "Claude Code's sandbox",
	"firejail":            "a Firejail sandbox",
}

func systemSandbox() string {
	commandLine, _ := os.ReadFile("/proc/1/cmdline")
	first, _, _ := strings.Cut(string(commandLine), "\x00")
	if name, known := sandboxInits[filepath.Base(first)]; known {
		return name + " (" + filepath.Base(first) + " is process 1)"
	}
	// Both of the other kinds give up new privileges.
	if restricted, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0); restricted != 1 {
		return ""
	}
	if belowBubblewrap() {
		return "a bubblewrap sandbox"
	}
	if underLandlock() {
		return "a Landlock sandbox"
	}
	return ""
}

// belowBubblewrap finds a sandbox that has no process 1, or no /proc, of its own.
func belowBubblewrap() bool {
	for pid := "self"; pid != "0"; {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		end := strings.LastIndexByte(string(stat), ')')
		stateAndParent := strings.Fields(string(stat[end+1:]))
		if len(stateAndParent) < 2 {
			return false
		}
		if strings.HasSuffix(string(stat[:end+1]), " (bwrap)") {
			return true
		}
		pid = stateAndParent[1]
	}
	return false
}

// underLandlock counts the rulesets that a thread can still take on, since the kernel
// does not say how many it has. The thread ends with the count.
func underLandlock() bool {
	const maxRulesets = 16
	handled := uint64(unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK) // the first field of a ruleset's attributes
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return false
	}
	defer unix.Close(int(ruleset))
	refusal := make(chan unix.Errno)
	go func() {
		runtime.LockOSThread()
		var errno unix.Errno
		for n := 0; n < maxRulesets && errno == 0; n++ {
			_, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
		}
		refusal <- errno
	}()
	return <-refusal == unix.E2BIG
}
