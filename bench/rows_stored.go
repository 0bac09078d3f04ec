package main

import (
	"errors"
	"runtime"
	"slices"

	"taskd/internal/task"
)

var (
	storedList    = &row{"stored/list", "`taskctl list`, with 100,000 tasks stored", "with 100", inSeconds, ratioAtMost(1.2)}
	storedStatus  = &row{"stored/status", "`taskctl status`, with 100,000 tasks stored", "with 100", inSeconds, ratioAtMost(1.2)}
	storedSubmit  = &row{"stored/submit", "`taskctl submit`, with 100,000 tasks stored", "with 100", inSeconds, ratioAtMost(1.2)}
	storedRestart = &row{"stored/restart", "a restarted daemon's first answer, with 100,000 finished and 200 running", "with no task", inSeconds, ratioAtMost(3)}
	storedMemory  = &row{"stored/memory", "private memory at rest, after running 100,000 tasks", "", inBytes, atMost(restingMemory, inBytes)}

	storedFamily = family{"stored", slices.Concat([]*row{storedList, storedStatus, storedSubmit}, selectorRows(), []*row{storedRestart, storedMemory}), measureStored}
)

// withHistory really runs its tasks, so that each leaves its events and its output file.
func withHistory(l *lab, count int) (d *taskd, middle string, err error) {
	if d, err = l.taskd(""); err != nil {
		return nil, "", err
	}
	// With many at once, they share their commits.
	ids, err := d.submitMany("history", 16*runtime.NumCPU(), count, "echo done")
	if err != nil {
		return nil, "", err
	}
	if err := errors.Join(d.ctl.run("wait", string(task.RefTo(ids[count-1]))), d.ctl.run("wait", "--all")); err != nil {
		return nil, "", err
	}
	return d, string(task.RefTo(ids[count/2])), d.expectTasks(task.Succeeded, count)
}

func measureStored(l *lab) error {
	full, inFull, err := withHistory(l, l.scaled(manyTasks))
	if err != nil {
		return err
	}
	if l.wants(storedMemory) {
		atRest, err := full.memoryAtRest()
		if err != nil {
			return err
		}
		l.results[storedMemory] = result{ours: samples{atRest}}
	}
	small, err := l.taskd("")
	if err != nil {
		return err
	}
	if err := measureSelectors(l, full, small); err != nil {
		return err
	}
	inSmall := string(task.RefTo(fewTasks / 2))
	if err := l.compare(storedList, shortRounds, full.ctl.timed("list"), small.ctl.timed("list")); err != nil {
		return err
	}
	if err := l.compare(storedStatus, shortRounds, full.ctl.timed("status", inFull), small.ctl.timed("status", inSmall)); err != nil {
		return err
	}
	submit := func(d *taskd) trial {
		return d.ctl.timed("submit", "--", "true").
			then(func() error { return errors.Join(d.ctl.run("wait", "last"), d.ctl.run("rm", "last")) })
	}
	if err := l.compare(storedSubmit, shortRounds/2, submit(full), submit(small)); err != nil {
		return err
	}
	return measureRestart(l, full)
}

func measureRestart(l *lab, full *taskd) error {
	if !l.wants(storedRestart) {
		return nil
	}
	empty, err := l.taskd("")
	if err != nil {
		return err
	}
	running := l.scaled(200)
	if err := full.startSleepers(running); err != nil {
		return err
	}
	restart := func(d *taskd, running int) trial {
		answer := d.ctl.timed("list", "--limit", "1").then(func() error {
			d.api.Close() // its connections led to the daemon before
			return d.expectTasks(task.Running, running)
		})
		return func() (float64, error) {
			if err := d.ctl.run("shutdown"); err != nil {
				return 0, err
			}
			return answer()
		}
	}
	return l.compare(storedRestart, 40, restart(full, running), restart(empty, 0))
}
