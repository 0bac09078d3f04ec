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
	machinesBatch     = &row{"machines/batch", "1,000 trivial tasks on two workers", "GNU `parallel --joblog` over multiplexed ssh", inSeconds, fasterBy(5)}
	machinesRun       = &row{"machines/run", "`taskctl run --on POOL -- true`", "`taskctl run -- true`", inSeconds, ratioAtMost(3)}
	machinesTail      = &row{"machines/tail", "`taskctl output` of 1 GiB on a worker", "of 50 KB", inSeconds, ratioAtMost(1.2)}
	machinesMany      = &row{"machines/many", "10,000 trivial tasks on 100 workers", "on 2 workers", inSeconds, ratioAtMost(2)}
	machinesHub       = &row{"machines/hub-cpu", "the hub's CPU time for each of those tasks, with 100 workers", "with 2 workers", inSeconds, noTarget}
	machinesHubMemory = &row{"machines/hub-memory", "peak RSS of the hub, with those workers and tasks", "of a hub with 2 workers, before them", inBytes, noTarget}
	machinesRest      = &row{"machines/rest", "private memory of a worker at rest, after one task", "of a daemon that has not joined", inBytes, extraAtMost(3*mib, inBytes)}

	machinesFamily = family{"machines", []*row{machinesBatch, machinesRun, machinesTail, machinesMany, machinesHub, machinesHubMemory, machinesRest,
		machinesKill, machinesKillStart, machinesKillMemory}, measureMachines}
)

// tasksPerWorker is how many tasks each worker runs at once, and each of parallel's hosts.
const tasksPerWorker = 2

// site is a hub on loopback, with one submitter.
type site struct {
	*taskd
	lab     *lab
	hub     program
	hubPid  int
	workers int
}

func startSite(l *lab) (s *site, err error) {
	s = &site{lab: l, hub: l.tool(l.program("taskd-hub"), "TASKD_HOME="+filepath.Join(l.dir, "hub"))}
	if s.hubPid, err = s.hub.start("serve", "--listen", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	s.taskd, err = s.join(task.Submitter)
	return s, err
}

func (s *site) join(role task.Role, options ...string) (*taskd, error) {
	token, err := s.hub.read("invite", string(role))
	if err != nil {
		return nil, err
	}
	d, err := s.lab.taskd("")
	if err != nil {
		return nil, err
	}
	return d, d.ctl.run(append([]string{"join", token}, options...)...)
}

// addWorkers returns the last of them.
func (s *site) addWorkers(pool string, count int) (worker *taskd, err error) {
	for range count {
		s.workers++
		if worker, err = s.join(task.Worker, "--name", fmt.Sprint("worker", s.workers), "--pool", pool); err != nil {
			return nil, err
		}
		if _, err = worker.api.SetGroup(s.ctx, pool, task.GroupChange{Parallel: tasksPerWorker}); err != nil {
			return nil, err
		}
	}
	return worker, nil
}

// batch times trivial tasks from the submit to the last result.
func (s *site) batch(pool string, size int) trial {
	run := timed(func() error {
		return errors.Join(s.ctl.run("submit", "--on", pool, "--each", fmt.Sprint("n=1..", size), "-c", "true"), s.ctl.run("wait", "--all"))
	})
	return func() (float64, error) {
		before, err := s.api.Info(s.ctx)
		if err != nil {
			return 0, err
		}
		return run.then(func() error { return s.expectTasks(task.Succeeded, int(before.Tasks[task.Succeeded])+size) })()
	}
}

func measureMachines(l *lab) error {
	s, err := startSite(l)
	if err != nil {
		return err
	}
	if err := measureJoinedRest(s); err != nil {
		return err
	}
	if _, err := s.addWorkers("two", 2); err != nil {
		return err
	}
	for _, measure := range []func(*site) error{measureRemoteBatch, measureRemoteRun, measureRemoteTail, measurePoolKill, measureManyWorkers} {
		if err := measure(s); err != nil {
			return err
		}
	}
	return nil
}

// measureJoinedRest comes first, since each further daemon takes a share of the program's pages.
func measureJoinedRest(s *site) error {
	if !s.lab.wants(machinesRest) {
		return nil
	}
	worker, err := s.addWorkers("rest", 1)
	if err != nil {
		return err
	}
	alone, err := s.lab.taskd("")
	if err != nil {
		return err
	}
	// The submitter would share the pages of the link's code with the worker.
	if err := errors.Join(s.ctl.run("run", "--on", "rest", "--", "true"), alone.ctl.run("run", "--", "true"), s.ctl.run("shutdown")); err != nil {
		return err
	}
	ourPids, ourErr := worker.rest()
	theirPids, theirErr := alone.rest()
	ours, err := privateMemory.sum(ourPids...)
	theirs, sumErr := privateMemory.sum(theirPids...)
	s.lab.results[machinesRest] = result{samples{ours}, samples{theirs}}
	return errors.Join(ourErr, theirErr, err, sumErr, s.ctl.run("info"))
}

func measureRemoteBatch(s *site) error {
	l, size := s.lab, s.lab.scaled(1000)
	if !l.wants(machinesBatch) {
		return nil
	}
	ssh, err := startSSH(l, "first", "second")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(l.dir, "jobs"), []byte(strings.Repeat("true\n", size)), 0o600); err != nil {
		return err
	}
	parallel := l.tool(filepath.Join(l.tools, "parallel/usr/bin/parallel"), "PARALLEL_SHELL="+task.Shell).
		timed("--ssh", ssh, "--sshlogin", fmt.Sprintf("%[1]d/first,%[1]d/second", tasksPerWorker), "--joblog", "joblog", "-a", "jobs").
		then(func() error {
			log, err := os.ReadFile(filepath.Join(l.dir, "joblog"))
			return errors.Join(err, expect("jobs in parallel's log", strings.Count(string(log), "\t0\t0\ttrue\n"), size))
		})
	return l.compare(machinesBatch, longRounds, s.batch("two", size), parallel)
}

