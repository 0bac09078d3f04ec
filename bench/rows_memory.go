package main

import (
	"errors"
	"strings"
	"time"

	"taskd/internal/task"
)

var (
	memoryRest     = &row{"memory/rest", "private memory at rest, after one task", "`pueued`", inBytes, atMost(restingMemory, inBytes)}
	memoryHistory  = &row{"memory/history", "private memory at rest, after 400 tasks", "`pueued`", inBytes, atMost(restingMemory, inBytes)}
	memoryFloor    = &row{"memory/floor", "floor: private memory of two empty Go processes", "`pueued`, after one task", inBytes, noTarget}
	memorySleepers = &row{"memory/sleepers", "private memory added by each of 1,000 sleeping tasks", "", inBytes, atMost(64*kib, inBytes)}

	memoryFamily = family{"memory", []*row{memoryRest, memoryHistory, memoryFloor, memorySleepers}, measureMemory}
)

const (
	restingMemory = 12 * mib
	// keeperRest is how long a keeper without a task gets to leave. One that stays is counted.
	keeperRest = 20 * time.Second
	// settling outlasts what the end of a task sets off, such as erasing its environment.
	settling = 7 * time.Second
)

// startPair starts taskd and pueue, and has each run one task.
func startPair(l *lab, config string) (d *taskd, p pueue, err error) {
	if d, err = l.taskd(config); err != nil {
		return nil, p, err
	}
	if p, err = l.pueue(); err != nil {
		return nil, p, err
	}
	return d, p, errors.Join(p.runTrue(), d.ctl.run("run", "--", "true"))
}

func measureMemory(l *lab) error {
	d, p, err := startPair(l, "[queue]\nmax_running = 1000\n")
	if err != nil {
		return err
	}
	atRest := func(r *row) error {
		ours, ourErr := d.memoryAtRest()
		theirs, theirErr := privateMemory(p.pid)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		l.results[r] = result{samples{ours}, samples{theirs}}
		return nil
	}
	if err := measureMemoryFloor(l, func() error { return atRest(memoryRest) }); err != nil {
		return err
	}
	if l.wants(memoryHistory) {
		if err := errors.Join(runOnBoth(d, p, l.scaled(400)), atRest(memoryHistory)); err != nil {
			return err
		}
	}
	return measureSleepers(l, d)
}

// measureMemoryFloor shares the rest that fills memoryRest.
func measureMemoryFloor(l *lab, rest func() error) error {
	first, firstErr := l.tool(l.program("empty")).start()
	second, secondErr := l.tool(l.program("empty")).start()
	if err := errors.Join(firstErr, secondErr, rest()); err != nil {
		return err
	}
	floor, err := privateMemory.sum(first, second)
	if err == nil {
		l.results[memoryFloor] = result{samples{floor}, l.results[memoryRest].theirs}
	}
	return err
}

// runOnBoth submits each task by a call of its own, with its environment, as a user does.
func runOnBoth(d *taskd, p pueue, count int) error {
	// pueued starts tasks at a tick, so one at a time would take minutes.
	err := p.run("parallel", "0")
	for n := 0; n < count && err == nil; n++ {
		err = errors.Join(p.run("add", "true"), d.ctl.run("submit", "-c", "true"))
	}
	if err = errors.Join(err, p.run("wait"), d.ctl.run("wait", "--all")); err != nil {
		return err
	}
	list, err := p.read("status", "--json")
	return errors.Join(err, expect("succeeded tasks of pueue", strings.Count(list, `"Success"`), count+1), d.expectTasks(task.Succeeded, count+1))
}

// measureSleepers starts from one sleeper, so that the keeper itself is not put down to them.
func measureSleepers(l *lab, d *taskd) error {
	if !l.wants(memorySleepers) {
		return nil
	}
	count := l.scaled(1000)
	if err := d.startSleepers(1); err != nil {
		return err
	}
	pids, err := d.pids()
	if err != nil {
		return err
	}
	before, beforeErr := privateMemory.sum(pids...)
	startErr := errors.Join(d.startSleepers(count-1), l.sleep(time.Second))
	after, afterErr := privateMemory.sum(pids...)
	if err = errors.Join(beforeErr, startErr, afterErr); err == nil {
		l.results[memorySleepers] = result{ours: samples{(after - before) / float64(count-1)}}
	}
	return err
}
