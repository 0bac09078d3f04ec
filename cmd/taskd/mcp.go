package main

import (
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/mcpserver"
	"taskd/internal/task"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name:            "mcp",
		Usage:           "serve an agent over MCP on standard input and output",
		Description:     "Put this command in an MCP client's config, as in `claude mcp add taskd -- taskd mcp`. Tasks outlive it.",
		HideHelpCommand: true,
		OnUsageError:    usageError,
		Flags: []cli.Flag{&cli.StringFlag{
			Name: "max-wait", Value: mcpserver.DefaultMaxWait.String(),
			Usage: "answer that a task is still running after this `DURATION`; keep it below the client's timeout",
		}, &cli.StringFlag{
			Name: "profile", Usage: "take the defaults of `PROFILE`; agent makes the server an agent's shell",
		}},
		Action: serveMCP,
	}
}

func serveMCP(c *cli.Context) error {
	if c.Args().Present() {
		return usageError(c, fmt.Errorf("unexpected argument %q", c.Args().First()), false)
	}
	maxWait, err := task.ParseDuration("--max-wait", c.String("max-wait"))
	if err != nil {
		return err
	}
	if maxWait == 0 {
		return task.Errorf(task.Invalid, "--max-wait must be longer than 0s")
	}
	profile, err := mcpserver.ParseProfile("--profile", c.String("profile"))
	if err != nil {
		return err
	}
	client, err := api.NewClient()
	if err != nil {
		return err
	}
	defer client.Close()
	maxChars, warning := task.CharsFromEnvironment(os.Getenv(task.CharLimitVariable))
	if warning != "" {
		fmt.Fprintln(os.Stderr, "taskd:", warning)
	}
	server := &mcpserver.Server{Client: client, Profile: profile, MaxChars: maxChars, MaxWait: time.Duration(maxWait), Log: slog.Default()}
	return server.Serve(c.Context, os.Stdin, os.Stdout)
}
