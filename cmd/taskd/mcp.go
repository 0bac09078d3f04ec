package main

import (
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/mcpserver"
	"taskd/internal/program"
	"taskd/internal/task"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name:            "mcp",
		Usage:           "serve an agent over MCP on standard input and output",
		Description:     "`taskctl setup CLIENT` puts this command in an MCP client's config. Tasks outlive it.",
		HideHelpCommand: true,
		OnUsageError:    program.UsageError,
		Flags: []cli.Flag{&cli.StringFlag{
			Name: "max-wait", DefaultText: mcpserver.DefaultMaxWait.String() + "; with --profile agent, what the client allows",
			Usage: "answer that a task is still running after this `DURATION`; keep it below the client's timeout",
		}, &cli.StringFlag{
			Name: "profile", Usage: "take the defaults of `PROFILE`; agent makes the server an agent's shell",
		}, &cli.BoolFlag{
			Name: "all-projects", DisableDefaultText: true, Usage: "with --profile agent: let the agent list, read and steer the tasks of other projects",
		}, &cli.BoolFlag{
			Name: "background", DisableDefaultText: true, Usage: "with --profile agent: offer the tools for background work only, beside the agent's own shell",
		}},
		Action: serveMCP,
	}
}

func serveMCP(c *cli.Context) error {
	if c.Args().Present() {
		return program.UsageError(c, fmt.Errorf("unexpected argument %q", c.Args().First()), false)
	}
	maxWait, err := parseMaxWait(c)
	if err != nil {
		return err
	}
	profile, err := mcpserver.ParseProfile("--profile", c.String("profile"))
	if err != nil {
		return err
	}
	for _, flag := range []string{"all-projects", "background"} {
		if c.Bool(flag) && profile != mcpserver.Agent {
			return task.Errorf(task.Invalid, "--%s needs --profile agent", flag)
		}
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
	server := &mcpserver.Server{
		Client: client, Profile: profile, MaxChars: maxChars, MaxWait: maxWait, Log: slog.Default(),
		AllProjects: c.Bool("all-projects"), Background: c.Bool("background"),
	}
	return server.Serve(c.Context, os.Stdin, os.Stdout)
}

// parseMaxWait gives zero where the flag is absent.
func parseMaxWait(c *cli.Context) (time.Duration, error) {
	if !c.IsSet("max-wait") {
		return 0, nil
	}
	maxWait, err := task.ParseDuration("--max-wait", c.String("max-wait"))
	if err == nil && maxWait == 0 {
		return 0, task.Errorf(task.Invalid, "--max-wait must be longer than 0s")
	}
	return time.Duration(maxWait), err
}
