package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

// commandUsage marks the verbs whose arguments are a command, with flags of its own.
const commandUsage = "-- CMD [ARG...]"

func specFlags() []cli.Flag {
	return append([]cli.Flag{
		textFlag("c", "run `TEXT` with /bin/sh, instead of CMD"),
		textFlag("cwd", "run in `FOLDER` (default: this one)"),
		listFlag("env", "set the variable `NAME=VALUE`; repeatable"),
		textFlag("name", "give the task a `NAME` to use in place of its id"),
		textFlag("timeout", "end the task after this `DURATION`, such as 30s"),
		textFlag("key", "return the task that has this `KEY` instead of making another"),
		textFlag("group", "queue the task in `GROUP`"),
		textFlag("priority", "start before queued tasks whose priority is below `N` (default: 0)"),
		listFlag("after", "start once task `ID` has succeeded; repeatable"),
		textFlag("retries", "run again up to `N` times after a failure or timeout"),
		switchFlag("stdin", "give the task an input that send writes to"),
		switchFlag("pty", "give the task a terminal that send types into"),
	}, budgetFlags()...)
}

// spec describes the task as the caller would have run it. Its budget is left open.
func (in *invocation) spec() (task.Spec, error) {
	spec := task.Spec{
		Argv:        task.Convert[task.Text](in.Args().Slice()),
		Command:     task.Text(in.String("c")),
		Environment: proc.CallerEnvironment(),
		Name:        in.String("name"),
		Key:         in.String("key"),
		Group:       in.String("group"),
		Timeout:     option(in, "timeout", parseTimeout),
		Priority:    int(in.integer("priority", -task.MaxPriority, task.MaxPriority)),
		After:       task.Convert[task.Ref](in.StringSlice("after")),
		Retries:     int(in.integer("retries", 0, task.MaxRetries)),
	}
	if in.Bool("pty") {
		spec.Input = task.Terminal
	} else if in.Bool("stdin") {
		spec.Input = task.Pipe
	}
	if in.err != nil {
		return spec, in.err
	}
	if err := in.checkOneCommand(); err != nil {
		return spec, err
	}
	if err := in.setFolder(&spec); err != nil {
		return spec, err
	}
	for _, assignment := range in.StringSlice("env") {
		name, value, found := strings.Cut(assignment, "=")
		if !found || name == "" {
			return spec, task.Errorf(task.Invalid, "--env takes NAME=VALUE, got %q", name)
		}
		spec.Env = task.SetVariable(spec.Env, name, value)
	}
	return spec, nil
}

func parseTimeout(option, text string) (task.Duration, error) {
	timeout, err := task.ParseDuration(option, text)
	if err == nil && timeout == 0 {
		return 0, task.Errorf(task.Invalid, "%s must be longer than %s; leave it out for no limit", option, text)
	}
	return timeout, err
}

func (in *invocation) checkOneCommand() error {
	given := 0
	for _, present := range []bool{in.Args().Present(), in.String("c") != "", in.IsSet("batch")} {
		if present {
			given++
		}
	}
	switch {
	case given == 0:
		return task.Errorf(task.Invalid, "there is no command; give one as in `taskctl %[1]s -- make test` or `taskctl %[1]s -c 'make && make test'`", in.Command.Name)
	case given > 1:
		return task.Errorf(task.Invalid, "the command is given twice; use only one of CMD, -c and --batch, and quote the text of -c")
	}
	return nil
}

func (in *invocation) setFolder(spec *task.Spec) error {
	folder, err := filepath.Abs(in.String("cwd"))
	if os.IsNotExist(err) {
		return task.Errorf(task.Invalid, "the current folder no longer exists; change to another, or pass --cwd")
	}
	spec.Cwd = task.Text(folder)
	if in.IsSet("cwd") {
		spec.Env = task.SetVariable(spec.Env, "PWD", folder)
	}
	return err
}
