package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/task"
)

// flagsOf gives the flags of declared options.
func flagsOf(options ...task.Option) (flags []cli.Flag) {
	for _, o := range options {
		switch {
		case o.NoFlag:
		case o.Switches != nil:
			for _, s := range o.Switches {
				flags = append(flags, switchFlag(s.Name, s.Help))
			}
		case o.IsSwitch():
			flags = append(flags, switchFlag(o.Flag(), o.Help))
		case o.IsList():
			flags = append(flags, listFlag(o.Flag(), o.Help+"; repeatable"))
		case o.Choices != nil:
			flags = append(flags, textFlag(o.Flag(), o.Help+": "+strings.Join(o.Choices, ", ")))
		default:
			flags = append(flags, textFlag(o.Flag(), o.Help))
		}
	}
	return flags
}

// declared returns some options of a submit, for a verb that takes them too.
func declared(names ...string) (options []task.Option) {
	for _, o := range append(task.Options(), task.ViewOptions()...) {
		for _, name := range names {
			if o.Name == name {
				options = append(options, o)
			}
		}
	}
	return options
}

// read sets the options that were given.
func (in *invocation) read(spec *task.Spec, options ...task.Option) {
	for _, o := range options {
		for _, text := range in.valuesOf(o) {
			if in.err == nil {
				in.err = o.Set(spec, "--"+o.Flag(), text)
			}
		}
	}
}

func (in *invocation) valuesOf(o task.Option) (values []string) {
	for _, s := range o.Switches {
		if in.Bool(s.Name) {
			values = append(values, s.Name)
		}
	}
	if o.Switches != nil || !in.IsSet(o.Flag()) {
		return values
	}
	if o.IsList() {
		return in.StringSlice(o.Flag())
	}
	return []string{in.String(o.Flag())}
}
