package main

import (
	"path/filepath"

	"github.com/urfave/cli/v2"

	"taskd/internal/task"
)

// selectorUsage marks the verbs that take ids, selectors or both.
const selectorUsage = "[ID...]"

func withSelectors(flags ...cli.Flag) []cli.Flag {
	return append(withLocalSelectors(flags...),
		textFlag("on", "only tasks that were sent to this `POOL`"),
		textFlag("machine", "only tasks that the worker `MACHINE` runs or ran, or that wait for it alone"))
}

// withLocalSelectors is for retry, where --on and --machine would be read as where the new tasks go.
func withLocalSelectors(flags ...cli.Flag) []cli.Flag {
	return append(flags,
		textFlag("name", "only tasks whose name matches `GLOB`"),
		textFlag("group", "only tasks of this `GROUP`"),
		listFlag("state", "only tasks in this `STATE`; repeatable"),
		textFlag("match", "only tasks whose command matches `REGEX`"),
		textFlag("cwd", "only tasks that run in `FOLDER` or below it"),
		textFlag("since", "only tasks submitted within this `DURATION`"))
}

func (in *invocation) selector() task.Selector {
	selector := task.Selector{
		Name:   option(in, "name", notEmpty),
		Group:  option(in, "group", notEmpty),
		States: in.StringSlice("state"),
		Match:  option(in, "match", notEmpty),
		Cwd:    option(in, "cwd", parseFolder),
		Since:  option(in, "since", parseSince),
	}
	if in.Command.Name != "retry" {
		selector.On, selector.Machine = option(in, "on", notEmpty), option(in, "machine", notEmpty)
	}
	return selector
}

// selection refuses to be empty, which would mean every task.
func (in *invocation) selection() task.Selection {
	selection := task.Selection{Tasks: in.refs(), Selector: in.selector()}
	if in.err == nil && selection.Empty() {
		in.err = task.Errorf(task.Invalid, "%s needs ID... or a selector, such as --name, --group or --state; see `%s --help`", in.Command.Name, in.Command.HelpName)
	}
	return selection
}

// notEmpty refuses what an unset shell variable gives, since it would select more than was meant.
func notEmpty(option, text string) (string, error) {
	if text == "" {
		return "", task.Errorf(task.Invalid, "%s is empty; is a variable unset?", option)
	}
	return text, nil
}

func parseFolder(option, text string) (task.Text, error) {
	if _, err := notEmpty(option, text); err != nil {
		return "", err
	}
	folder, err := filepath.Abs(text)
	return task.Text(folder), err
}

func parseSince(option, text string) (task.Duration, error) {
	since, err := task.ParseDuration(option, text)
	if err == nil && since == 0 {
		return 0, task.Errorf(task.Invalid, "%s must be longer than %s", option, text)
	}
	return since, err
}

// noteNone says that a verb had nothing to act on, which is no error.
func (in *invocation) noteNone(n int) {
	if n == 0 && !in.Bool("json") {
		notef("no task that %s can act on matches", in.Command.Name)
	}
}
