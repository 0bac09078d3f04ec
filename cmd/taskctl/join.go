package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

// maxTokenBytes is far more than any token has.
const maxTokenBytes = 64 << 10

func joinVerb() *cli.Command {
	return verb{
		name: "join", arguments: "TOKEN|-", least: 1, most: 1,
		summary: "link this machine to a hub, as a worker or a submitter",
		details: "The token comes from `taskd-hub invite`, and fixes the role. With - it is read from standard input.\n" +
			"A worker runs any command of any submitter, as this account and with this PATH.",
		examples: []string{"taskctl join TOKEN --pool gpu", "ssh hub taskd-hub invite submitter | taskctl join -"},
		flags: []cli.Flag{
			textFlag("name", "call this machine `NAME` (default: its host name)"),
			listFlag("pool", "as a worker, take the tasks of `POOL` too; repeatable"),
		},
		action: join,
	}.command()
}

func join(in *invocation) error {
	request := api.JoinRequest{Token: in.Args().First(), Name: in.String("name"), Pools: in.StringSlice("pool"), Path: task.Text(os.Getenv("PATH"))}
	if request.Token == "-" {
		token, err := io.ReadAll(io.LimitReader(os.Stdin, maxTokenBytes))
		if err != nil {
			return err
		}
		request.Token = string(token)
	}
	joined, err := in.client.Join(in.ctx, request)
	if err != nil {
		return err
	}
	link := joined.Link
	if !link.Connected {
		notef("the link is not up yet: %s", link.Fault)
	}
	return in.print(joined, func() string {
		text := fmt.Sprintf("joined %s as the %s %s", link.Hub, link.Role, link.Name)
		for _, m := range joined.Machines {
			if m.Name == link.Name && len(m.Pools) > 0 {
				text += ", in " + strings.Join(m.Pools, ", ")
			}
		}
		return table([][]string{{text}})
	})
}
