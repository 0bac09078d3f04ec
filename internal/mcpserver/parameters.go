package mcpserver

import (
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

// A parameter is one argument of a tool: its JSON Schema, the check that agrees
// with it, and the field that it sets. The SDK's own check names neither the
// range nor the remedy, and takes neither null for absent nor a number for an id.
type parameter struct {
	Type        string     `json:"type"`
	Description string     `json:"description,omitempty"`
	Minimum     *int64     `json:"minimum,omitempty"`
	Maximum     *int64     `json:"maximum,omitempty"`
	Enum        []string   `json:"enum,omitempty"`
	Items       *parameter `json:"items,omitempty"`
	Values      *parameter `json:"additionalProperties,omitempty"`

	name     string
	required bool
	secret   bool           // an error does not quote the value
	expected string         // completes "NAME must be"
	set      func(any) bool // takes decoded JSON, and is false for a bad value
	apply    func() error   // if there is one, it follows set, and may refuse the value in its own words
}

func required(p parameter) parameter {
	p.required = true
	return p
}

// into makes a parameter's set from a reader of decoded JSON.
func into[T any](field *T, read func(any) (T, bool)) func(any) bool {
	return func(value any) bool {
		typed, ok := read(value)
		if ok {
			*field = typed
		}
		return ok
	}
}

func as[T any](value any) (T, bool) {
	typed, ok := value.(T)
	return typed, ok
}

func text(name, description string, field *string) parameter {
	return parameter{name: name, Type: "string", Description: description, expected: "a string", set: into(field, as[string])}
}

// optionalText tells an empty text from an absent one.
func optionalText(name, description string, field **string) parameter {
	p := text(name, description, nil)
	p.set = into(field, func(value any) (*string, bool) {
		given, ok := value.(string)
		return &given, ok
	})
	return p
}

func flag(name, description string, field *bool) parameter {
	return parameter{name: name, Type: "boolean", Description: description, expected: "true or false", set: into(field, as[bool])}
}

func choice(name, description string, field *string, values ...string) parameter {
	p := text(name, description, field)
	p.Enum, p.expected = values, "one of "+strings.Join(values, ", ")
	p.set = into(field, func(value any) (string, bool) {
		word, _ := value.(string)
		word = strings.ToLower(word)
		return word, slices.Contains(values, word)
	})
	return p
}

func integer[N ~int | ~int64](name, description string, field *N, low, high int64) parameter {
	p := parameter{name: name, Type: "integer", Description: description, Minimum: &low, expected: fmt.Sprintf("an integer of at least %d", low)}
	if high < maxInteger {
		p.Maximum, p.expected = &high, fmt.Sprintf("an integer from %d to %d", low, high)
	}
	p.set = into(field, func(value any) (N, bool) {
		n, ok := wholeNumber(value, low, high)
		return N(n), ok
	})
	return p
}

func wholeNumber(value any, low, high int64) (int64, bool) {
	n, ok := value.(float64)
	return int64(n), ok && n == math.Trunc(n) && n >= float64(low) && n <= float64(high)
}

// seconds sets a pointer, since no time at all differs from an absent argument.
func seconds(name, description string, field **time.Duration) parameter {
	p := parameter{name: name, Type: "number", Description: description, Minimum: new(int64)}
	p.expected = fmt.Sprintf("a number of seconds from 0 to %d", maxSeconds)
	p.set = into(field, func(value any) (*time.Duration, bool) {
		n, ok := value.(float64)
		return new(time.Duration(math.Ceil(n * float64(time.Second)))), ok && n >= 0 && n <= maxSeconds
	})
	return p
}

// reference is declared a string, as some models' APIs refuse a union of types,
// and takes a number too.
func reference(name, description string, field *task.Ref) parameter {
	return parameter{name: name, Type: "string", Description: description, expected: `a task's id or name, or "last"`, set: into(field, readReference)}
}

func readReference(value any) (task.Ref, bool) {
	if id, ok := wholeNumber(value, 0, maxInteger); ok {
		return task.RefTo(id), true
	}
	word, _ := value.(string)
	return task.Ref(word), word != ""
}

// references takes a single one too.
func references(name, description string, field *[]task.Ref) parameter {
	p := parameter{name: name, Type: "array", Description: description, Items: &parameter{Type: "string"}, expected: "a list of task ids or names"}
	p.set = into(field, func(value any) ([]task.Ref, bool) {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		refs := make([]task.Ref, len(list))
		for i := range list {
			ref, ok := readReference(list[i])
			if !ok {
				return nil, false
			}
			refs[i] = ref
		}
		return refs, true
	})
	return p
}

// variable is one entry of an environment.
type variable struct{ name, value string }

// variables also takes what a model writes for a port or a switch: a whole number, true or false.
func variables(name, description string, field *[]variable) parameter {
	p := parameter{name: name, Type: "object", Description: description, Values: &parameter{Type: "string"}, secret: true}
	p.expected = `an object of names without "=" and their values as strings, such as {"PORT": "8000"}`
	p.set = into(field, func(value any) (list []variable, ok bool) {
		object, ok := value.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(object)) {
			given := object[name]
			if n, isWhole := wholeNumber(given, -maxInteger, maxInteger); isWhole {
				given = n
			}
			switch given.(type) {
			case nil:
			case string, bool, int64:
				list = append(list, variable{name, fmt.Sprint(given)})
			default:
				return nil, false
			}
			ok = ok && name != "" && !strings.Contains(name, "=")
		}
		return list, ok
	})
	return p
}
