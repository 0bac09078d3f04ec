package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

// commandUsage marks the verbs whose arguments are a command, with flags of its own.
const commandUsage = "-- CMD [ARG...]"

func specFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		textFlag("c", "run `TEXT` with a shell, instead of CMD"),
		textFlag("cwd", "run in `FOLDER` (default: this one)"),
		envFlag(),
	}, flagsOf(task.Options()...), budgetFlags())
}

func envFlag() cli.Flag {
	return listFlag("env", "set the variable `NAME=VALUE`, or NAME to your own value; repeatable")
}

// spec describes the task as the caller would have run it. Its budget is left open.
func (in *invocation) spec() (task.Spec, error) {
	spec := task.Spec{Command: task.Text(in.String("c")), Environment: proc.CallerEnvironment()}
	spec.Argv = task.Convert[task.Text](in.Args().Slice())
	in.read(&spec, task.Options()...)
	in.exclude("at", "delay")
	if err := cmp.Or(in.err, in.checkStrayWord(), in.checkOneCommand(), in.setFolder(&spec)); err != nil {
		return spec, err
	}
	in.readEnv(&spec)
	return spec, in.err
}

func (in *invocation) readEnv(spec *task.Spec) {
	for _, assignment := range in.StringSlice("env") {
		name, value, found := strings.Cut(assignment, "=")
		if !found {
			value, found = os.LookupEnv(name)
		}
		if name == "" {
			in.err = cmp.Or(in.err, task.Errorf(task.Invalid, "--env takes NAME=VALUE or NAME, and the name is empty"))
		} else if !found {
			in.err = cmp.Or(in.err, task.Errorf(task.Invalid, "--env %.80q: your shell exports no such variable; give NAME=VALUE", name))
		}
		spec.Env = task.SetVariable(spec.Env, name, value)
		spec.AddEnvNames(name)
	}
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
