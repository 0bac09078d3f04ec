package main

import (
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"taskd/internal/setup/hook"
	"taskd/internal/task"
)

// hookVerb is called by the clients that `setup --wrap-shell` has changed. Their settings
// outlive an upgrade, so its arguments stay as they are.
func hookVerb() *cli.Command {
	command := verb{
		name: "hook", arguments: "CLIENT [EXIT-CODE]", least: 1, most: 2, noJSON: true,
		summary:  "condense the output of a client's own shell",
		examples: []string{"taskctl hook codex < event.json"},
		action:   answerHook,
	}.command()
	command.Hidden = true
	return command
}

func answerHook(in *invocation) error {
	h := hook.Hook{Client: in.client, MaxChars: charsFromEnvironment(), In: os.Stdin, Out: os.Stdout}
	switch client := in.Args().First(); client {
	case "codex":
		return h.Codex(in.ctx)
	case "gemini-cli":
		return h.GeminiCLI(in.ctx)
	case "opencode":
		return h.OpenCode(in.ctx)
	case "claude-code":
		exitCode, err := task.ParseInt("the exit code", in.Args().Get(1), 0, task.MaxExitCode)
		if err != nil {
			return err
		}
		script, err := io.ReadAll(h.In)
		if err != nil {
			return err
		}
		return h.ClaudeCode(in.ctx, string(script), int(exitCode))
	default:
		return task.Errorf(task.Invalid, "there is no hook for %q", client)
	}
}
