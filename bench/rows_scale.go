package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"

	"taskd/internal/task"
)

var (
	scaleWait         = &row{"scale/wait", "`wait --timeout 1s` on 100,000 queued tasks, to its last line", "", inSeconds, atMost(2, inSeconds)}
	scaleWaitMemory   = &row{"scale/wait-memory", "its peak memory, in the daemon or in `taskctl`", "", inBytes, atMost(scaleMemory, inBytes)}
	scaleKill         = &row{"scale/kill", "`kill` of 100,000 queued tasks", "", inSeconds, atMost(5, inSeconds)}
	scaleKillStart    = &row{"scale/kill-start", "the last start after that call", "", inSeconds, atMost(1, inSeconds)}
	scaleKillMemory   = &row{"scale/kill-memory", "its peak memory, in the daemon or in `taskctl`", "", inBytes, atMost(scaleMemory, inBytes)}
	millionAccept     = &row{"million/accept", "the longest `run` of another caller while 1,000,000 tasks are accepted", "", inSeconds, atMost(1, inSeconds)}
	millionWait       = &row{"million/wait", "`wait --timeout 1s` on them, to its first line", "", inSeconds, atMost(2, inSeconds)}
	millionWaitMemory = &row{"million/wait-memory", "its peak memory, in the daemon or in `taskctl`", "", inBytes, atMost(scaleMemory, inBytes)}

	scaleFamily   = family{"scale", []*row{scaleWait, scaleWaitMemory, scaleKill, scaleKillStart, scaleKillMemory}, measureScale}
	millionFamily = family{"million", []*row{millionAccept, millionWait, millionWaitMemory}, measureMillion}
)

const (
	scaleMemory = 64 * mib
	scaleRounds = 3
	bigBatch    = "big"
)

func (l *lab) note(r *row, sample float64) {
	l.results[r] = result{ours: append(l.results[r].ours, sample)}
}

func submitBig(d *taskd, size int) error {
	return d.ctl.run("submit", "--group", heldGroup, "--name", bigBatch, "--each", fmt.Sprint("n=1..", size), "--", "true")
}

// listing is one call of taskctl that prints a line for each task.
type listing struct {
	began             time.Time
	first, last, peak float64
}

// list restarts the daemon first, so that its peak memory is that of this call.
func list(d *taskd, lines, exitCode int, before func() error, args ...string) (got listing, err error) {
	d.api.Close() // a write to the old daemon would raise SIGPIPE, which ends the benchmark
	if err := errors.Join(d.ctl.run("shutdown"), d.ctl.run("info"), before()); err != nil {
		return got, err
	}
	info, err := d.api.Info(d.ctx)
	cmd := d.ctl.command(args...)
	pipe, pipeErr := cmd.StdoutPipe()
	got.began = time.Now()
	if err := errors.Join(err, pipeErr, cmd.Start()); err != nil {
		return got, err
	}
	printed := 0
	for scanner := bufio.NewScanner(pipe); scanner.Scan(); printed++ {
		if printed == 0 {
			got.first = time.Since(got.began).Seconds()
		}
	}
	_, _ = io.Copy(io.Discard, pipe)
	if err := cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return got, err
	}
	got.last = time.Since(got.began).Seconds()
	got.peak, err = peakRSS(info.Pid)
	got.peak = max(got.peak, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*kib)
	return got, errors.Join(err, expect("the exit code", cmd.ProcessState.ExitCode(), exitCode), expect("lines", printed, lines))
}

func waitForBig(d *taskd, size int) (listing, error) {
	return list(d, size, task.ExitStillRunning, func() error { return nil }, "wait", bigBatch, "--timeout", "1s")
}

func measureScale(l *lab) error {
	size := l.scaled(manyTasks)
	_, err := l.takeTurns(scaleRounds-1, l.afresh(func(d *taskd) (float64, error) {
		if err := submitBig(d, size); err != nil {
			return 0, err
		}
		waited, err := waitForBig(d, size)
		if err != nil {
			return 0, err
		}
		l.note(scaleWait, waited.last)
		l.note(scaleWaitMemory, waited.peak)
		killed, err := list(d, size, 0, func() error { return d.ctl.run("group", "resume", heldGroup) }, "kill", bigBatch)
		if err != nil {
			return 0, err
		}
		l.note(scaleKill, killed.last)
		l.note(scaleKillMemory, killed.peak)
		var last struct{ Tasks []task.Task }
		err = d.ctl.decode(&last, "list", "--json", "--state", string(task.Succeeded), "--limit", "1")
		after := 0.0
		for _, t := range last.Tasks {
			after = max(t.StartedAt.Sub(killed.began).Seconds(), 0)
		}
		l.note(scaleKillStart, after)
		return 0, err
	}))
	return err
}

func measureMillion(l *lab) error {
	size := l.scaled(task.MaxBatch)
	_, err := l.afresh(func(d *taskd) (float64, error) {
		d.discarded = true
		accepted := make(chan error, 1)
		go func() { accepted <- submitBig(d, size) }()
		longest := 0.0
		for len(accepted) == 0 {
			took, err := d.ctl.timed("run", "--", "true")()
			if err = errors.Join(err, l.sleep(100*time.Millisecond)); err != nil {
				return 0, errors.Join(err, <-accepted)
			}
			longest = max(longest, took)
		}
		if err := errors.Join(<-accepted, d.expectTasks(task.Queued, size)); err != nil {
			return 0, err
		}
		l.note(millionAccept, longest)
		waited, err := waitForBig(d, size)
		if err == nil {
			l.note(millionWait, waited.first)
			l.note(millionWaitMemory, waited.peak)
		}
		return 0, err
	})()
	return err
}
