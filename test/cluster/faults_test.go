package cluster_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

var (
	faultCount = flag.Int("faults", testkit.Count(10, 40), "how many faults the harness makes")
	faultSeed  = flag.Uint64("seed", 1, "chooses the faults and the tasks")
)

var crashpoints = append([]string{"owner-offering", "owner-heard", "owner-recorded", "worker-committing", "worker-committed", "worker-ending"}, treeCrashpoints...)

// job notes where it ran in a file that all machines share, and exits with its number modulo 7.
const job = `echo "$HOME" >>"$RUNS/$n"; sleep 0.0$((n % 10)); echo "job $n"; exit $((n % 7))`

// harness keeps tasks going from two owners to three workers while it makes faults.
type harness struct {
	*site
	random          *rand.Rand
	owners, workers []*machine
	runs            string
	restore         func()
	projects        map[*machine]testkit.Project
	versions        map[int]string // of the tree that each job with a snapshot was submitted in

	jobs   int
	killed map[string]bool // by owner and id
	made   map[string]int  // by the fault's name
	losses []span          // in which the hub lost its store, or a part
}

type fault struct {
	name   string
	weight int
	make   func(*harness)
}

var faults = []fault{
	{"kill the hub", 4, func(h *harness) { h.Kill(); h.Start() }},
	{"kill an owner", 4, func(h *harness) { pick(h, h.owners).killDaemon() }},
	{"kill a worker", 4, func(h *harness) { pick(h, h.workers).killDaemon() }},
	{"crash at a step", 4, (*harness).armCrash},
	{"cut a link", 3, func(h *harness) { pick(h, h.machines()).link.cut() }},
	{"lose what a link carries", 3, func(h *harness) { pick(h, h.machines()).link.silence() }},
	{"race a cancel", 5, (*harness).raceCancel},
	{"race a pause", 2, (*harness).racePause},
	{"wipe the store", 1, func(h *harness) { h.lose(h.wipe) }},
	{"roll the hub back", 1, func(h *harness) { h.lose(h.rollBack) }},
}

func pick[T any](h *harness, from []T) T { return from[h.random.IntN(len(from))] }

func (h *harness) machines() []*machine { return slices.Concat(h.owners, h.workers) }

// killDaemon leaves the start of the next one to whoever calls next.
func (m *machine) killDaemon() {
	if pid, runs := m.Daemon(); runs && pid != 0 {
		testkit.Kill(m.T, pid)
	}
}

func (h *harness) armCrash() {
	point := pick(h, crashpoints)
	if strings.HasPrefix(point, "owner") {
		pick(h, h.owners).write(point, "")
	} else {
		pick(h, h.workers).write(point, "")
	}
}

func (h *harness) submit(owner *machine, count int) []string {
	args, script := []string{"submit", "--each", fmt.Sprintf("n=%d..%d", h.jobs+1, h.jobs+count)}, job
	if h.random.IntN(2) == 0 {
		defer h.editResult(owner, h.jobs+1)
		args, script = append(args, h.newVersion(owner, count)...), treeJob+job
	}
	h.jobs += count
	return words(owner.Ctl(append(args, "--on", pick(h, []string{"a", "a", "b", "b", "w1"}), "--env", "RUNS="+h.runs, "-c", script)...))
}

func (h *harness) raceCancel() {
	owner := pick(h, h.owners)
	ids := h.submit(owner, 3)
	for _, id := range ids {
		h.killed[owner.name+id] = true
	}
	time.Sleep(time.Duration(h.random.IntN(100)*h.random.IntN(3)) * time.Millisecond)
	h.during(func() { owner.Ctl(append([]string{"kill"}, ids...)...) })
}

func (h *harness) racePause() {
	owner := pick(h, h.owners)
	ids := h.submit(owner, 3)
	h.during(func() {
		for _, id := range ids {
			owner.Try("pause", id) // it may have ended
		}
		for _, id := range ids {
			owner.Try("resume", id)
			if owner.Status(id).State == task.Paused {
				h.t.Errorf("task %s of %s stays paused", id, owner.name)
			}
		}
	})
}

// during heals the links if a call waits long for a machine that has gone silent.
func (h *harness) during(call func()) {
	defer time.AfterFunc(200*time.Millisecond, h.heal).Stop()
	call()
}

func (h *harness) heal() {
	for _, m := range h.machines() {
		m.link.heal()
	}
}

// revive starts the daemons that are dead.
func (h *harness) revive() {
	for _, m := range h.machines() {
		if _, runs := m.Daemon(); !runs {
			m.Try("info")
		}
	}
}

func (h *harness) disarm() {
	for _, m := range h.machines() {
		for _, point := range crashpoints {
			os.Remove(filepath.Join(m.Work, point))
		}
	}
}

// rollBack restores the last backup with all machines at hand, since the promise ends where they are not.
func (h *harness) rollBack() {
	h.disarm()
	h.heal()
	h.revive()
	h.restore()
	for _, m := range h.machines() {
		testkit.Eventually(h.t, m.name+" is linked", func() bool { return m.machines().Link.Connected })
	}
}

type span struct{ from, to time.Time }

// lose makes a fault by which the tasks that are unfinished meanwhile may be lost.
func (h *harness) lose(fault func()) {
	began := time.Now()
	fault()
	// An owner on a silent link goes on offering tasks to the store that is gone.
	for _, owner := range h.owners {
		owner.link.heal()
		testkit.Eventually(h.t, owner.name+" is linked", func() bool { return owner.machines().Link.Connected })
	}
	h.losses = append(h.losses, span{began, time.Now()})
}

