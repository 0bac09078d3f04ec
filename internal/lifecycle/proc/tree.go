package proc

import (
	"bytes"
	"sync"
	"syscall"
	"time"
)

// MarkerVariable carries a task's marker to all that it spawns.
const MarkerVariable = "TASKD_TASK"

const (
	firstRecheck = 2 * time.Millisecond
	lastRecheck  = 200 * time.Millisecond
	// A process that outlives SIGKILL this long is stuck in the kernel or belongs
	// to another user.
	killTimeout   = 5 * time.Second
	maxStopRounds = 20
)

// Tree is a task's process and all that it spawned. Boot and Started tell its
// process from a stranger that got the same pid.
type Tree struct {
	Pid     int    `json:"pid,omitempty"`
	Started uint64 `json:"started,omitempty"`
	Boot    string `json:"boot,omitempty"`
	Marker  string `json:"marker"`
	Cgroup  string `json:"cgroup,omitempty"`

	child bool // we started it, so its session is still its own

	mu   sync.Mutex     // guards seen
	seen map[int]uint64 // start times of members, which may have lost their parent since
}

type process struct {
	pid, parent, group, session int
	started                     uint64
	zombie                      bool
	marker                      func() string
}

// members returns the living processes of the tree.
func (t *Tree) members() []process {
	if t.Boot != "" && t.Boot != bootID() {
		return nil
	}
	if t.Cgroup != "" {
		return cgroupMembers(t.Cgroup)
	}
	table := processTable()
	t.mu.Lock()
	defer t.mu.Unlock()
	found := map[int]uint64{}
	ownSession := t.child
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			if _, done := found[p.pid]; done || p.started < t.Started {
				continue
			}
			_, descends := found[p.parent]
			started, seen := t.seen[p.pid]
			if descends || seen && started == p.started || p.pid == t.Pid && p.started == t.Started ||
				ownSession && p.session == t.Pid || p.marker() == t.Marker {
				found[p.pid], grew = p.started, true
				ownSession = ownSession || t.Pid != 0 && p.session == t.Pid
			}
		}
	}
	t.seen = found
	var members []process
	for _, p := range table {
		if _, ok := found[p.pid]; ok && !p.zombie {
			members = append(members, p)
		}
	}
	return members
}

// Signal sends sig once to each member, and returns how many there were.
func (t *Tree) Signal(sig syscall.Signal) int {
	members := t.members()
	t.send(members, sig)
	return len(members)
}

func (t *Tree) send(members []process, sig syscall.Signal) {
	inGroup := false
	for _, p := range members {
		if t.Pid != 0 && p.group == t.Pid {
			inGroup = true
		} else {
			_ = syscall.Kill(p.pid, sig)
		}
	}
	if inGroup {
		_ = syscall.Kill(-t.Pid, sig) // also reaches one that is being forked
	}
}

// Stop stops every member, also those forked while it works.
func (t *Tree) Stop() {
	before := -1
	for range maxStopRounds {
		count := t.Signal(syscall.SIGSTOP)
		if count == before {
			return
		}
		before = count
	}
}

// End sends SIGTERM, and SIGKILL once force is closed. It returns when no member
// is left. The kernel has no event for the end of processes that are not our
// children, so it looks again at growing intervals.
func (t *Tree) End(force <-chan struct{}) {
	members := t.members()
	t.send(members, syscall.SIGTERM)
	t.send(members, syscall.SIGCONT)
	for delay := firstRecheck; len(members) > 0; delay = min(2*delay, lastRecheck) {
		select {
		case <-force:
			t.Kill()
			return
		case <-time.After(delay):
			members = t.members()
		}
	}
}

// Kill sends SIGKILL until no member is left.
func (t *Tree) Kill() {
	deadline := time.Now().Add(killTimeout)
	if t.Cgroup != "" && t.Boot == bootID() {
		killCgroup(t.Cgroup)
	}
	for delay := firstRecheck; t.Signal(syscall.SIGKILL) > 0 && time.Now().Before(deadline); delay = min(2*delay, lastRecheck) {
		time.Sleep(delay)
	}
}

// Release removes the tree's cgroup. If processes still live in it, a later
// Release does.
func (t *Tree) Release() {
	if t.Cgroup != "" {
		removeCgroup(t.Cgroup)
	}
}

// lastScan lets many kills at once share one reading of the process table.
var lastScan struct {
	sync.Mutex
	began time.Time
	table []process
}

// processTable returns all processes as they were at some time after the call.
func processTable() []process {
	asked := time.Now()
	lastScan.Lock()
	defer lastScan.Unlock()
	if lastScan.began.Before(asked) {
		lastScan.began = time.Now()
		lastScan.table = listProcesses()
		for i := range lastScan.table {
			p := &lastScan.table[i]
			p.marker = sync.OnceValue(func() string { return markerIn(environmentOf(p.pid)) })
		}
	}
	return lastScan.table
}

func markerIn(environment []byte) string {
	for entry := range bytes.SplitSeq(environment, []byte{0}) {
		if marker, ok := bytes.CutPrefix(entry, []byte(MarkerVariable+"=")); ok {
			return string(marker)
		}
	}
	return ""
}
