package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"taskd/internal/api"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// loadDocument closes the document's objects, so that a field it lacks fails a test.
func loadDocument() *openapi3.T {
	document := must(openapi3.NewLoader().LoadFromData([]byte(openAPIDocument)))
	for _, schema := range document.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	return document
}

// caller is a plain HTTP client of a real daemon. It checks all that it sends and
// receives against the OpenAPI document.
type caller struct {
	*testkit.Home
	http     *http.Client
	router   routers.Router
	answered map[string]bool // by route pattern
}

func newCaller(t *testing.T) *caller {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Info()
	dial := func(context.Context, string, string) (net.Conn, error) { return home.Dial(h.Socket()) }
	client := &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}, Timeout: testkit.Timeout}
	return &caller{h, client, must(legacy.NewRouter(loadDocument())), map[string]bool{}}
}

// newRequest takes a line such as "GET /v1/info", and names and values of headers.
func newRequest(line, body string, headers ...string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequest(method, "http://taskd"+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

// open sends a request that the document allows, and returns the successful answer unread.
func (c *caller) open(line, body string, headers ...string) (*http.Response, *openapi3filter.RequestValidationInput) {
	c.T.Helper()
	request := newRequest(line, body, headers...)
	route, values, err := c.router.FindRoute(request)
	if err != nil {
		c.T.Fatalf("%s is not in openapi.json: %v", line, err)
	}
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: values, Route: route, Options: &openapi3filter.Options{SkipSettingDefaults: true}}
	if err := openapi3filter.ValidateRequest(c.T.Context(), input); err != nil {
		c.T.Fatalf("openapi.json refuses %s %s: %v", line, body, err)
	}
	response := must(c.http.Do(request))
	c.T.Cleanup(func() { response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		c.T.Fatalf("%s %s: %s: %s", line, body, response.Status, must(io.ReadAll(response.Body)))
	}
	c.answered[route.Method+" "+route.Path] = true
	return response, input
}

func (c *caller) text(line, body string, headers ...string) string {
	c.T.Helper()
	response, input := c.open(line, body, headers...)
	data := must(io.ReadAll(response.Body))
	answer := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(data))}
	if err := openapi3filter.ValidateResponse(c.T.Context(), answer); err != nil {
		c.T.Fatalf("the answer to %s departs from openapi.json: %v", line, err)
	}
	return string(data)
}

func ask[Answer any](c *caller, line, body string, headers ...string) (answer Answer) {
	c.T.Helper()
	if err := json.Unmarshal([]byte(c.text(line, body, headers...)), &answer); err != nil {
		c.T.Fatal(err)
	}
	return answer
}

// refused sends any request, and returns the status and the error in the answer.
func (c *caller) refused(line, body string, headers ...string) (int, *task.Error) {
	c.T.Helper()
	response := must(c.http.Do(newRequest(line, body, headers...)))
	defer response.Body.Close()
	data := must(io.ReadAll(response.Body))
	conforms(c.T, "Failure", data)
	var failure api.Failure
	if err := json.Unmarshal(data, &failure); err != nil {
		c.T.Fatal(err)
	}
	return response.StatusCode, failure.Error
}

func conforms(t testing.TB, schema string, data []byte) {
	t.Helper()
	var value any
	err := json.Unmarshal(data, &value)
	if err == nil {
		err = loadDocument().Components.Schemas[schema].Value.VisitJSON(value)
	}
	if err != nil {
		t.Fatalf("%s is no %s: %v", data, schema, err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}
