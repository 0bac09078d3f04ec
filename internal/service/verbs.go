package service

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/urfave/cli/v2"

	"taskd/internal/program"
	"taskd/internal/service/status"
)

// Verbs is the verb service of one program.
type Verbs struct {
	Program status.Program
	// Flags are added to install, and Complete puts them into the unit. Both may be nil.
	Flags    []cli.Flag
	Complete func(*cli.Context, *Unit) error
}

// Command returns the verb.
func (v Verbs) Command() *cli.Command {
	return &cli.Command{
		Name:            "service",
		Usage:           "run " + v.Program.String() + " as a systemd or launchd service",
		HideHelpCommand: true,
		OnUsageError:    program.UsageError,
		Action: func(c *cli.Context) error {
			return program.UsageError(c, fmt.Errorf("want install, uninstall, start, stop, restart or status, not %q", c.Args().First()), true)
		},
		Subcommands: []*cli.Command{
			v.verb("install", "install the service and start it", v.install, append(v.Flags,
				&cli.StringFlag{Name: "user", Usage: "with --system: run as `ACCOUNT` (default: the one that called sudo)"},
				&cli.StringFlag{Name: "home", Usage: "with --system: the account's TASKD_HOME `FOLDER`, if it sets one"},
				&cli.BoolFlag{Name: "print", Usage: "print the unit and change nothing", DisableDefaultText: true})...),
			v.verb("uninstall", "stop the service and remove it; tasks and output are kept", v.control(Service.Uninstall)),
			v.verb("start", "start the service", v.control(Service.Start)),
			v.verb("stop", "stop the service; running tasks go on", v.control(Service.Stop)),
			v.verb("restart", "restart the service; running tasks go on", v.control(Service.Restart)),
			v.verb("status", "tell whether the service is installed and running", v.printStatus,
				&cli.BoolFlag{Name: "json", Usage: "print JSON", DisableDefaultText: true}),
		},
	}
}

func (v Verbs) verb(name, usage string, action cli.ActionFunc, flags ...cli.Flag) *cli.Command {
	system := &cli.BoolFlag{Name: "system", Usage: "the system service, instead of your user service", DisableDefaultText: true}
	return &cli.Command{
		Name:            name,
		Usage:           usage,
		Flags:           append([]cli.Flag{system}, flags...),
		HideHelpCommand: true,
		OnUsageError:    program.UsageError,
		Action: func(c *cli.Context) error {
			// Flags after an argument are ignored, which would make --print install.
			if c.Args().Present() {
				return program.UsageError(c, fmt.Errorf("unexpected argument %q", c.Args().First()), true)
			}
			return action(c)
		},
	}
}

func (v Verbs) chosen(c *cli.Context) Service {
	return Service{Program: v.Program, System: c.Bool("system"), Notes: c.App.ErrWriter}
}

func (v Verbs) control(verb func(Service, context.Context) error) cli.ActionFunc {
	return func(c *cli.Context) error { return verb(v.chosen(c), c.Context) }
}

func (v Verbs) install(c *cli.Context) error {
	unit, err := Plan(Options{System: c.Bool("system"), Account: c.String("user"), Home: c.String("home")})
	unit.Program = v.Program
	if err == nil && v.Complete != nil {
		err = v.Complete(c, &unit)
	}
	if err != nil {
		return err
	}
	if !c.Bool("print") {
		return v.chosen(c).Install(c.Context, unit)
	}
	text, err := unit.Render(status.Native)
	if err == nil {
		_, err = fmt.Fprint(c.App.Writer, text)
	}
	return err
}

func (v Verbs) printStatus(c *cli.Context) error {
	state := v.Program.Query(c.Context)
	if c.Bool("system") {
		state = v.Program.Of(c.Context, true)
	}
	if c.Bool("json") {
		return json.NewEncoder(c.App.Writer).Encode(state)
	}
	_, err := fmt.Fprintln(c.App.Writer, Describe(state))
	return err
}
