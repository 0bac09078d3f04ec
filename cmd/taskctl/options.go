package main

import (
	"cmp"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/task"
)

// Every option with a value is read as text, so that package task words its errors.
func textFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}
}

func listFlag(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, Aliases: aliases, DisableDefaultText: true}
}

func limitFlags() []cli.Flag { return flagsOf(declared("max_chars", "max_lines")...) }

func budgetFlags() []cli.Flag { return flagsOf(task.ViewOptions()...) }

func encodingFlag() cli.Flag { return flagsOf(declared("encoding")...)[0] }

// option parses the named option, or gives the zero value where it is absent.
func option[T any](in *invocation, name string, parse func(option, text string) (T, error)) (value T) {
	if in.err == nil && in.IsSet(name) {
		value, in.err = parse("--"+name, in.String(name))
	}
	return value
}

func (in *invocation) integer(name string, low, high int64) int64 {
	return option(in, name, func(option, text string) (int64, error) { return task.ParseInt(option, text, low, high) })
}

func (in *invocation) duration(name string) time.Duration {
	return time.Duration(option(in, name, task.ParseDuration))
}

// optionalDuration tells an absent option from 0s.
func (in *invocation) optionalDuration(name string) *task.Duration {
	if !in.IsSet(name) {
		return nil
	}
	return new(option(in, name, task.ParseDuration))
}

// exclude refuses name together with any of the others.
func (in *invocation) exclude(name string, others ...string) {
	for _, other := range others {
		if in.err == nil && in.IsSet(name) && in.IsSet(other) {
			in.err = task.Errorf(task.Invalid, "--%s and --%s do not go together; give one of them", name, other)
		}
	}
}

// budgetOptions is the budget as the options alone give it.
func (in *invocation) budgetOptions() task.Budget {
	var spec task.Spec
	in.read(&spec, task.ViewOptions()...)
	if warning := task.CapWarning("--max-chars ", in.String("max-chars")); warning != "" {
		notef("%s", warning)
	}
	return spec.Budget
}

// budget is the budget of this call: the options, then the environment.
func (in *invocation) budget() task.Budget {
	budget := in.budgetOptions()
	budget.MaxChars = cmp.Or(budget.MaxChars, charsFromEnvironment())
	return budget
}

func charsFromEnvironment() task.Chars {
	limit, warning := task.CharsFromEnvironment(os.Getenv(task.CharLimitVariable))
	if warning != "" {
		notef("%s", warning)
	}
	return limit
}
