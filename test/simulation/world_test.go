// Package simulation_test runs the owner, the worker and the hub of package exchange over a
// stream in memory, through seeded histories of faults, and checks the promises after each step.
//
//	go test ./test/simulation -run Histories -args -histories 100000 -seed 1
//
// A failure is printed as a script. Put it in testdata, and it is replayed from then on.
package simulation_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/task"
)

var pools = []string{"both", "both", "second", "w1"}

// world is a hub, two owners and two workers.
type world struct {
	now      time.Time
	hub      *hub
	machines []*machine
	jobs     []*job
	jobOf    map[string]*job // by UID
	counter  int
	kills    int
	failures int
	hadPause map[string]bool // by owner
	compared map[string]int  // how often each check of the scheduling had something to look at

	newestEpoch int64
	storeFaults int  // that may have cost the store a message
	snapshot    bool // the hub has gone back in time, with no sign of it on its disk
	forgetful   bool // a machine has lost what it saw, or is gone
}

// job is what is true of a task, whatever any database says.
type job struct {
	number       int
	owner        *owner
	grouped      bool
	env          []task.Text
	faultsBefore int
	pool         string
	only         string // the one machine that it is for
	slots        *int
	batch        int64
	hasTree      bool // and files to return
	uploaded     bool
	returned     bool

	kill            int // counts the request that first asked for it
	killedUnoffered bool
	removed         bool
	metBroken       bool
	failed          bool
	retries         int
	attempts        int     // that have started
	ranOn           *worker // last
	running         bool
}

func (j *job) String() string { return fmt.Sprintf("job %d of %s", j.number, j.owner.name) }

func newWorld() *world {
	w := &world{now: time.Unix(1_800_000_000, 0), jobOf: map[string]*job{}, compared: map[string]int{}, hadPause: map[string]bool{}}
	w.hub = &hub{world: w}
	for _, name := range []string{"o1", "o2"} {
		m := &machine{world: w, name: name}
		m.owner = &owner{machine: m, traces: map[int64]exchange.Trace{}}
		w.machines = append(w.machines, m)
	}
	for i, pools := range [][]string{{"both"}, {"both", "second"}} {
		m := &machine{world: w, name: fmt.Sprint("w", i+1)}
		m.worker = &worker{machine: m, pools: pools, ran: map[int64]int{}}
		w.machines = append(w.machines, m)
	}
	w.machines[1].skew, w.machines[3].skew = 3*time.Hour, -40*24*time.Hour
	w.flow()
	return w
}

func (w *world) owners() []*machine  { return w.machines[:2] }
func (w *world) workers() []*machine { return w.machines[2:] }

func (w *world) random() string {
	w.counter++
	return "R" + strconv.Itoa(w.counter)
}

// violation is a broken promise.
type violation string

func (w *world) require(holds bool, layout string, args ...any) {
	if !holds {
		panic(violation(fmt.Sprintf(layout, args...)))
	}
}

// wait lets time pass. The hub's own reading is never that far behind.
func (w *world) wait(d time.Duration) bool {
	if d >= time.Second && w.hub.core != nil {
		w.hub.follow()
	}
	w.now = w.now.Add(d)
	return true
}

// flow goes on until only a task's end or the passing of time can bring more.
func (w *world) flow() (any bool) {
	for rounds, busy := 0, true; busy; rounds++ {
		w.require(rounds < 1000, "the machines never come to rest")
		w.now = w.now.Add(30 * time.Millisecond)
		busy = w.hub.start() || w.hub.follow()
		for _, m := range w.machines {
			for m.run() || m.transfer() || m.worker != nil && m.worker.work() {
				busy = true
			}
			busy = busy || m.owner != nil && m.side != nil && !m.side.Due().IsZero()
		}
		if w.hub.core != nil && !w.hub.core.Settled() && !busy {
			w.hub.core.StopWaiting()
			busy = true
		}
		any = any || busy
	}
	w.checkAtRest()
	return any
}

// race has all machines take the smallest steps, as many and in an order that the seed fixes.
func (w *world) race(seed int) (any bool) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for range random.IntN(300) {
		w.now = w.now.Add(time.Millisecond)
		switch m, n := w.machines[random.IntN(len(w.machines))], random.IntN(8); {
		case n <= lanes:
			any = m.connect() || m.step(n) || any
		case n <= lanes+2:
			any = w.hub.carry(m) || w.hub.follow() || any
		default:
			any = w.hub.feed(m) || m.transfer() || m.worker != nil && m.worker.work() || any
		}
		w.check()
	}
	return any
}

// heal ends all faults and pauses, and lets every task end.
func (w *world) heal() {
	for _, m := range w.machines {
		if m.asleep = false; m.worker != nil && m.worker.draining {
			m.worker.toggleDrain()
		}
	}
	for rounds, quiet := 0, 0; quiet < 3; rounds++ {
		w.require(rounds < 200, "the tasks never come to an end")
		busy := w.flow()
		for _, m := range w.owners() {
			o := m.owner
			if o.groupPaused {
				busy = o.toggleGroup()
			}
			mayBePaused := func(t *owned) bool { return t.State == task.Paused }
			for o.setPaused(o.pick(0, mayBePaused), false) {
				busy = true
			}
		}
		for _, m := range w.workers() {
			for m.worker.togglePause(task.Paused) || m.worker.finish() {
				busy = true
			}
		}
		w.wait(70 * time.Second)
		for w.hub.tidy() {
			busy = true
		}
		if quiet++; busy {
			quiet = 0
		}
		w.check()
	}
}
