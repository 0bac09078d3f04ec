package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/service/status"
	"taskd/internal/task"
	"taskd/internal/version"
)

const (
	doctorTimeout            = 10 * time.Second
	lowSpace                 = 256 << 20
	exitUnhealthy exitStatus = 1
)

// The verdicts of a check.
const (
	healthy = "ok"
	warning = "warning"
	failing = "failed"
)

type check struct {
	Name   string  `json:"name"`
	Status string  `json:"status"`
	Detail string  `json:"detail"`
	Remedy *string `json:"remedy"`
}

func verdict(name, status, detail, remedy string) check {
	return check{name, status, detail, task.OrNil(remedy)}
}

func doctorVerb() *cli.Command {
	return verb{
		name:     "doctor",
		summary:  "check the installation, and say how to mend it",
		details:  "Exits 1 if a check fails.",
		examples: []string{"taskctl doctor"},
		action:   doctor,
	}.command()
}

func doctor(in *invocation) error {
	ctx, h := in.ctx, in.client.Home
	checks := append(checkDaemon(ctx, in.client), checkConfig(h.Config), checkSpace(h.Dir), checkService(status.Query(ctx)))
	sound := !slices.ContainsFunc(checks, func(c check) bool { return c.Status == failing })
	err := in.print(map[string]any{"ok": sound, "checks": checks}, func() string {
		var rows [][]string
		for _, c := range checks {
			if rows = append(rows, []string{c.Status, c.Name, c.Detail}); c.Remedy != nil {
				rows = append(rows, []string{"", "", "-> " + *c.Remedy})
			}
		}
		return table(rows)
	})
	if err == nil && !sound {
		return exitUnhealthy
	}
	return err
}

func checkDaemon(ctx context.Context, client *api.Client) []check {
	silent := task.Errorf(task.Timeout, "the daemon did not answer within %v", doctorTimeout)
	brief, cancel := context.WithTimeoutCause(ctx, doctorTimeout, silent)
	defer cancel()
	info, err := client.Info(brief)
	if err != nil {
		own := verdict("versions", healthy, "taskctl "+version.String(), "")
		if task.Damaged.Is(err) {
			return []check{own, verdict("database", failing, err.Error(), databaseRemedy)}
		}
		return []check{own, verdict("socket", failing, err.Error(), "run `taskd serve` to see why the daemon does not start; one that hangs can be killed, and its tasks go on")}
	}
	socket := verdict("socket", healthy, fmt.Sprintf("%s, pid %d", info.Socket, info.Pid), "")
	checks := []check{checkVersions(info), socket, checkDatabase(ctx, client), checkKill(info)}
	if info.Trouble != nil {
		checks = append(checks, verdict("daemon", failing, *info.Trouble, "see "+client.Home.Log()))
	}
	return checks
}

func checkVersions(info api.Info) check {
	detail := fmt.Sprintf("taskctl %s, taskd %s", version.String(), info.Version)
	if info.Version != version.String() {
		return verdict("versions", warning, detail, "install both from one release, then run `taskctl shutdown`; running tasks go on")
	}
	return verdict("versions", healthy, detail, "")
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
	return verdict("kill", healthy, "fallback: process group, descendants and environment marker",
		"a process that detaches and clears its environment escapes this; under systemd, `taskd service install` gives a cgroup")
}

func checkConfig(path string) check {
	if _, err := config.Load(path); err != nil {
		return verdict("config", failing, err.Error(), "mend or remove that line")
	}
	return verdict("config", healthy, path, "")
}

func checkSpace(dir string) check {
	var fs unix.Statfs_t
	err := unix.Statfs(dir, &fs)
	if err != nil && dir != filepath.Dir(dir) {
		return checkSpace(filepath.Dir(dir)) // the home may not have been made yet
	} else if err != nil {
		return verdict("space", failing, err.Error(), "set TASKD_HOME to a folder that you can write")
	}
	free := int64(fs.Bavail) * int64(fs.Bsize) //nolint:unconvert // the types differ by system
	detail, remedy := size(free)+" free for "+dir, "free some, run `taskctl clean`, or lower storage.total_quota"
	switch {
	case free == 0:
		return verdict("space", failing, detail, remedy)
	case free < lowSpace:
		return verdict("space", warning, detail, remedy)
	}
	return verdict("space", healthy, detail, "")
}

func checkService(service status.Report) check {
	switch {
	case service.Manager == "":
		return verdict("service", healthy, "no service manager; taskctl starts the daemon when it is needed", "")
	case !service.Installed:
		return verdict("service", healthy, "not installed; taskctl starts the daemon when it is needed", "`taskd service install` also starts it after a reboot")
	case !service.Running:
		start := []string{"taskd service start"}
		if service.System {
			start = append(start, "--system")
		}
		return verdict("service", warning, service.Unit+" is installed but not running", "run `"+strings.Join(start, " ")+"`")
	}
	return verdict("service", healthy, fmt.Sprintf("%s is running under %s", service.Unit, service.Manager), "")
}
