package proc

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"sync"
	"time"

	"taskd/internal/task"
)

// Reading the whole process table takes longer than a trivial task does. What a
// short task spawned has one of the few pids that were given out since its own,
// as they cannot have gone full circle meanwhile.
const (
	shortLife     = 500 * time.Millisecond
	maxProbedPids = 256
)

// Survivors returns the processes that live on after the tree's first one has
// been reaped, oldest first.
func (t *Tree) Survivors() []task.Process {
	return listed(slices.DeleteFunc(t.membersAmong(t.possibleSurvivors), func(p process) bool { return p.exiting }))
}

// encodedTree has the members too, since only the tree's parent can know one by
// its session alone.
type encodedTree struct {
	*Tree
	Members map[int]uint64 `json:"members,omitempty"`
}

// Encode lets another process find the survivors.
func (t *Tree) Encode() json.RawMessage {
	t.mu.Lock()
	defer t.mu.Unlock()
	encoded, _ := json.Marshal(encodedTree{t, t.seen})
	return encoded
}

// Decode reads what Encode wrote.
func Decode(encoded json.RawMessage) (*Tree, error) {
	decoded := encodedTree{Tree: &Tree{}}
	err := json.Unmarshal(encoded, &decoded)
	decoded.seen = decoded.Members
	return decoded.Tree, err
}

func (t *Tree) possibleSurvivors() []process {
	if time.Since(t.began) > shortLife {
		return processTable()
	}
	last := lastPid()
	if last < t.Pid || last > t.Pid+maxProbedPids {
		return processTable()
	}
	var table []process
	for pid := t.Pid + 1; pid <= last; pid++ {
		if isChildSince(pid, t.began) {
			table = append(table, process{pid: pid, parent: os.Getpid(), session: pid, group: pid})
		} else if p, ok := inspect(pid); ok && !p.thread {
			table = append(table, p)
		}
	}
	return prepare(table)
}

// latestChildren spares Survivors a look at the tasks that started meanwhile.
var latestChildren struct {
	sync.Mutex
	byPid [maxProbedPids]child
}

type child struct {
	pid   int
	began time.Time
}

func noteChild(t *Tree) {
	latestChildren.Lock()
	defer latestChildren.Unlock()
	latestChildren.byPid[t.Pid%maxProbedPids] = child{t.Pid, t.began}
}

func isChildSince(pid int, since time.Time) bool {
	latestChildren.Lock()
	defer latestChildren.Unlock()
	latest := latestChildren.byPid[pid%maxProbedPids]
	return latest.pid == pid && latest.began.After(since)
}

func listed(members []process) []task.Process {
	slices.SortFunc(members, func(a, b process) int { return cmp.Or(cmp.Compare(a.started, b.started), cmp.Compare(a.pid, b.pid)) })
	list := make([]task.Process, len(members))
	for i, p := range members {
		list[i] = task.Process{Pid: p.pid, Name: p.name}
	}
	return list
}
