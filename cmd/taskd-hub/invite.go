package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/cluster/hub"
	"taskd/internal/program"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

const maxUses = 100_000

// inviteCommand makes each role a command, since flags behind an argument would be ignored.
func inviteCommand() *cli.Command {
	return &cli.Command{
		Name:            "invite",
		Usage:           "print a token with which a machine joins",
		HideHelpCommand: true,
		OnUsageError:    program.UsageError,
		Flags:           inviteFlags(),
		Action: func(c *cli.Context) error {
			return program.UsageError(c, fmt.Errorf("invite a worker or a submitter, not %q", strings.Join(c.Args().Slice(), " ")), true)
		},
		Subcommands: []*cli.Command{
			inviteRole(task.Worker, "for a machine that runs the tasks of every submitter"),
			inviteRole(task.Submitter, "for a machine that can run any command on every worker"),
		},
	}
}

func inviteFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "pool", Usage: "put the worker in `POOL` and let it choose no other; repeatable"},
		&cli.StringFlag{Name: "uses", Usage: "let `N` machines join with the token (default: 1)"},
		&cli.StringFlag{Name: "expires", Usage: "refuse the token after `DURATION` (default: 24h)"},
	}
}

func inviteRole(role task.Role, usage string) *cli.Command {
	return &cli.Command{
		Name:            string(role),
		Usage:           usage,
		HideHelpCommand: true,
		OnUsageError:    program.UsageError,
		Flags:           inviteFlags(),
		Action:          func(c *cli.Context) error { return invite(c, role) },
	}
}

// option finds a flag before or behind the role.
func option(c *cli.Context, name, fallback string) string {
	for _, level := range c.Lineage() {
		if level.IsSet(name) {
			return level.String(name)
		}
	}
	return fallback
}

func invite(c *cli.Context, role task.Role) error {
	if c.Args().Present() {
		return program.UsageError(c, fmt.Errorf("unexpected argument %q", c.Args().First()), true)
	}
	uses, usesErr := task.ParseInt("--uses", option(c, "uses", "1"), 1, maxUses)
	expires, expiresErr := task.ParseDuration("--expires", option(c, "expires", "24h"))
	h, err := home.Locate()
	if err = cmp.Or(usesErr, expiresErr, err); err != nil {
		return err
	}
	if expires == 0 {
		return task.Errorf(task.Invalid, "--expires must be more than 0, since every token expires")
	}
	var pools []string
	for _, level := range c.Lineage() {
		pools = append(pools, level.StringSlice("pool")...)
	}
	if pools = slices.Compact(slices.Sorted(slices.Values(pools))); pools != nil && role != task.Worker {
		return task.Errorf(task.Invalid, "only a worker is in a pool; leave out --pool")
	}
	token, err := hub.FolderIn(h).Invite(role, pools, int(uses), time.Duration(expires))
	if err == nil {
		_, err = fmt.Fprintln(c.App.Writer, token)
	}
	return err
}
