package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

func infoVerb() *cli.Command {
	return verb{
		name:     "info",
		summary:  "describe the daemon",
		examples: []string{"taskctl info --json"},
		action: func(in *invocation) error {
			info, err := in.client.Info(in.ctx)
			if err != nil {
				return err
			}
			return in.print(info, func() string { return describeDaemon(info) })
		},
	}.command()
}

func describeDaemon(info api.Info) string {
	var counts []string
	for _, state := range task.States {
		if n := info.Tasks[state]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", state))
		}
	}
	var f fields
	f.add("version", info.Version)
	f.add("pid", fmt.Sprint(info.Pid))
	f.add("keepers", strings.Trim(fmt.Sprint(info.KeeperPids), "[]"))
	f.add("home", info.Home)
	f.add("socket", info.Socket)
	f.add("config", info.Config)
	f.add("tasks", strings.Join(counts, ", "))
	f.add("trouble", valueOf(info.Trouble))
	return f.String()
}