func (h *harness) step() {
	if owner := pick(h, h.owners); owner.unfinished() < 16 {
		h.submit(owner, 6)
	}
	var choices []fault
	for _, f := range faults {
		choices = append(choices, slices.Repeat([]fault{f}, f.weight)...)
	}
	f := pick(h, choices)
	time.Sleep(time.Duration(h.random.IntN(60)) * time.Millisecond)
	f.make(h)
	h.made[f.name]++
	time.Sleep(time.Duration(h.random.IntN(120)) * time.Millisecond)
	if h.random.IntN(2) == 0 {
		h.heal()
	}
	if h.random.IntN(4) > 0 {
		h.revive()
	}
	if h.random.IntN(15) == 0 {
		h.restore = h.backUp(pick(h, []string{"hub", "hub/jetstream"}))
	}
}

func (m *machine) unfinished() (n int64) {
	counts := m.Info().Tasks
	for _, state := range task.Unfinished {
		n += counts[state]
	}
	return n
}

// TestFaults is short by default. For a long run: go test ./test/cluster -run TestFaults -v -timeout 1h -args -faults 1000 -seed 2
func TestFaults(t *testing.T) {
	testkit.Slow(t)
	s := newSite(t)
	h := &harness{site: s, random: rand.New(rand.NewPCG(*faultSeed, 0)), runs: t.TempDir(), killed: map[string]bool{}, made: map[string]int{}}
	h.owners = []*machine{s.submitter("o1"), s.submitter("o2")}
	h.workers = []*machine{s.worker("w1", "a"), s.worker("w2", "a", "b"), s.worker("w3", "b")}
	h.makeProjects()
	h.restore = h.backUp("hub")
	for range *faultCount {
		h.step()
	}
	h.disarm()
	h.heal()
	var waits sync.WaitGroup
	h.revive()
	for _, owner := range h.owners {
		waits.Go(func() { owner.Try("wait", "--all", "--timeout", (2 * testkit.Timeout).String()) })
	}
	waits.Wait()
	outcomes := h.audit()
	t.Logf("seed %d: %d faults %v; %d tasks %v", *faultSeed, *faultCount, h.made, h.jobs, outcomes)
	if outcomes["succeeded"] == 0 || outcomes["failed"] == 0 || outcomes["ran in a snapshot"] == 0 {
		t.Error("no task ran, so nothing was checked")
	}
	// A machine can leave without force only when all its exchanges are over.
	for _, m := range slices.Concat(h.workers, h.owners) {
		testkit.Eventually(t, m.name+" owes nothing", func() bool { return m.unfinished() == 0 && m.Try("leave").Code == 0 })
	}
}

func (h *harness) audit() map[string]int {
	outcomes, seen := map[string]int{}, 0
	for _, owner := range h.owners {
		client := owner.Client()
		for _, t := range owner.tasks() {
			if t.State == task.Killed && t.Machine == nil {
				outcomes["killed before a claim"]++
			} else {
				outcomes[string(t.State)]++
			}
			seen++
			if t.Snapshot != nil && t.ExitCode != nil {
				outcomes["ran in a snapshot"]++
			}
			if problem := cmp.Or(h.judge(owner, client, t), h.judgeTree(owner, t)); problem != "" {
				h.t.Errorf("task %d of %s (%s) is %s: %s", t.ID, owner.name, t.Params, t.Outcome(), problem)
			}
		}
	}
	equal(h.t, "tasks", seen, h.jobs)
	return outcomes
}

func (h *harness) judge(owner *machine, client *api.Client, t task.Task) (problem string) {
	n := must(strconv.Atoi(string(t.Params[0].Value)))
	noted, _ := os.ReadFile(filepath.Join(h.runs, fmt.Sprint(n)))
	runs := words(string(noted))
	switch {
	case !t.State.Final():
		return "it is stuck"
	case len(runs) > 1:
		return fmt.Sprintf("it ran %d times", len(runs))
	case t.State == task.Lost || t.Snapshot != nil && t.Why != nil && t.Why.Code == task.WorkerRefused:
		if t.State == task.Lost && t.Why.Code != task.HubForgot || len(runs) > 0 || !slices.ContainsFunc(h.losses, func(s span) bool { return t.CreatedAt.Before(s.to) && t.EndedAt.After(s.from) }) {
			return "only a task that never ran may be lost or miss its snapshot, and only with the hub's store"
		}
		return ""
	case t.State == task.Killed:
		if !h.killed[fmt.Sprint(owner.name, t.ID)] || t.Machine == nil && len(runs) > 0 {
			return "nobody killed it, or it ran although its cancel won"
		}
		return ""
	case t.ExitCode == nil || *t.ExitCode != n%7 || (t.State == task.Succeeded) != (n%7 == 0):
		return "its result is wrong"
	case !slices.ContainsFunc(h.workers, func(w *machine) bool { return w.name == *t.Machine && slices.Equal(runs, []string{w.Work}) }):
		return fmt.Sprintf("it ran in %q, not on %s", runs, *t.Machine)
	}
	if output, err := client.Output(h.t.Context(), task.RefTo(t.ID), api.OutputQuery{}); err != nil || output.Content != fmt.Sprintf("job %d\n", n) {
		return fmt.Sprintf("its output is %q (%v)", output.Content, err)
	}
	return ""
}
