// Command taskd-hub carries tasks between the machines that have joined it.
package main

import (
	"fmt"
	"os"
	"syscall"

	"github.com/urfave/cli/v2"

	"taskd/internal/service"
	"taskd/internal/service/status"
	"taskd/internal/version"
)

const overview = `Example:
  hub$    taskd-hub serve --listen 0.0.0.0:7422
  hub$    taskd-hub invite worker
  box$    taskctl join TOKEN --pool gpu

The hub keeps its state in the folder hub of TASKD_HOME.`

func main() {
	syscall.Umask(0o077)
	if err := newApp().Run(os.Args); err != nil {
		fmt.Fprintln(os.Stderr, "taskd-hub:", err)
		os.Exit(1)
	}
}

func newApp() *cli.App {
	return &cli.App{
		Name:           "taskd-hub",
		Usage:          "carry tasks between machines that run taskd",
		Description:    overview,
		Version:        version.String(),
		ErrWriter:      os.Stderr,
		ExitErrHandler: func(*cli.Context, error) {},
		OnUsageError:   usageError,
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return usageError(c, fmt.Errorf("unknown verb %q", c.Args().First()), false)
			}
			return cli.ShowAppHelp(c)
		},
		Commands: []*cli.Command{
			serveCommand(),
			service.Verbs{Program: status.Hub, UsageError: usageError, Flags: addressFlags(), Complete: addAddresses}.Command(),
			inviteCommand(),
			revokeCommand(),
		},
	}
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see `%s --help`", err, c.Command.HelpName)
}
