package mcpserver

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"taskd/internal/format"
	"taskd/internal/task"
)

// arguments are the struct of one tool. parameters declares its fields, and run
// uses them once they have been checked and set.
type arguments interface {
	parameters(Profile) []parameter
	run(*call) (string, error)
}

// setArguments takes null for absent, since some models fill in every field.
func setArguments(raw json.RawMessage, parameters []parameter) error {
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return task.Errorf(task.Invalid, "the arguments must be a JSON object, got %.60s", raw)
	}
	names := make([]string, len(parameters))
	for i, p := range parameters {
		names[i] = p.name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return task.Errorf(task.Invalid, "unknown argument %.60q; this tool takes %s", name, strings.Join(names, ", "))
		}
	}
	for _, p := range parameters {
		if err := p.take(given[p.name]); err != nil {
			return err
		}
	}
	return nil
}

func (p parameter) take(value any) error {
	switch {
	case value == nil && p.required:
		return task.Errorf(task.Invalid, "%s is missing; give %s", p.name, p.expected)
	case value == nil:
		return nil
	case p.set(value):
		if p.apply == nil {
			return nil
		}
		return p.apply()
	case p.secret:
		return task.Errorf(task.Invalid, "%s must be %s", p.name, p.expected)
	}
	shown, _ := json.Marshal(value)
	return task.Errorf(task.Invalid, "%s must be %s, got %.60s", p.name, p.expected, shown)
}

// The parameters that several tools have.

func idParameter(name string, field *task.Ref) parameter {
	return required(reference(name, `Task id, name or "last"`, field))
}

func idsParameter(field *[]task.Ref) parameter {
	return required(references("ids", "Task ids or names", field))
}

func viewParameter(description string, field *string) parameter {
	return choice("view", description, field, format.Names()...)
}

func cursorParameter(field *int64) parameter {
	return integer("cursor", "From an earlier answer: show only newer output", field, 0, maxInteger)
}

func linesParameter(field *task.Lines) parameter {
	return integer("maxOutputLines", "", field, 1, task.HighestMaxLines)
}

func charsParameter(field *task.Chars) parameter {
	return integer("maxOutputChars", "", field, 1, maxInteger)
}
