package main

import (
	"context"
	"errors"
	"syscall"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
)

var (
	slowOthers = &row{"slow/others", "`taskctl status` while the daemon condenses 200 MB", "while it is idle", inSeconds, ratioAtMost(3)}
	slowLeft   = &row{"slow/left", "the daemon's CPU time after the client of that view has left", "for the whole view", inSeconds, ratioAtMost(0.1)}

	slowFamily = family{"slow", []*row{slowOthers, slowLeft}, measureSlow}
)

const slowTask task.Ref = "slow"

func slowView(ctx context.Context, d *taskd) error {
	output, err := d.api.Output(ctx, slowTask, api.OutputQuery{Budget: task.Budget{View: "auto"}})
	if err != nil {
		return err
	}
	return expect("the chosen view", output.Name, failedBuilds.view)
}

func measureSlow(l *lab) error {
	in, err := failedBuilds.repeatTo(l, l.scaled(condensedBytes))
	if err != nil {
		return err
	}
	d, err := l.taskd("")
	if err != nil {
		return err
	}
	if err := d.ctl.run("condense", in.path, "--keep", "--name", string(slowTask), "--exit-code", in.exitCode, "--view", "tail"); err != nil {
		return err
	}
	syscall.Sync()
	if err := measureSlowOthers(l, d); err != nil {
		return err
	}
	return measureSlowLeft(l, d)
}

// A median would hide one request that is held up for the whole view, so each sample
// is the mean of the calls during one view, or of as many without it.
func measureSlowOthers(l *lab, d *taskd) error {
	const idleCalls = 100
	meanUntil := func(done func(calls int) bool) (float64, error) {
		began := time.Now()
		for calls := 1; ; calls++ {
			if err := d.ctl.run("status", string(slowTask)); err != nil || done(calls) {
				return time.Since(began).Seconds() / float64(calls), err
			}
		}
	}
	busy := func() (float64, error) {
		viewed := make(chan error, 1)
		go func() { viewed <- slowView(l.ctx, d) }()
		mean, err := meanUntil(func(int) bool { return len(viewed) > 0 })
		return mean, errors.Join(err, <-viewed)
	}
	idle := func() (float64, error) {
		return meanUntil(func(calls int) bool { return calls == l.scaled(idleCalls) })
	}
	return l.compare(slowOthers, condenseRounds, busy, idle)
}

func measureSlowLeft(l *lab, d *taskd) error {
	if !l.wants(slowLeft) {
		return nil
	}
	info, err := d.api.Info(l.ctx)
	if err != nil {
		return err
	}
	view := func() error { return slowView(l.ctx, d) }
	seconds, err := timed(view)()
	if err != nil {
		return err
	}
	length := time.Duration(seconds * float64(time.Second))
	left := func() (float64, error) {
		impatient, cancel := context.WithTimeout(l.ctx, length/10)
		defer cancel()
		gaveUp := errors.Is(slowView(impatient, d), context.DeadlineExceeded)
		spent, err := cpuTime.growth(info.Pid, func() error { return l.sleep(length / 2) })
		return spent, errors.Join(err, expect("the client left in mid-view", gaveUp, true))
	}
	return l.compare(slowLeft, condenseRounds, left, func() (float64, error) { return cpuTime.growth(info.Pid, view) })
}
