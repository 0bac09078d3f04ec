package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"taskd/internal/config"
	"taskd/internal/service/status"
	"taskd/internal/task"
)

const exitUnhealthy exitStatus = 1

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
	in.client.Notice = nil // the checks say it
	service := status.Query(ctx)
	daemon := checkDaemon(ctx, in.client)
	checks := slices.Concat(
		daemon,
		checkLink(ctx, in.client, daemon),
		[]check{checkConfig(h.Config)},
		checkDisk(h.Dir),
		[]check{checkService(service)},
		checkLogout(service),
		checkClients(),
	)
	sound := !slices.ContainsFunc(checks, func(c check) bool { return c.Status == failing })
	err := in.print(map[string]any{"ok": sound, "checks": checks}, func() string {
		var rows [][]string
		for _, c := range checks {
			rows = append(rows, []string{c.Status, c.Name, c.Detail})
			if c.Remedy != nil {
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

func checkConfig(path string) check {
	if _, err := config.Load(path); err != nil {
		return verdict("config", failing, err.Error(), "mend or remove that line")
	}
	return verdict("config", healthy, path, "")
}
