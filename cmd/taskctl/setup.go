package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/format"
	"taskd/internal/setup"
	"taskd/internal/setup/hook"
	"taskd/internal/task"
)

func setupVerb() *cli.Command {
	return verb{
		name: "setup", arguments: "[" + strings.Join(setup.Names(), "|") + "]", most: 1,
		summary: "connect a coding agent to taskd, or list those found",
		details: "The client gets the server `taskd mcp --profile agent` in its settings for this user, or with\n" +
			"--wrap-shell a hook for its own shell. What is left out is taken out.\n" +
			"Run it again after moving taskd or changing TASKD_HOME.",
		examples: []string{"taskctl setup claude-code --wrap-shell", "taskctl setup codex --dry-run"},
		flags: []cli.Flag{
			switchFlag("wrap-shell", "have the client's own shell answer with the brief view, in place of the server"),
			switchFlag("server", "with --wrap-shell: add the server, for background work"),
			switchFlag("dry-run", "show the changes, and make none"),
			switchFlag("remove", "take out all that setup put in"),
		},
		action: setUp,
	}.command()
}

func setUp(in *invocation) error {
	installation, err := setup.Locate()
	if err != nil {
		return err
	}
	if !in.Args().Present() {
		return listClients(in, installation)
	}
	client, err := setup.Find(in.Args().First())
	if err != nil {
		return err
	}
	var goal setup.Goal
	if !in.Bool("remove") {
		goal = setup.Goal{Server: in.Bool("server") || !in.Bool("wrap-shell"), WrapShell: in.Bool("wrap-shell")}
	}
	plan, err := client.Plan(installation, goal)
	if err == nil && !in.Bool("dry-run") {
		err = plan.Apply(in.ctx)
	}
	if err == nil && in.Bool("remove") && !in.Bool("dry-run") {
		hook.RemoveCopies(0)
	}
	if err != nil {
		return err
	}
	changes := plan.Changes()
	result := map[string]any{"client": client.Name, "server": goal.Server, "wrap_shell": goal.WrapShell, "dry_run": in.Bool("dry-run"), "changes": changes, "problem": task.OrNil(plan.SwitchedOff)}
	return in.print(result, func() string {
		status := setup.Status{Server: goal.Server, WrapShell: goal.WrapShell, Problem: task.OrNil(format.Printable(plan.SwitchedOff))}
		switch {
		case len(changes) == 0:
			return fmt.Sprintf("%s: %s; nothing to change\n", client.Name, status.Summary())
		case in.Bool("dry-run"):
			return showChanges(changes)
		}
		var text string
		for _, change := range changes {
			text += "changed " + format.Printable(change.File) + "\n"
		}
		text += fmt.Sprintf("%s: %s; restart it if it is running\n", client.Name, status.Summary())
		if plan.Was.WrapShell && goal.Server && !goal.WrapShell {
			text += "Its own shell answers plainly again, since --wrap-shell was left out.\n"
		}
		if plan.Was.Server && goal.WrapShell && !goal.Server {
			text += "The server is taken out, since --server was left out.\n"
		}
		if goal.Server && !plan.Was.Server && client.Advice != "" {
			text += client.Advice + "\n"
		}
		return text
	})
}

func showChanges(changes []setup.Change) string {
	var text strings.Builder
	for _, change := range changes {
		fmt.Fprintln(&text, "would change", format.Printable(change.File))
		for _, command := range change.Commands {
			fmt.Fprintln(&text, "by running", format.Printable(command))
		}
		for _, line := range change.Diff {
			fmt.Fprintln(&text, format.Plain(line))
		}
	}
	return text.String()
}

func listClients(in *invocation, installation setup.Installation) error {
	names := strings.Join(setup.Names(), ", ")
	if in.Bool("remove") || in.Bool("wrap-shell") || in.Bool("server") {
		return task.Errorf(task.Invalid, "name the client: %s", names)
	}
	found := setup.Survey(installation)
	return in.print(map[string]any{"clients": found}, func() string {
		if len(found) == 0 {
			return "no client found; `taskctl setup CLIENT` works before one is installed, for " + names + "\n"
		}
		var rows [][]string
		for _, s := range found {
			if !s.Server && !s.WrapShell && s.Problem == nil {
				s.Remedy = new("run `" + s.Command() + "`")
			}
			rows = append(rows, []string{s.Client, cmp.Or(valueOf(s.Program), "not on PATH"), strings.TrimSuffix(s.Summary()+"; "+valueOf(s.Remedy), "; ")})
		}
		return table(rows)
	})
}

// checkClients is doctor's part for the coding agents that are found.
func checkClients() (checks []check) {
	installation, err := setup.Locate()
	if err != nil {
		return nil // without a HOME there are no settings
	}
	for _, s := range setup.Survey(installation) {
		switch {
		case s.Unasked:
			checks = append(checks, verdict(s.Client, failing, s.Summary(), valueOf(s.Remedy)))
		case s.Problem != nil:
			checks = append(checks, verdict(s.Client, warning, s.Summary(), valueOf(s.Remedy)))
		case s.Server || s.WrapShell:
			checks = append(checks, verdict(s.Client, healthy, s.Summary(), ""))
		default:
			checks = append(checks, verdict(s.Client, healthy, s.Summary(), "`"+s.Command()+"` connects it"))
		}
	}
	return checks
}
