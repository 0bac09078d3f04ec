package faults

import (
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"taskd/internal/testkit"
)

// target is a set of kinds of process.
type target int

const (
	daemons target = 1 << iota
	keepers
	clients
)

const (
	meanPause   = 70 * time.Millisecond
	maxDowntime = 80 * time.Millisecond
)

type killer struct {
	home   *testkit.Home
	random *rand.Rand
	// beforeKill holds the next kill back until there is something for it to meet.
	beforeKill func(*testkit.Home)

	mu      sync.Mutex // guards the fields below
	changed *sync.Cond
	exposed []*os.Process
	killed  map[target]int
	total   int
	done    bool
}

func newKiller(h *testkit.Home, random *rand.Rand) *killer {
	k := &killer{home: h, random: random, killed: map[target]int{}}
	k.changed = sync.NewCond(&k.mu)
	return k
}

// run counts only the signals that reached a living process.
func (k *killer) run(targets []target, count int) {
	var restarts sync.WaitGroup
	defer restarts.Wait()
	defer k.update(func() { k.done = true })
	for k.total < count && !k.home.T.Failed() {
		chosen := pick(k.random, targets...)
		pause := time.Duration(k.random.ExpFloat64() * float64(meanPause))
		downtime := time.Duration(k.random.Int64N(int64(maxDowntime)))
		turn := k.random.Int()

		if k.beforeKill != nil {
			k.beforeKill(k.home)
		}
		time.Sleep(pause)
		before := k.killed[daemons]
		for _, kind := range []target{keepers, daemons, clients} {
			if chosen&kind != 0 && k.total < count {
				k.strike(kind, turn)
			}
		}
		// Callers that lost their daemon leave a service manager time to restart it.
		// A fresh caller starts one at once, which keeps the kills dense.
		if k.killed[daemons] > before {
			restarts.Go(func() {
				time.Sleep(downtime)
				_ = k.home.Command("taskctl", "list", "--limit=1").Run()
			})
		}
	}
}

func (k *killer) strike(kind target, turn int) {
	var victims []*os.Process
	if kind != clients {
		victims = servers(k.home, kind)
	}
	k.update(func() {
		if kind == clients {
			victims = k.exposed
		}
		if len(victims) == 0 {
			return
		}
		if victim := victims[turn%len(victims)]; testkit.Alive(victim.Pid) && victim.Kill() == nil {
			k.killed[kind]++
			k.total++
		}
	})
}

func (k *killer) update(change func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
	k.changed.Broadcast()
}

func (k *killer) expose(client *os.Process) (release func()) {
	k.update(func() { k.exposed = append(k.exposed, client) })
	return func() {
		k.update(func() { k.exposed = slices.DeleteFunc(k.exposed, func(p *os.Process) bool { return p == client }) })
	}
}

func (k *killer) finished() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.done
}

func (k *killer) awaitKills(more int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for goal := k.total + more; k.total < goal && !k.done; {
		k.changed.Wait()
	}
}
