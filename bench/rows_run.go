package main

import "taskd/internal/task"

var (
	runAPI   = &row{"run/api", "run and wait for `true`, on an open API connection", "`tsp -f true`", inSeconds, ratioAtMost(1)}
	runCLI   = &row{"run/cli", "`taskctl run -- true`", "`tsp -f true`", inSeconds, ratioAtMost(3.5)}
	runPueue = &row{"run/pueue", "`taskctl run -- true`", "`pueue add`, then `pueue wait`", inSeconds, fasterBy(200)}

	runFamily = family{"run", []*row{runAPI, runCLI, runPueue}, measureRun}
)

// shortRounds is for work that takes milliseconds.
const shortRounds = 500

func measureRun(l *lab) error {
	d, err := l.taskd("")
	if err != nil {
		return err
	}
	tsp, err := l.spooler(1)
	if err != nil {
		return err
	}
	spec := d.spec()
	spec.Argv = []task.Text{"true"}
	if err := l.compare(runAPI, shortRounds, timed(func() error { return d.run(spec) }), tsp.timed("-f", "true")); err != nil {
		return err
	}
	fromCLI := d.ctl.timed("run", "--", "true")
	if err := l.compare(runCLI, shortRounds, fromCLI, tsp.timed("-f", "true")); err != nil {
		return err
	}
	// pueued comes last, so that its ticks disturb no other row.
	p, err := l.pueue()
	if err != nil {
		return err
	}
	return l.compare(runPueue, longRounds, fromCLI, timed(p.runTrue))
}
