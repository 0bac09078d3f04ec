package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"taskd/internal/cluster/hub"
	"taskd/internal/program"
	"taskd/internal/storage/home"
)

func revokeCommand() *cli.Command {
	return &cli.Command{
		Name:            "revoke",
		Usage:           "cut a machine off, at once and for good",
		ArgsUsage:       "NAME",
		Description:     "A worker's unfinished tasks become lost. A submitter's tasks that no worker has claimed never run.",
		HideHelpCommand: true,
		OnUsageError:    program.UsageError,
		Action:          revoke,
	}
}

func revoke(c *cli.Context) error {
	if c.NArg() != 1 {
		return program.UsageError(c, errors.New("name one machine"), true)
	}
	h, err := home.Locate()
	if err == nil {
		err = hub.FolderIn(h).Revoke(c.Args().First())
	}
	if err == nil {
		_, err = fmt.Fprintf(c.App.Writer, "%s is revoked\n", c.Args().First())
	}
	return err
}
