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
	sweepAccept = &row{"sweep/accept", "`submit --each` of 100,000", "the same commands with `--batch`", inSeconds, ratioAtMost(1.5)}

	sweepFamily = family{"sweep", []*row{sweepAccept}, measureSweep}

	growthKill = &row{"growth/kill", "`kill --group` of 20,000 queued tasks", "of 2,000", inSeconds, ratioAtMost(11)}
	growthWait = &row{"growth/wait", "`wait --all` while 3,000 trivial tasks run", "while 300 do", inSeconds, ratioAtMost(11)}

	growthFamily = family{"growth", []*row{growthKill, growthWait}, measureGrowth}
)

const heldGroup = "held"

// afresh takes each sample on a new daemon, whose heldGroup is paused.
func (l *lab) afresh(sample func(*taskd) (float64, error)) trial {
	return func() (taken float64, err error) {
		err = l.inLab("fresh", func(l *lab) error {
			d, err := l.taskd("")
			if err != nil {
				return err
			}
			if _, err := d.api.SetGroup(l.ctx, heldGroup, task.GroupChange{Parallel: batchParallel}); err != nil {
				return err
			}
			if err := d.ctl.run("group", "pause", heldGroup); err != nil {
				return err
			}
			taken, err = sample(d)
			return err
		})
		return taken, err
	}
}

func measureSweep(l *lab) error {
	size := l.scaled(manyTasks)
	var lines strings.Builder
	for n := range size {
		fmt.Fprintln(&lines, "echo", n+1)
	}
	jobs := filepath.Join(l.dir, "jobs")
	if err := os.WriteFile(jobs, []byte(lines.String()), 0o600); err != nil {
		return err
	}
	submit := func(args ...string) trial {
		return l.afresh(func(d *taskd) (float64, error) {
			d.discarded = true
			return d.ctl.timed(append([]string{"submit", "--group", heldGroup}, args...)...).
				then(func() error { return d.expectTasks(task.Queued, size) })()
		})
	}
	return l.compare(sweepAccept, longRounds, submit("--each", fmt.Sprint("n=1..", size), "--", "echo", "{n}"), submit("--batch", jobs))
}

func measureGrowth(l *lab) error {
	onQueue := func(size int, end task.State, work func(*taskd) error) trial {
		return l.afresh(func(d *taskd) (float64, error) {
			if _, err := d.submitMany(heldGroup, batchParallel, l.scaled(size), "true"); err != nil {
				return 0, err
			}
			return timed(func() error { return work(d) }).then(func() error { return d.expectTasks(end, l.scaled(size)) })()
		})
	}
	kill := func(d *taskd) error { return d.ctl.run("kill", "--group", heldGroup) }
	wait := func(d *taskd) error {
		return errors.Join(d.ctl.run("group", "resume", heldGroup), d.ctl.run("wait", "--all"))
	}
	if err := l.compare(growthKill, longRounds, onQueue(20_000, task.Killed, kill), onQueue(2000, task.Killed, kill)); err != nil {
		return err
	}
	return l.compare(growthWait, longRounds, onQueue(3000, task.Succeeded, wait), onQueue(300, task.Succeeded, wait))
}
