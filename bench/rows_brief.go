package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"taskd/internal/api"
)

var (
	briefSpeed    = &row{"brief/speed", "`brief` on 200 MB of failed builds, on one core", "", inBytesASecond, atLeast(100e6, inBytesASecond)}
	briefBaseline = &row{"brief/baseline", "the same with a baseline of 200 MB", "", inBytesASecond, atLeast(100e6, inBytesASecond)}
	briefGrowth   = &row{"brief/growth", "`brief` on 200 MB of failed builds", "on 20 MB", inSeconds, ratioAtMost(11)}
	briefMemory   = &row{"brief/memory", "peak RSS of `brief` on 200 MB: the most with and without a baseline, by file and by pipe", "", inBytes, atMost(64*mib, inBytes)}
	briefRun      = &row{"brief/run", "`taskctl run --view brief` of a failure that prints 100 KB", "with `--view tail`", inSeconds, extraAtMost(.010, inSeconds)}

	briefFamily = family{"brief", []*row{briefSpeed, briefBaseline, briefGrowth, briefMemory, briefRun}, measureBrief}
)

var (
	failedRuns = recording{"internal/format/testdata/runs/[a-m]*.two.log", "brief", "1"}
	passedRuns = recording{"internal/format/testdata/runs/*.pass.log", "brief", "0"}
)

const (
	briefRunBytes  = 100_000
	briefRunRounds = 100
)

func measureBrief(l *lab) error {
	if l.wants(briefSpeed, briefBaseline, briefGrowth, briefMemory) {
		if err := measureLongBrief(l); err != nil {
			return err
		}
	}
	if !l.wants(briefRun) {
		return nil
	}
	return measureBriefRun(l)
}

func measureLongBrief(l *lab) error {
	builds := recording{failedBuilds.pattern, "brief", failedBuilds.exitCode}
	alone, aloneErr := builds.repeatTo(l, l.scaled(condensedBytes))
	tenth, tenthErr := builds.repeatTo(l, l.scaled(condensedBytes/10))
	passed, passedErr := passedRuns.repeatTo(l, l.scaled(condensedBytes))
	if err := errors.Join(aloneErr, tenthErr, passedErr); err != nil {
		return err
	}
	compared := alone
	alone.flags, tenth.flags = []string{"--view", "brief"}, []string{"--view", "brief"}
	compared.flags = []string{"--view", "brief", "--baseline", passed.path}
	taken, err := l.takeTurns(l.scaled(condenseRounds), alone.onOneCore(l), compared.onOneCore(l), tenth.onOneCore(l))
	if err != nil {
		return err
	}
	l.results[briefSpeed] = result{ours: taken[0].rates(alone.size)}
	l.results[briefBaseline] = result{ours: taken[1].rates(alone.size)}
	l.results[briefGrowth] = result{taken[0], taken[2]}
	if !l.wants(briefMemory) {
		return nil
	}
	return measureCondenseMemory(l, briefMemory, alone, compared)
}

func measureBriefRun(l *lab) error {
	d, err := l.taskd("")
	if err != nil {
		return err
	}
	failed, failedErr := failedRuns.repeatTo(l, briefRunBytes)
	passed, passedErr := passedRuns.repeatTo(l, briefRunBytes)
	script := filepath.Join(l.dir, "check")
	// A view of `head` itself would show all of it.
	printing := func(in input) error {
		return os.WriteFile(script, []byte("head -c 100000 '"+in.path+"'; exit "+in.exitCode+"\n"), 0o600)
	}
	if err := errors.Join(failedErr, passedErr, printing(passed), d.ctl.run("run", "--", "sh", script), printing(failed)); err != nil {
		return err
	}
	viewed := func(view string) trial {
		return timed(func() error {
			var failure *exec.ExitError
			if err := d.ctl.command("run", "--view", view, "--", "sh", script).Run(); !errors.As(err, &failure) || failure.ExitCode() != 1 {
				return errors.Join(errors.New("the check did not exit with 1"), err)
			}
			return nil
		})
	}
	if err := l.compare(briefRun, briefRunRounds, viewed("brief"), viewed("tail")); err != nil {
		return err
	}
	var last api.Output
	if err := d.ctl.decode(&last, "output", "last", "--view", "brief", "--json"); err != nil {
		return err
	}
	return expect("a cut view with a baseline", last.Truncated && last.Baseline != nil, true)
}
