package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
	"taskd/internal/version"
)

// doctorTimeout is for a daemon that takes requests and then does not finish them.
const doctorTimeout = 20 * time.Second

func checkDaemon(ctx context.Context, client *api.Client) []check {
	ctx = api.Within(ctx, 0)
	silent := task.Errorf(task.Timeout, "the daemon did not answer within %v", doctorTimeout)
	brief, cancel := context.WithTimeoutCause(ctx, doctorTimeout, silent)
	defer cancel()
	info, err := client.Info(brief)
	if err != nil {
		own := verdict("versions", healthy, "taskctl "+version.String(), "")
		if task.Damaged.Is(err) {
			return []check{own, verdict("database", failing, err.Error(), databaseRemedy)}
		}
		remedy := "run `taskd serve` to see why the daemon does not start"
		if pid, runs := client.Home.Daemon(); runs && pid != 0 {
			remedy = fmt.Sprintf("a daemon runs, as pid %d; if it hangs it can be killed, and its tasks go on", pid)
		}
		return []check{own, verdict("socket", failing, err.Error(), remedy)}
	}
	socket := verdict("socket", healthy, fmt.Sprintf("%s, pid %d", info.Socket, info.Pid), "")
	checks := []check{checkVersions(info), socket, checkDatabase(ctx, client), checkKill(info)}
	if info.Ceilings != nil {
		checks = append(checks, checkLimits(*info.Ceilings))
	}
	for _, stopped := range info.StoppedKeepers() {
		checks = append(checks, verdict("keeper", failing, stopped, "do not kill it, or its running tasks are lost"))
	}
	if info.Trouble != nil {
		checks = append(checks, verdict("daemon", failing, *info.Trouble, "see "+client.Home.Log()))
	}
	return checks
}

func checkVersions(info api.Info) check {
	detail := fmt.Sprintf("taskctl %s, taskd %s", version.String(), info.Version)
	switch {
	case info.Version != version.String():
		return verdict("versions", warning, detail, "install both from one release, then run `taskctl shutdown`; running tasks go on")
	case version.Version == "" && runsAnotherProgram(info.Pid):
		return verdict("versions", warning, detail+", but the daemon runs another build than the installed one", "run `taskctl shutdown`; running tasks go on")
	}
	return verdict("versions", healthy, detail, "")
}

// runsAnotherProgram tells builds from source apart, which may share a version. It needs /proc.
func runsAnotherProgram(daemonPid int) bool {
	program, _ := api.DaemonProgram()
	installed, installedErr := os.Stat(program)
	running, runningErr := os.Stat(fmt.Sprintf("/proc/%d/exe", daemonPid))
	return installedErr == nil && runningErr == nil && !os.SameFile(installed, running)
}

const databaseRemedy = "with the daemon stopped, move the database aside, and start afresh or recover it with `sqlite3 FILE .recover`"

func checkDatabase(ctx context.Context, client *api.Client) check {
	integrity, err := client.Integrity(ctx)
	switch {
	case err != nil:
		return verdict("database", failing, err.Error(), "see "+client.Home.Log())
	case integrity.Fault != nil:
		return verdict("database", failing, *integrity.Fault, databaseRemedy)
	}
	return verdict("database", healthy, client.Home.Database()+" passes its integrity check", "")
}

func checkKill(info api.Info) check {
	if info.Cgroup != nil {
		return verdict("kill", healthy, "cgroup, below "+*info.Cgroup, "")
	}
	gap := map[string]string{
		"linux":  "a process that detaches, clears its environment and resets its limit on file locks escapes this; under systemd, `taskd service install` gives a cgroup",
		"darwin": "a process that detaches escapes this if it clears its environment or is a restricted system program",
	}
	return verdict("kill", healthy, "fallback: process group, descendants and environment marker", gap[runtime.GOOS])
}

func checkLimits(ceilings task.Ceilings) check {
	if shortfalls := ceilings.Shortfalls(proc.CallerEnvironment()); len(shortfalls) > 0 {
		return verdict("limits", warning, "the daemon was started under tighter limits than this shell has, so tasks get "+display.Shortfalls(shortfalls), display.LimitsRemedy)
	}
	return verdict("limits", healthy, "tasks get this shell's limits and niceness", "")
}
