package main

import (
	"errors"
	"fmt"
	"time"

	"taskd/internal/task"
)

var (
	machinesKill       = &row{"machines/kill", "`kill` of 100,000 tasks that wait at the hub", "", inSeconds, atMost(15, inSeconds)}
	machinesKillStart  = &row{"machines/kill-start", "the last start after that call", "", inSeconds, atMost(1, inSeconds)}
	machinesKillMemory = &row{"machines/kill-memory", "its peak memory, in the daemon or in `taskctl`", "", inBytes, atMost(scaleMemory, inBytes)}
)

// measurePoolKill has one round, since each offer costs the hub a synced write.
func measurePoolKill(s *site) error {
	l, size := s.lab, s.lab.scaled(manyTasks)
	if !l.wants(machinesKill) && !l.wants(machinesKillStart) && !l.wants(machinesKillMemory) {
		return nil
	}
	worker, err := s.addWorkers("kill", 1)
	if err != nil {
		return err
	}
	err = errors.Join(worker.ctl.run("drain"), s.ctl.run("submit", "--on", "kill", "--name", bigBatch, "--each", fmt.Sprint("n=1..", size), "--", "true"))
	for last := (task.Task{}); err == nil && (last.Why == nil || last.Why.Ahead == nil); {
		err = errors.Join(l.sleep(time.Second), s.ctl.decode(&last, "status", "--json", "last"))
	}
	if err != nil {
		return err
	}
	// The new daemon has read its inbox once a task has gone through it.
	killed, err := list(s.taskd, size, 0, func() error {
		return errors.Join(s.ctl.run("run", "--on", "two", "--", "true"), worker.ctl.run("drain", "--off"))
	}, "kill", bigBatch)
	if err != nil {
		return err
	}
	var started struct{ Tasks []task.Task }
	err = worker.ctl.decode(&started, "list", "--json")
	after := 0.0
	for _, t := range started.Tasks {
		if t.StartedAt != nil {
			after = max(after, t.StartedAt.Sub(killed.began).Seconds())
		}
	}
	l.note(machinesKill, killed.last)
	l.note(machinesKillStart, after)
	l.note(machinesKillMemory, killed.peak)
	return errors.Join(err, s.ctl.run("clean"))
}
