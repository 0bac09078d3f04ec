package main

import (
	"errors"
	"fmt"
	"syscall"
	"time"

	"taskd/internal/config"
	"taskd/internal/task"
)

var (
	floodMemory = &row{"flood/memory", "private memory with `yes` at its quota, last third", "first third", inBytes, ratioAtMost(1.1)}
	floodStatus = &row{"flood/status", "`taskctl status` with `yes` at its quota", "with `yes` paused", inSeconds, ratioAtMost(3)}

	floodFamily = family{"flood", []*row{floodMemory, floodStatus}, measureFlood}
)

const (
	floodTask task.Ref = "flood"
	// A spell is long enough for the file to reach its quota and be cut back.
	floodSpell  = 2 * time.Second
	floodSpells = 4
)

func measureFlood(l *lab) error {
	d, err := l.taskd(fmt.Sprintf("[storage]\ntask_quota = \"%dB\"\n", l.scaled(int(config.Default().Limits.TaskQuota))))
	if err != nil {
		return err
	}
	if err := d.ctl.run("submit", "--name", string(floodTask), "--timeout", "10m", "--", "yes"); err != nil {
		return err
	}
	err = eventually(l.ctx, func() error {
		t, err := d.api.Status(l.ctx, floodTask)
		return errors.Join(err, expect("yes has reached its quota", t.DroppedBytes > 0, true))
	})
	if err != nil {
		return err
	}
	if err := measureFloodMemory(l, d); err != nil {
		return err
	}
	if err := measureFloodStatus(l, d); err != nil {
		return err
	}
	return d.expectTasks(task.Running, 1)
}

func measureFloodMemory(l *lab, d *taskd) error {
	if !l.wants(floodMemory) {
		return nil
	}
	pids, err := d.pids()
	if err != nil {
		return err
	}
	third := l.scaled(50)
	taken := make(samples, 3*third)
	for i := range taken {
		if taken[i], err = privateMemory.sum(pids...); err != nil {
			return err
		}
		if err := l.sleep(100 * time.Millisecond); err != nil {
			return err
		}
	}
	l.results[floodMemory] = result{taken[2*third:], taken[:third]}
	return nil
}

func measureFloodStatus(l *lab, d *taskd) error {
	if !l.wants(floodStatus) {
		return nil
	}
	status := d.ctl.timed("status", string(floodTask))
	spell := func(into *samples, length time.Duration, next string) error {
		for began := time.Now(); time.Since(began) < length; {
			sample, err := status()
			if err != nil {
				return err
			}
			*into = append(*into, sample)
		}
		return d.ctl.run(next, string(floodTask))
	}
	var got result
	for range l.scaled(floodSpells) {
		if err := spell(&got.ours, floodSpell, "pause"); err != nil {
			return err
		}
		syscall.Sync() // idle means that the disk is, too
		if err := spell(&got.theirs, floodSpell/4, "resume"); err != nil {
			return err
		}
	}
	l.results[floodStatus] = got
	return nil
}
