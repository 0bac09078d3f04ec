package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"taskd/internal/task"
)

// call is one request. Its readers of parameters keep the first error in err, so
// that a handler reads them all and checks once.
type call struct {
	w         http.ResponseWriter
	r         *http.Request
	query     url.Values
	err       error
	streaming bool // the answer has begun
}

func newCall(w http.ResponseWriter, r *http.Request, known []string) (*call, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	c := &call{w: w, r: r, query: query}
	if err != nil {
		return c, task.Errorf(task.Invalid, "the query is malformed: %v; percent-encode its values", err)
	}
	for name := range query {
		if !slices.Contains(known, name) {
			return c, task.Errorf(task.Invalid, "unknown parameter %.60q; %s", name, seeOpenAPI)
		}
	}
	return c, nil
}

func (c *call) context() context.Context { return c.r.Context() }

func (c *call) ref() task.Ref { return task.Ref(c.r.PathValue("task")) }

// parameter parses the named parameter, or gives fallback where it is absent.
func parameter[T any](c *call, name string, fallback T, parse func(option, text string) (T, error)) T {
	if c.err != nil || !c.query.Has(name) {
		return fallback
	}
	var value T
	value, c.err = parse(name, c.query.Get(name))
	return value
}

func (c *call) integer(name string, fallback, low, high int64) int64 {
	return parameter(c, name, fallback, func(option, text string) (int64, error) { return task.ParseInt(option, text, low, high) })
}

func (c *call) flag(name string) bool {
	return parameter(c, name, false, func(option, text string) (bool, error) {
		set, err := strconv.ParseBool(text)
		if err != nil {
			return false, task.Errorf(task.Invalid, "%s must be true or false, got %.60q", option, text)
		}
		return set, nil
	})
}

func (c *call) duration(name string, fallback time.Duration) time.Duration {
	return time.Duration(parameter(c, name, task.Duration(fallback), task.ParseDuration))
}

func (c *call) budget() task.Budget {
	return task.Budget{
		View:     parameter(c, "view", "", task.ParseView),
		MaxChars: parameter(c, "max_chars", 0, task.ParseChars),
		MaxLines: parameter(c, "max_lines", 0, task.ParseLines),
	}
}

func (c *call) selector() task.Selector {
	return task.Selector{
		Name: c.query.Get("name"), Group: c.query.Get("group"), States: c.query["state"], Match: c.query.Get("match"),
		Cwd: task.Text(c.query.Get("cwd")), Since: parameter(c, "since", 0, task.ParseDuration),
		On: c.query.Get("on"), Machine: c.query.Get("machine"), Project: task.Text(c.query.Get("project")), Hooks: c.flag("hooks"),
	}
}

// decode reads the body, which is one JSON object or empty.
func (c *call) decode(into any, limit int64) error {
	tooLarge := task.Errorf(task.TooLarge, "the request is larger than the limit of %d MiB; split it", limit>>20)
	if c.r.ContentLength > limit {
		return tooLarge
	}
	decoder := json.NewDecoder(http.MaxBytesReader(c.w, c.r.Body, limit))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if _, err = decoder.Token(); err == nil {
			return task.Errorf(task.Invalid, "the request holds more than one JSON value; send one object")
		}
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	}
	return c.explain(err)
}

func (c *call) explain(err error) error {
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case !task.Internal.Is(err):
		return err
	case isMistyped && mistyped.Field != "":
		field := mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:]
		return task.Errorf(task.Invalid, "the field %s cannot be a JSON %.60s; see /v1/openapi.json", field, mistyped.Value)
	case isMistyped:
		return task.Errorf(task.Invalid, "the request is a JSON %.60s; send an object", mistyped.Value)
	case strings.HasPrefix(err.Error(), "json: unknown field"):
		return task.Errorf(task.Invalid, "%.100s; %s", strings.TrimPrefix(err.Error(), "json: "), seeOpenAPI)
	default:
		return task.Errorf(task.Invalid, "the request is not valid JSON: %v", err)
	}
}

func orDefault(given *task.Duration, fallback time.Duration) time.Duration {
	if given == nil {
		return fallback
	}
	return time.Duration(*given)
}

// listOf makes an empty list [] in JSON, not null.
func listOf[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
