// Package faults kills the daemon, the keeper and the clients, at random and at
// each named step, restores older copies of the database, and checks taskd's records
// against what the tasks wrote down themselves.
//
//	go test ./test/faults -run TestRandom -v -kills=1000 -restores=100 -seed=1
package faults

import (
	"flag"
	"math/rand/v2"
	"sync"
	"testing"

	"taskd/internal/testkit"
)

var (
	kills    = flag.Int("kills", testkit.Count(8, 60), "how many processes each mode of TestRandomKills kills")
	restores = flag.Int("restores", testkit.Count(2, 6), "how often TestRandomRestores goes back to a copy of the database")
	seed     = flag.Uint64("seed", 1, "decides the tasks, the victims and the pauses, but not the kernel's timing")
)

const (
	clientCount = 6
	groupLimit  = 2
)

// The groups. That of short jobs has no others, so that its tasks are claimed ahead.
const (
	narrow  = "narrow"
	quick   = "quick"
	slotted = "slotted"
)

func makeGroups(h *testkit.Home) {
	h.Ctl("group", "set", narrow, "--parallel", itoa(groupLimit))
	h.Ctl("group", "set", quick, "--parallel", itoa(groupLimit))
	h.Ctl("group", "set", slotted, "--slots", "a,b,c")
}

func TestMain(m *testing.M) { testkit.Main(m, "crashpoints") }

func TestRandomKills(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	everything := []target{daemons, daemons, daemons, daemons, clients, clients, clients, keepers, daemons | keepers | clients}
	t.Run("everything", func(t *testing.T) {
		attack(t, everything, clientCount, (*client).work, nil)
	})
	t.Run("daemon only", func(t *testing.T) {
		attack(t, []target{daemons}, clientCount, (*client).work, nil)
	})
	// Most writes recall the claims ahead, so it takes a quiet caller for kills to meet them.
	t.Run("short tasks", func(t *testing.T) {
		attack(t, []target{daemons, daemons, daemons, keepers, daemons | keepers}, 1, (*client).drainQueues, awaitProgress)
	})
}

// attack keeps clients busy until enough processes have been killed, lets the
// tasks finish, and audits them.
func attack(t *testing.T, targets []target, callers int, work func(*client), beforeKill func(*testkit.Home)) {
	needProcfs(t)
	t.Parallel()
	h := testkit.NewHome(t)
	installJobScript(h)
	installHook(h)
	makeGroups(h)

	k := newKiller(h, rand.New(rand.NewPCG(*seed, 0)))
	k.beforeKill = beforeKill
	crowd := make([]*client, callers)
	var working sync.WaitGroup
	for i := range crowd {
		crowd[i] = &client{Home: h, name: "c" + itoa(i), killer: k, random: rand.New(rand.NewPCG(*seed, uint64(i+1)))}
		working.Go(func() { work(crowd[i]) })
	}
	k.run(targets, *kills)
	working.Wait()

	var jobs []*job
	for _, c := range crowd {
		jobs = append(jobs, c.jobs...)
	}
	t.Logf("seed %d; killed %d daemons, %d keepers and %d clients", *seed, k.killed[daemons], k.killed[keepers], k.killed[clients])
	audit(h, jobs, k.killed[keepers] > 0)
	auditHooks(h, k.killed[keepers] > 0)
}
