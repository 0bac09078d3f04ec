package main

import (
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"taskd/internal/setup"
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
	if in.Args().First() == "openclaw" {
		return h.OpenClaw(in.ctx)
	}
	client, err := setup.Find(in.Args().First())
	if err != nil {
		return err
	}
	h.OtherHook = client.OtherHook
	switch {
	case client.Name == "codex":
		return h.Codex(in.ctx)
	case client.Name == "gemini-cli":
		return h.GeminiCLI(in.ctx)
	case client.Name == "opencode":
		return h.OpenCode(in.ctx)
	case in.Args().Len() == 1:
		return h.ClaudeCodeEvent()
	}
	exitCode, err := task.ParseInt("the exit code", in.Args().Get(1), 0, task.MaxExitCode)
	if err != nil {
		return err
	}
	script, err := io.ReadAll(h.In)
	if err != nil {
		return err
	}
	return h.ClaudeCode(in.ctx, string(script), int(exitCode))
}
