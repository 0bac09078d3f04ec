package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

// verb describes one verb. Each that reports takes --json.
type verb struct {
	name, summary string
	arguments     string // as the help shows them
	least, most   int    // how many there may be
	details       string
	examples      []string
	flags         []cli.Flag
	noJSON        bool
	action        func(*invocation) error
}

const anyNumber = math.MaxInt

func (v verb) command() *cli.Command {
	if !v.noJSON {
		v.flags = append(v.flags, switchFlag("json", "print JSON"))
	}
	return &cli.Command{
		Name:            v.name,
		Usage:           v.summary,
		ArgsUsage:       v.arguments,
		Description:     strings.TrimSpace(v.details + "\n\nExample:\n  " + strings.Join(v.examples, "\n  ")),
		Flags:           v.flags,
		HideHelpCommand: true,
		OnUsageError:    usageError,
		Before:          dropAbsentFlags,
		Action: func(c *cli.Context) error {
			if c.NArg() < v.least {
				return usageError(c, fmt.Errorf("%s needs %s", v.name, v.arguments), true)
			}
			if c.NArg() > v.most {
				return usageError(c, fmt.Errorf("unexpected argument %q", c.Args().Get(v.most)), true)
			}
			client, err := api.NewClient()
			if err != nil {
				return err
			}
			client.Notice = func(message string) { notef("%s", message) }
			return v.action(&invocation{Context: c, ctx: c.Context, client: client})
		},
	}
}

// dropAbsentFlags shortens the list that urfave/cli searches, with a regular expression
// for each entry, whenever it is asked about a flag that was not given.
func dropAbsentFlags(c *cli.Context) error {
	given := c.LocalFlagNames()
	c.Command.Flags = slices.DeleteFunc(c.Command.Flags, func(flag cli.Flag) bool { return !slices.Contains(given, flag.Names()[0]) })
	return nil
}

func usageError(c *cli.Context, err error, _ bool) error {
	problem := err.Error()
	if name, unknown := strings.CutPrefix(problem, "flag provided but not defined: -"); unknown {
		problem = "unknown option " + dashed(name) + suggestOption(c.Command, name)
	} else if name, bare := strings.CutPrefix(problem, "flag needs an argument: -"); bare {
		problem = "a value is missing after " + dashed(name)
	}
	return task.Errorf(task.Invalid, "%s; see `%s --help`", problem, c.Command.HelpName)
}

func unknownVerb(c *cli.Context) error {
	if !c.Args().Present() {
		return usageError(c, fmt.Errorf("name a verb"), true)
	}
	return usageError(c, fmt.Errorf("unknown verb %q%s", c.Args().First(), suggestVerb(c.Command, c.Args().First())), true)
}

// invocation is one call of a verb. Its readers of options keep the first error in
// err, so that a verb reads them all and checks once.
type invocation struct {
	*cli.Context
	ctx    context.Context
	client *api.Client
	err    error
}

func (in *invocation) ref() task.Ref { return task.Ref(in.Args().First()) }

func (in *invocation) refs() []task.Ref { return task.Convert[task.Ref](in.Args().Slice()) }

// print writes the result as JSON if that was asked for, and else calls plain.
func (in *invocation) print(result any, plain func() string) error {
	if !in.Bool("json") {
		_, err := os.Stdout.WriteString(plain())
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
