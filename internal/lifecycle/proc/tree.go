package proc

import (
	"sync"
	"sync/atomic"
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

	// These are set only in the process that started it.
	child          bool // its session is still its own
	launched       bool // through Launch
	began          time.Time
	oomKillsBefore uint64
	cpuAtLastLook  atomic.Int64

	mu   sync.Mutex     // guards the fields below
	seen map[int]uint64 // start times of members, which may have lost their parent since
	cost Cost
}

type process struct {
	pid, parent, group, session int
	name                        string
	started, terminal           uint64
	cpu                         time.Duration // with that of the children it has waited for
	runnable, exiting, zombie   bool
	thread                      bool // and not the first of its process

	// prepare sets these.
	inChildsSession bool // of a child of this process
	marker          func() string
	tag             func() uint64
}

// members returns the living processes of the tree.
func (t *Tree) members() []process { return t.membersAmong(processTable) }

func (t *Tree) membersAmong(candidates func() []process) []process {
	if t.Boot != "" && t.Boot != bootID() {
		return nil
	}
	if t.Cgroup != "" {
		return cgroupMembers(t.Cgroup)
	}
	table, tag := candidates(), tagFor(t.Marker)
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
				ownSession && p.session == t.Pid || t.marks(p, tag) {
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

// marks spares a keeper the reading of all its other tasks' environments.
func (t *Tree) marks(p process, tag uint64) bool {
	return (!t.child || !p.inChildsSession) && (p.marker() == t.Marker || tag != 0 && p.tag() == tag)
}

// Signal sends sig once to each member, and returns how many there were.
func (t *Tree) Signal(sig syscall.Signal) int {
	members := t.members()
	t.send(members, sig)
	return len(members)
}

func (t *Tree) send(members []process, sig syscall.Signal) {
	if t.child && sig != syscall.SIGSTOP && sig != syscall.SIGCONT {
		t.measure(members)
	}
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
		t.measure(t.members())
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
