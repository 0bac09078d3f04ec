package storage

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"taskd/internal/task"
)

// argv is stored as bytes, since arguments need not be UTF-8.
type argv []task.Text

// Value ends each argument in NUL.
func (a argv) Value() (driver.Value, error) { return a.joined(), nil }

func (a argv) joined() []byte { return []byte(strings.Join(task.Convert[string](a), "\x00") + "\x00") }

// Scan reads what Value wrote.
func (a *argv) Scan(column any) error {
	if joined, _ := column.([]byte); len(joined) > 1 {
		*a = task.Convert[task.Text](strings.Split(string(joined[:len(joined)-1]), "\x00"))
	}
	return nil
}

// JSON is a column that holds V as JSON, or nothing for the zero value.
type JSON[T any] struct{ V T }

func asJSON[T any](value T) JSON[T] { return JSON[T]{value} }

// Value encodes V.
func (j JSON[T]) Value() (driver.Value, error) {
	if reflect.ValueOf(j.V).IsZero() {
		return "", nil
	}
	text, err := json.Marshal(j.V)
	return string(text), err
}

// Scan decodes V.
func (j *JSON[T]) Scan(column any) error { return jsonInto{&j.V}.Scan(column) }

// jsonInto reads a JSON column into what a pointer points at.
type jsonInto struct{ pointer any }

func (j jsonInto) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("want JSON text, got %T", column)
	}
	if text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), j.pointer)
}
