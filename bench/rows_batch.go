package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"taskd/internal/task"
)

var (
	batchXargs = &row{"batch/xargs", "1,000 trivial tasks as a batch, to the last result", "`xargs -P2 -n1 sh -c`", inSeconds, ratioAtMost(1.5)}
	batchTsp   = &row{"batch/tsp", "1,000 trivial tasks as a batch, to the last result", "1,000 `tsp` calls", inSeconds, fasterBy(1)}
	batchGNU   = &row{"batch/parallel", "1,000 trivial tasks as a batch, to the last result", "GNU `parallel -j2 --joblog`", inSeconds, fasterBy(1)}
	batchFloor = &row{"batch/floor", "floor: 1,000 shells started from Go, each with a session and a pipe", "`xargs -P2 -n1 sh -c`", inSeconds, noTarget}

	batchFamily = family{"batch", []*row{batchXargs, batchTsp, batchGNU, batchFloor}, measureBatch}
)

const (
	batchParallel = 2
	// longRounds is for work that takes a second or two. Fewer than six give no interval.
	longRounds = 7
)

func measureBatch(l *lab) error {
	size := l.scaled(1000)
	if err := os.WriteFile(filepath.Join(l.dir, "jobs"), []byte(strings.Repeat("true\n", size)), 0o600); err != nil {
		return err
	}
	d, err := l.taskd("")
	if err != nil {
		return err
	}
	if _, err := d.api.SetGroup(l.ctx, task.BatchGroup, task.GroupChange{Parallel: batchParallel}); err != nil {
		return err
	}
	tsp, err := l.spooler(batchParallel)
	if err != nil {
		return err
	}

	submitted := 0
	ours := timed(func() error {
		submitted += size
		return errors.Join(d.ctl.run("submit", "--batch", "jobs"), d.ctl.run("wait", "--all"))
	}).then(func() error { return d.expectTasks(task.Succeeded, submitted) })

	xargs := l.tool("/usr/bin/xargs").timed("-a", "jobs", fmt.Sprint("-P", batchParallel), "-n1", "sh", "-c")

	spooled := program{l, task.Shell, tsp.env}.
		timed("-ec", `while read -r job; do "$0" sh -c "$job"; done <jobs; "$0" -w`, tsp.path).
		then(func() error { return clearSpooler(tsp, size) })

	parallel := l.tool(filepath.Join(l.tools, "parallel/usr/bin/parallel"), "PARALLEL_SHELL="+task.Shell).
		timed(fmt.Sprint("-j", batchParallel), "--joblog", "joblog", "-a", "jobs").
		then(func() error {
			log, err := os.ReadFile(filepath.Join(l.dir, "joblog"))
			return errors.Join(err, expect("jobs in parallel's log", strings.Count(string(log), "\ttrue\n"), size))
		})

	floor := l.tool(l.program("floor")).timed("batch", fmt.Sprint(size), fmt.Sprint(batchParallel))

	return l.compareAll(longRounds,
		match{batchXargs, &ours, &xargs}, match{batchTsp, &ours, &spooled}, match{batchGNU, &ours, &parallel},
		match{batchFloor, &floor, &xargs})
}

func clearSpooler(tsp program, jobs int) error {
	err := eventually(tsp.lab.ctx, func() error {
		list, err := tsp.read("-l")
		return errors.Join(err, expect("finished jobs of tsp", strings.Count(list, " finished "), jobs))
	})
	return errors.Join(err, tsp.run("-C"))
}
