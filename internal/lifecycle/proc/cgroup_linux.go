package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const cgroupMount = "/sys/fs/cgroup"

// ownCgroup returns this process's path in the cgroup v1 hierarchy of a
// controller, or with none in cgroup v2. It is empty if there is no such hierarchy.
func ownCgroup(controller string) string {
	own, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(own)) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); len(fields) == 3 && fields[1] == controller {
			return fields[2]
		}
	}
	return ""
}

// DelegatedCgroup returns this process's cgroup v2 folder if it may make cgroups
// below it. Being able to write there is not enough, as root always is: systemd
// must have marked it, or the caller knows that its unit asks for delegation.
func DelegatedCgroup(unitDelegates bool) string {
	path := strings.TrimSuffix(ownCgroup(""), "/"+ownLeaf)
	if len(path) <= 1 {
		return ""
	}
	for _, mount := range []string{cgroupMount, cgroupMount + "/unified"} {
		dir := filepath.Join(mount, path)
		var stat unix.Statfs_t
		if unix.Statfs(dir, &stat) != nil || stat.Type != unix.CGROUP2_SUPER_MAGIC || unix.Access(dir, unix.W_OK) != nil {
			continue
		}
		if _, err := unix.Getxattr(dir, "user.delegate", nil); err == nil || unitDelegates {
			return dir
		}
	}
	return ""
}

// startInCgroup has the process born in a new cgroup, so that no child escapes
// before a move.
func startInCgroup(dir string, memory int64, attr *syscall.SysProcAttr, start func() (int, error)) (pid int, err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return 0, errors.New(err.Error()) // not wrapped: neither a missing program nor a shortage
	}
	defer func() {
		if err != nil {
			removeCgroup(dir)
		}
	}()
	if memory > 0 {
		if err := limitMemory(dir, memory); err != nil {
			return 0, fmt.Errorf("cannot set its memory limit: %s", err.Error())
		}
	}
	if attr.CgroupFD, err = unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		return 0, err
	}
	defer unix.Close(attr.CgroupFD)
	attr.UseCgroupFD = true
	defer func() { attr.UseCgroupFD = false }()
	return start()
}

// cgroupCost covers every process that was ever in the cgroup. Its peak includes
// cached files, so it stands in only after an out-of-memory kill, which leaves no
// parent to wait for the largest process.
func cgroupCost(dir string) (cpu time.Duration, peak int64) {
	cpu = time.Duration(numberAfter(readCgroup(dir, "cpu.stat"), "usage_usec ")) * time.Microsecond
	if numberAfter(readCgroup(dir, "memory.events"), oomKillsLabel) > 0 {
		peak = int64(numberAfter(readCgroup(dir, "memory.peak"), ""))
	}
	return cpu, peak
}

// cgroupProcessLimit is the lowest pids.max around this process.
func cgroupProcessLimit() uint64 {
	mount, path, lowest := cgroupMount, ownCgroup(""), uint64(math.MaxUint64)
	if legacy := ownCgroup("pids"); legacy != "" {
		mount, path = cgroupMount+"/pids", legacy
	}
	for ; ; path = filepath.Dir(path) {
		if limit := numberAfter(readCgroup(filepath.Join(mount, path), "pids.max"), ""); limit > 0 {
			lowest = min(lowest, limit)
		}
		if len(path) <= 1 {
			return lowest
		}
	}
}

func cgroupsBelow(dir string) []string {
	var dirs []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		return nil
	})
	return dirs
}

func cgroupMembers(dir string) []process {
	var members []process
	for _, cgroup := range cgroupsBelow(dir) {
		pids, _ := os.ReadFile(filepath.Join(cgroup, "cgroup.procs"))
		for field := range strings.FieldsSeq(string(pids)) {
			pid, _ := strconv.Atoi(field)
			if p, ok := inspect(pid); ok {
				members = append(members, p)
			}
		}
	}
	return members
}

func killCgroup(dir string) { _ = os.WriteFile(filepath.Join(dir, "cgroup.kill"), []byte("1"), 0) }

// occupied holds the cgroups in which a process outlived its task.
var occupied struct {
	sync.Mutex
	dirs []string
}

// removeCgroup also tries again each cgroup that was still occupied before, so
// that they do not pile up and no timer is needed.
func removeCgroup(dir string) {
	occupied.Lock()
	defer occupied.Unlock()
	occupied.dirs = slices.DeleteFunc(append(occupied.dirs, dir), removeIfEmpty)
}

func removeIfEmpty(dir string) (gone bool) {
	err := unix.Rmdir(dir)
	if err != nil {
		for _, below := range slices.Backward(cgroupsBelow(dir)) {
			err = unix.Rmdir(below)
		}
	}
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