func measureManyWorkers(s *site) error {
	const rounds = 2
	l := s.lab
	if !l.wants(machinesMany, machinesHub, machinesHubMemory) {
		return nil
	}
	before, err := peakRSS(s.hubPid)
	if err != nil {
		return err
	}
	if _, err := s.addWorkers("many", l.scaled(100)); err != nil {
		return err
	}
	size := l.scaled(10_000)
	var cpu result
	counting := func(pool string, into *samples) trial {
		return func() (took float64, err error) {
			spent, err := cpuTime.growth(s.hubPid, func() error {
				took, err = s.batch(pool, size)()
				return err
			})
			*into = append(*into, spent/float64(size))
			return took, err
		}
	}
	taken, err := l.takeTurns(l.scaled(rounds), counting("many", &cpu.ours), counting("two", &cpu.theirs))
	if err != nil {
		return err
	}
	after, err := peakRSS(s.hubPid)
	l.results[machinesMany], l.results[machinesHub], l.results[machinesHubMemory] = result{taken[0], taken[1]}, cpu, result{samples{after}, samples{before}}
	return err
}

func measureRemoteRun(s *site) error {
	return s.lab.compare(machinesRun, shortRounds, s.ctl.timed("run", "--on", "two", "--", "true"), s.ctl.timed("run", "--", "true"))
}

func measureRemoteTail(s *site) error {
	l := s.lab
	if !l.wants(machinesTail) {
		return nil
	}
	for name, size := range map[string]int{"large": l.scaled(gib), "small": 50_000} {
		log, err := writeLog(l, name, size)
		if err != nil {
			return err
		}
		if err := errors.Join(s.ctl.run("run", "--on", "two", "--name", name, "-c", log.printer()), log.checkStored(s.taskd), log.checkShown(s.taskd, log.lines)); err != nil {
			return err
		}
	}
	return l.compare(machinesTail, shortRounds, s.ctl.timed("output", "large"), s.ctl.timed("output", "small"))
}
