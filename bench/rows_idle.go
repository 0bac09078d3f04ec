package main

import (
	"errors"
	"time"
)

var (
	idleRest    = &row{"idle/rest", "wake-ups in 30 s at rest, daemon plus keeper", "`pueued`", counted, atMost(0, counted)}
	idleWaiters = &row{"idle/waiters", "wake-ups in 30 s of daemon, keeper and 200 `taskctl wait`", "", counted, atMost(0, counted)}

	idleFamily = family{"idle", []*row{idleRest, idleWaiters}, measureIdle}
)

// The window closes before the Go runtime's own wake-up, a minute after the last work.
const idleSeconds = 30

// Both rows share one window: processes that sleep cannot disturb each other.
func measureIdle(l *lab) error {
	d, p, err := startPair(l, "")
	if err != nil {
		return err
	}
	waiting, err := startWaiters(l, l.scaled(200))
	if err != nil {
		return err
	}
	resting, err := d.rest()
	if err != nil {
		return err
	}
	watched := [][]int{resting, {p.pid}, waiting}
	before, err := switchesOf(watched)
	if err != nil {
		return err
	}
	if err := l.sleep(time.Duration(l.scaled(idleSeconds)) * time.Second); err != nil {
		return err
	}
	after, err := switchesOf(watched)
	if err != nil {
		return err
	}
	l.results[idleRest] = result{samples{after[0] - before[0]}, samples{after[1] - before[1]}}
	l.results[idleWaiters] = result{ours: samples{after[2] - before[2]}}
	// A client that has given up is as quiet as one that waits, but has no memory.
	_, err = peakRSS.sum(waiting...)
	return err
}

func switchesOf(sets [][]int) (counts []float64, err error) {
	counts = make([]float64, len(sets))
	for i, pids := range sets {
		if counts[i], err = contextSwitches.sum(pids...); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// startWaiters returns the daemon, the keeper and the clients, once all are connected.
func startWaiters(l *lab, count int) (pids []int, err error) {
	d, err := l.taskd("")
	if err != nil {
		return nil, err
	}
	if err := d.startSleepers(1); err != nil {
		return nil, err
	}
	if pids, err = d.pids(); err != nil {
		return nil, err
	}
	for range count {
		pid, err := d.ctl.start("wait", "1")
		if err != nil {
			return nil, err
		}
		pids = append(pids, pid)
	}
	return pids, eventually(l.ctx, func() (err error) {
		for _, client := range pids[len(pids)-count:] {
			err = errors.Join(err, hasSocket(client))
		}
		return err
	})
}
