package proc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"taskd/internal/task"
)

// ownLeaf is the cgroup, beside those of the tasks, for the daemon and its keepers.
// A cgroup that hands the memory controller down may hold no process itself.
const ownLeaf = "daemon"

const memoryRemedy = "start the daemon with `taskd service install` under systemd 254 or later, or with " +
	"`systemd-run --user --scope -p Delegate=yes taskd serve --service`"

func readCgroup(dir, name string) []byte {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return text
}

// writeCgroup does not create a file, which would hide that a controller is missing.
func writeCgroup(dir, name, value string) error {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(value)
	return err
}

func listsMemory(dir, name string) bool {
	return slices.Contains(strings.Fields(string(readCgroup(dir, name))), "memory")
}

// EnableMemory has the cgroups below the delegated one count and limit memory, or
// says why they cannot. The daemon calls it before it starts a keeper, and again
// for each task with a limit.
func EnableMemory(delegated string) error {
	refuse := func(why string) error {
		return task.Errorf(task.Invalid, "a memory limit needs a cgroup with the memory controller, and %s; %s, or leave the limit out", why, memoryRemedy)
	}
	leaf := filepath.Join(delegated, ownLeaf)
	inLeaf := strings.HasSuffix(leaf, ownCgroup(""))
	switch {
	case delegated == "":
		return refuse("none is delegated to the daemon")
	case listsMemory(delegated, "cgroup.subtree_control"):
		return nil
	case !listsMemory(delegated, "cgroup.controllers"):
		return refuse(delegated + " does not have that controller")
	case !inLeaf && strings.HasSuffix(delegated, ".service"):
		// systemd would start the next daemon in this same cgroup, and fail.
		return refuse("this service does not run in a subgroup (DelegateSubgroup=" + ownLeaf + ")")
	}
	if pid := strconv.Itoa(os.Getpid()); string(readCgroup(delegated, "cgroup.procs")) == pid+"\n" {
		_ = os.Mkdir(leaf, 0o700)
		_ = writeCgroup(leaf, "cgroup.procs", pid)
	}
	if writeCgroup(delegated, "cgroup.subtree_control", "+memory") != nil {
		return refuse(delegated + " cannot hand it down while it holds other processes")
	}
	return nil
}

// limitMemory makes the limit one for the tree as a whole: swap does not stretch
// it, and the kernel kills all of the tree or nothing.
func limitMemory(dir string, size int64) error {
	swapErr := writeCgroup(dir, "memory.swap.max", "0")
	if errors.Is(swapErr, fs.ErrNotExist) {
		swapErr = nil // a kernel that does not count swap
	}
	return errors.Join(writeCgroup(dir, "memory.max", strconv.FormatInt(size, 10)), writeCgroup(dir, "memory.oom.group", "1"), swapErr)
}

const oomKillsLabel = "oom_kill "

// sharedEvents counts the kills in the nearest memory cgroup around this process.
var sharedEvents = sync.OnceValue(func() gauge {
	mount, path, name := cgroupMount, ownCgroup(""), "memory.events"
	if legacy := ownCgroup("memory"); legacy != "" {
		mount, path, name = cgroupMount+"/memory", legacy, "memory.oom_control"
	}
	for ; ; path = filepath.Dir(path) {
		if events := openGauge(filepath.Join(mount, path, name)); events >= 0 || len(path) <= 1 {
			return events
		}
	}
})

func sharedOOMKills() uint64 { return numberAfter(sharedEvents().read(), oomKillsLabel) }

// explainedKills is the shared count up to which each kill has its tree.
var explainedKills struct {
	sync.Mutex
	count uint64
}

// OutOfMemory reports whether the kernel killed a process of the tree for want of
// memory. A tree without a memory cgroup of its own shares its count with others,
// so a kill is taken for its own only if it died of SIGKILL and no other tree has.
func (t *Tree) OutOfMemory(diedOfSIGKILL bool) bool {
	if t.Cgroup != "" {
		if events := readCgroup(t.Cgroup, "memory.events"); len(events) > 0 {
			return numberAfter(events, oomKillsLabel) > 0
		}
	}
	if !diedOfSIGKILL {
		return false
	}
	explainedKills.Lock()
	defer explainedKills.Unlock()
	explained := max(explainedKills.count, t.oomKillsBefore)
	if sharedOOMKills() <= explained {
		return false
	}
	explainedKills.count = explained + 1
	return true
}
