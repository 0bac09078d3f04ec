package faults

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// TestRandomRestores copies the database while tasks run and wait, lets the work go
// on, and puts the copy back. What came after the copy is forgotten or lost, but
// nothing may run twice, nor show the result of another.
func TestRandomRestores(t *testing.T) {
	testkit.Slow(t)
	needProcfs(t)
	t.Parallel()
	h := testkit.NewHome(t)
	installJobScript(h)
	makeGroups(h)
	random := rand.New(rand.NewPCG(*seed, 0))
	c := &client{Home: h, name: "r", killer: newKiller(h, random), random: random}
	work := func() {
		for range 3 {
			pick(random, c.batch, c.chain, c.retry, c.delay, func() { c.submitBatch(c.planShort(24), quick) })()
		}
		time.Sleep(time.Duration(random.IntN(2)*random.IntN(300)) * time.Millisecond)
	}
	forgotten := map[*job]bool{}
	for range *restores {
		work()
		restore, copied := h.Backup(), len(c.jobs)
		work()
		pick(random, func() { h.Ctl("shutdown") }, func() { killAll(h, daemons) }, func() { killAll(h, daemons|keepers) })()
		restore()
		for _, j := range c.jobs[copied:] {
			forgotten[j] = true
		}
	}
	// Nothing may befall what comes after the last restore.
	undisturbed := len(c.jobs)
	work()
	awaitAll(h)
	testkit.Eventually(t, "the forgotten tasks have ended", func() bool { return taskProcesses(h) == nil })

	a := &auditor{Home: h, client: h.Client(), ledger: readLedger(h), records: map[*job]task.Task{}}
	byCommand, ranAs, states := map[string]task.Task{}, map[int64]*job{}, map[task.State]int{}
	for _, record := range testkit.JSON[api.Page](h, "list", "--limit=1000000").Tasks {
		byCommand[record.Argv[2]] = record
		states[record.State]++
	}
	for i, j := range c.jobs {
		record, stored := byCommand[j.command()]
		a.records[j] = record
		starts := len(a.ledger.starts(j))
		switch {
		case stored == forgotten[j] || stored && record.ID != j.id:
			a.fault(j, "was accepted as task %d, and forgotten: %v", j.id, forgotten[j])
		case starts > len(j.results):
			a.fault(j, "started %d times", starts)
		case ranAs[j.id] != nil:
			a.fault(j, "has the id under which %s ran", ranAs[j.id].name)
		case stored:
			a.checkRestored(j, record, i < undisturbed)
		}
		if starts > 0 {
			ranAs[j.id] = j
		}
	}
	t.Logf("seed %d; %d restores; %d tasks forgotten, and the others %v", *seed, *restores, len(forgotten), states)
}

// checkRestored leaves out slots and limits, which a forgotten task that still runs does not count in.
func (a *auditor) checkRestored(j *job, record task.Task, mayLose bool) {
	output := a.outputOf(j, record)
	switch {
	case record.State == task.Lost && mayLose:
		if record.ExitCode != nil || !strings.HasPrefix(j.output(len(j.results)), output) {
			a.fault(j, "is %s, with %d bytes that it may not have printed", record.Outcome(), len(output))
		}
	case j.after != nil && a.records[j.after].State != task.Succeeded:
		if record.State != task.Skipped && record.State != task.Lost {
			a.fault(j, "is %s, after a task that is %s", record.State, a.records[j.after].State)
		}
	default:
		a.checkCompleted(j, record, output)
	}
}
