package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"taskd/internal/api"
)

const (
	soakSamples  = 120
	shortestSoak = 20 * time.Second
	// flat allows for the noise of a busy process. What grows steadily from nothing gives 2.3.
	flat = 1.2
	// restSlack is for the connections that the pool of readers keeps.
	restSlack = 16
	// keptWAL is the store's journal_size_limit. Up to it, the file's size is only a high-water mark.
	keptWAL       = 8 * mib
	failuresShown = 10
)

// vital is a quantity that must not grow.
type vital struct {
	name string
	unit unit
	read trial
	// returns is set for what must fall back to its first value when the clients stop.
	returns bool
	// kept is the amount up to which growth is by design.
	kept float64
}

func (v vital) flatness() target {
	ratio := ratioAtMost(flat)
	if v.kept == 0 {
		return ratio
	}
	return target{ratio.text + ", or ≤ " + v.unit.show(v.kept), func(r result, u unit) (string, bool) {
		figure, holds := ratio.judge(r, u)
		return figure, holds || r.ours.median() <= v.kept
	}}
}

func vitalsOf(d *taskd, daemon, keeper int) []vital {
	of := func(g gauge, pid int) trial { return func() (float64, error) { return g(pid) } }
	return []vital{
		{name: "daemon/memory", unit: inBytes, read: of(privateMemory, daemon)},
		{name: "daemon/descriptors", unit: counted, returns: true, read: of(descriptors, daemon)},
		{name: "daemon/goroutines", unit: counted, returns: true, read: func() (float64, error) {
			info, err := d.api.Info(d.ctx)
			return float64(info.Goroutines), err
		}},
		{name: "daemon/wal", unit: inBytes, kept: keptWAL, read: func() (float64, error) {
			wal, err := os.Stat(d.api.Home.Database() + "-wal")
			if err != nil {
				return 0, err
			}
			return float64(wal.Size()), nil
		}},
		{name: "keeper/memory", unit: inBytes, read: of(privateMemory, keeper)},
		{name: "keeper/descriptors", unit: counted, returns: true, read: of(descriptors, keeper)},
		{name: "keeper/threads", unit: counted, read: of(threads, keeper)},
	}
}

// soak reads the first daemon and keeper to the end, so it fails if either is replaced.
func soak(l *lab, length time.Duration, clients uint64) error {
	d, err := l.taskd("")
	if err != nil {
		return err
	}
	// The sleeper keeps the keeper from leaving while the clients rest.
	if err := errors.Join(d.startSleepers(1), d.run(d.shell("true"))); err != nil {
		return err
	}
	pids, err := d.pids()
	if err != nil {
		return err
	}
	vitals := vitalsOf(d, pids[0], pids[1])
	before, err := watch(l, vitals, 1, settling)
	if err != nil {
		return err
	}

	done := &tally{jobs: map[string]int{}}
	working, stop := context.WithCancel(l.ctx)
	var running sync.WaitGroup
	for seed := range clients {
		running.Go(func() { work(working, d, seed, done) })
	}
	during, err := watch(l, vitals, soakSamples, length)
	stop()
	running.Wait()
	if err != nil {
		return errors.Join(err, done.failure())
	}
	after, err := watch(l, vitals, 1, settling)
	if err != nil {
		return errors.Join(err, done.failure())
	}

	rows, results := soakRows(vitals, before, during, after)
	fmt.Printf("%s\n\n%d clients for %v: %s\n\n%s", l.heading, clients, length, done, table(rows, results))
	return errors.Join(misses(rows, results), done.failure())
}

// watch takes count samples of each vital, spread over length.
func watch(l *lab, vitals []vital, count int, length time.Duration) ([]samples, error) {
	taken, began := make([]samples, len(vitals)), time.Now()
	for n := 1; n <= count; n++ {
		if err := l.sleep(time.Until(began.Add(length / time.Duration(count) * time.Duration(n)))); err != nil {
			return nil, err
		}
		progress := time.Since(began).Round(time.Second).String()
		for i, v := range vitals {
			sample, err := v.read()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", v.name, err)
			}
			taken[i] = append(taken[i], sample)
			progress += fmt.Sprintf(", %s %s", v.name, v.unit.show(sample))
		}
		if n%10 == 0 {
			note("%s", progress)
		}
	}
	return taken, nil
}

// soakRows takes the first quarter for warming up.
func soakRows(vitals []vital, before, during, after []samples) (rows []*row, results map[*row]result) {
	results = map[*row]result{}
	for i, v := range vitals {
		quarter := len(during[i]) / 4
		r := &row{v.name, "last quarter", "second quarter", v.unit, v.flatness()}
		rows, results[r] = append(rows, r), result{during[i][3*quarter:], during[i][quarter : 2*quarter]}
		if v.returns {
			r := &row{v.name, "at rest afterwards", "before", v.unit, extraAtMost(restSlack, v.unit)}
			rows, results[r] = append(rows, r), result{after[i], before[i]}
		}
	}
	return rows, results
}

// work does random jobs on connections of its own, and finishes the last one that it began.
func work(working context.Context, shared *taskd, seed uint64, done *tally) {
	d := &taskd{ctl: shared.ctl, api: &api.Client{Home: shared.api.Home}}
	defer d.api.Close()
	random := rand.New(rand.NewPCG(seed, 1))
	for working.Err() == nil {
		job := soakJobs[random.IntN(len(soakJobs))]
		var cancel context.CancelFunc
		d.ctx, cancel = context.WithTimeout(shared.ctx, timeout)
		err := job.do(d)
		cancel()
		if shared.ctx.Err() == nil {
			done.add(job.name, err)
		}
	}
}

type tally struct {
	mu     sync.Mutex // guards all below
	jobs   map[string]int
	failed int
	first  []error
}

func (t *tally) add(job string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.jobs[job]++
	if err != nil {
		t.failed++
		if t.failed <= failuresShown {
			t.first = append(t.first, fmt.Errorf("%s: %w", job, err))
		}
	}
}

func (t *tally) String() (text string) {
	for _, job := range slices.Sorted(maps.Keys(t.jobs)) {
		text += fmt.Sprintf("%d %s, ", t.jobs[job], job)
	}
	return text + fmt.Sprintf("of which %d failed.", t.failed)
}

func (t *tally) failure() error {
	if t.failed == 0 {
		return nil
	}
	return fmt.Errorf("%d jobs failed, the first of them so:\n%w", t.failed, errors.Join(t.first...))
}
