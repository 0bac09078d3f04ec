// Package program is the set-up of the command line that taskd, taskctl and taskd-hub share.
package program

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"taskd/internal/version"
)

// New returns a program that reports its errors itself. urfave/cli would exit on its
// own, and print the usage to standard output.
func New(name, usage, description string, verbs ...*cli.Command) *cli.App {
	return &cli.App{
		Name:           name,
		Usage:          usage,
		Description:    description,
		Version:        version.String(),
		Commands:       verbs,
		ErrWriter:      os.Stderr,
		ExitErrHandler: func(*cli.Context, error) {},
		OnUsageError:   UsageError,
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return UsageError(c, fmt.Errorf("unknown verb %q", c.Args().First()), false)
			}
			return cli.ShowAppHelp(c)
		},
	}
}

// Run exits 1 if the program fails.
func Run(app *cli.App) {
	if err := app.Run(os.Args); err != nil {
		fmt.Fprintln(os.Stderr, app.Name+":", err)
		os.Exit(1)
	}
}

// UsageError adds the way to the help.
func UsageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see `%s --help`", err, c.Command.HelpName)
}
