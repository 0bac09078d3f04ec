package mcpserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"taskd/internal/task"
)

const (
	// maxInteger is the highest that a JSON number holds exactly.
	maxInteger = 1<<53 - 1
	maxSeconds = 1_000_000_000
)

// A parameter is one argument of a tool: its JSON Schema, and the check that
// agrees with it. The SDK's own check names neither the range nor the remedy.
type parameter struct {
	Type        string     `json:"type"`
	Description string     `json:"description,omitempty"`
	Minimum     *int64     `json:"minimum,omitempty"`
	Maximum     *int64     `json:"maximum,omitempty"`
	Enum        []string   `json:"enum,omitempty"`
	Items       *parameter `json:"items,omitempty"`

	name     string
	required bool
	expected string                // completes "NAME must be"
	read     func(any) (any, bool) // from decoded JSON to the type that tools use
}

func required(p parameter) parameter {
	p.required = true
	return p
}

func as[T any](value any) (any, bool) {
	typed, ok := value.(T)
	return typed, ok
}

func text(name, description string) parameter {
	return parameter{name: name, Type: "string", Description: description, expected: "a string", read: as[string]}
}

func flag(name, description string) parameter {
	return parameter{name: name, Type: "boolean", Description: description, expected: "true or false", read: as[bool]}
}

func choice(name, description string, values ...string) parameter {
	p := text(name, description)
	p.Enum, p.expected = values, "one of "+strings.Join(values, ", ")
	p.read = func(value any) (any, bool) {
		word, _ := value.(string)
		word = strings.ToLower(word)
		return word, slices.Contains(values, word)
	}
	return p
}

func integer(name, description string, low, high int64) parameter {
	p := parameter{name: name, Type: "integer", Description: description, Minimum: &low, expected: fmt.Sprintf("an integer of at least %d", low)}
	if high < maxInteger {
		p.Maximum, p.expected = &high, fmt.Sprintf("an integer from %d to %d", low, high)
	}
	p.read = func(value any) (any, bool) { return wholeNumber(value, low, high) }
	return p
}

func wholeNumber(value any, low, high int64) (int64, bool) {
	n, ok := value.(float64)
	return int64(n), ok && n == math.Trunc(n) && n >= float64(low) && n <= float64(high)
}

func seconds(name, description string) parameter {
	p := parameter{name: name, Type: "number", Description: description, Minimum: new(int64)}
	p.expected = fmt.Sprintf("a number of seconds from 0 to %d", maxSeconds)
	p.read = func(value any) (any, bool) {
		n, ok := value.(float64)
		return time.Duration(math.Ceil(n * float64(time.Second))), ok && n >= 0 && n <= maxSeconds
	}
	return p
}

// reference is declared a string, as some models' APIs refuse a union of types,
// and takes a number too.
func reference(name, description string) parameter {
	p := text(name, description)
	p.expected = `a task's id or name, or "last"`
	p.read = func(value any) (any, bool) {
		if id, ok := wholeNumber(value, 0, maxInteger); ok {
			return task.RefTo(id), true
		}
		word, _ := value.(string)
		return task.Ref(word), word != ""
	}
	return p
}

// references takes a single one too.
func references(name, description string) parameter {
	item := reference("", "")
	p := parameter{name: name, Type: "array", Description: description, Items: &item, expected: "a list of task ids or names"}
	p.read = func(value any) (any, bool) {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		refs := make([]task.Ref, len(list))
		for i := range list {
			ref, ok := item.read(list[i])
			if !ok {
				return nil, false
			}
			refs[i] = ref.(task.Ref)
		}
		return refs, true
	}
	return p
}

// arguments hold the checked values of a call. An absent one reads as zero.
type arguments map[string]any

// parseArguments takes null for absent, since some models fill in every field.
func parseArguments(raw json.RawMessage, parameters []parameter) (arguments, error) {
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, task.Errorf(task.Invalid, "the arguments must be a JSON object, got %.60s", raw)
	}
	names := make([]string, len(parameters))
	for i, p := range parameters {
		names[i] = p.name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, task.Errorf(task.Invalid, "unknown argument %.60q; this tool takes %s", name, strings.Join(names, ", "))
		}
	}
	parsed := arguments{}
	for _, p := range parameters {
		value, ok := p.read(given[p.name])
		switch {
		case ok:
			parsed[p.name] = value
		case given[p.name] != nil:
			shown, _ := json.Marshal(given[p.name])
			return nil, task.Errorf(task.Invalid, "%s must be %s, got %.60s", p.name, p.expected, shown)
		case p.required:
			return nil, task.Errorf(task.Invalid, "%s is missing; give %s", p.name, p.expected)
		}
	}
	return parsed, nil
}

func argument[T any](a arguments, name string) T {
	value, _ := a[name].(T)
	return value
}

func (a arguments) has(name string) bool               { return a[name] != nil }
func (a arguments) text(name string) string            { return argument[string](a, name) }
func (a arguments) flag(name string) bool              { return argument[bool](a, name) }
func (a arguments) integer(name string) int64          { return argument[int64](a, name) }
func (a arguments) duration(name string) time.Duration { return argument[time.Duration](a, name) }
func (a arguments) ref(name string) task.Ref           { return argument[task.Ref](a, name) }
func (a arguments) refs(name string) []task.Ref        { return argument[[]task.Ref](a, name) }
