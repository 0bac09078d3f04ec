package mcpserver

import (
	"slices"
	"strings"
	"time"

	"taskd/internal/task"
)

// optionParameters gives the arguments for the options of a submit that agents are
// offered, or for the named ones of those.
func optionParameters(spec *task.Spec, only ...string) (parameters []parameter) {
	for _, option := range task.Options() {
		switch {
		case !option.Agents || only != nil && !slices.Contains(only, option.Name):
		case option.Switches != nil:
			parameters = append(parameters, switchParameters(spec, option)...)
		default:
			parameters = append(parameters, optionParameter(spec, option))
		}
	}
	return parameters
}

// optionParameter takes a number or a list as JSON has it, and any other value as
// the text that its flag takes.
func optionParameter(spec *task.Spec, option task.Option) parameter {
	name, description := option.Name, option.Description()
	switch field := option.Field(spec).(type) {
	case *int:
		return integer(name, description, field, option.Min, option.Max)
	case *[]task.Ref:
		return references(name, description, field)
	case *task.Duration:
		var given *time.Duration
		p := seconds(name, strings.Replace(description, "this duration", "this many seconds", 1), &given)
		p.apply = func() error {
			if int64(*given) < option.Min {
				return task.Errorf(task.Invalid, "%s must be more than %g seconds; leave it out for no limit", name, given.Seconds())
			}
			*field = task.Duration(*given)
			return nil
		}
		return p
	}
	var given string
	p := text(name, description, &given)
	p.apply = func() error {
		if given == "" {
			return nil
		}
		return option.Set(spec, name, given)
	}
	return p
}

// switchParameters gives a flag for each value. Of two that are set, the later one holds.
func switchParameters(spec *task.Spec, option task.Option) (parameters []parameter) {
	for _, value := range option.Switches {
		var on bool
		p := flag(value.Name, task.Option{Help: value.Help}.Description(), &on)
		p.apply = func() error {
			if !on {
				return nil
			}
			return option.Set(spec, value.Name, value.Name)
		}
		parameters = append(parameters, p)
	}
	return parameters
}
