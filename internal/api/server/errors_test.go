package server

import (
	"net/http"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
)

func TestBadRequestsAreExplainedAndQueueNothing(t *testing.T) {
	c := newCaller(t)
	c.text("POST /v1/run", `{"command": "true", "key": "once"}`)
	c.text("POST /v1/tasks", `{"command": "sleep 999", "input": "stdin"}`)
	for _, bad := range []struct {
		line, body string
		status     int
		says       string
	}{
		{"GET /v1/events?after=99999", ``, 410, "no event 99999"},
		{"POST /v1/tasks", ``, 400, "argv"},
		{"POST /v1/tasks", `{"command":`, 400, "not valid JSON"},
		{"POST /v1/tasks", `["true"]`, 400, "send an object"},
		{"POST /v1/tasks", `{"command": "true"} {}`, 400, "more than one"},
		{"POST /v1/tasks", `{"comand": "true"}`, 400, `"comand"`},
		{"POST /v1/tasks", `{"argv": "true"}`, 400, "argv"},
		{"POST /v1/tasks", `{"argv": ["true"], "command": "true"}`, 400, "exactly one"},
		{"POST /v1/tasks", `{"command": "true", "timeout": 5}`, 400, "timeout"},
		{"POST /v1/tasks", `{"command": "true", "cwd": "here"}`, 400, "absolute"},
		{"POST /v1/tasks", `{"command": "true", "after": [99]}`, 404, "after"},
		{"POST /v1/tasks", `{"command": "true", "group": "none"}`, 404, "group set"},
		{"POST /v1/tasks", `{"command": "false", "key": "once"}`, 409, "task 1"},
		{"POST /v1/tasks", `{"command": "` + strings.Repeat("x", task.MaxArgBytes+1) + `"}`, 413, "limit"},
		{"POST /v1/run", `{"command": "true", "max_lines": 0}`, 400, "from 1 to 10000"},
		{"POST /v1/run", `{"command": "true", "view": "best"}`, 400, "tail"},
		{"POST /v1/run?wait=5", `{"command": "true"}`, 400, "unit"},
		{"POST /v1/batch", `{"commands": ["true", "a\u0000"]}`, 400, "NUL"},
		{"GET /v1/tasks/99", ``, 404, "99"},
		{"GET /v1/tasks?state=done", ``, 400, "succeeded"},
		{"GET /v1/tasks/1/output?maxlines=3", ``, 400, `"maxlines"`},
		{"GET /v1/tasks/1/output?lines=5:2", ``, 400, "A:B"},
		{"GET /v1/tasks/1/search?pattern=(", ``, 400, "RE2"},
		{"GET /v1/tasks/1/search?pattern=%", ``, 400, "percent-encode"},
		{"POST /v1/tasks/1/send", `{"data": "y"}`, 409, "ended"},
		{"POST /v1/tasks/2/send", `{"timeout": "10ms", "data": "` + strings.Repeat("x", api.MaxSendBytes) + `"}`, 408, "task 2"},
		{"POST /v1/wait", `{"tasks": [1, 2], "until": "x"}`, 400, "exactly one"},
		{"POST /v1/kill", `{}`, 400, "at least one"},
		{"POST /v1/remove", `{"tasks": [2]}`, 409, "running"},
		{"PUT /v1/groups/g", `{"parallel": 0}`, 400, "parallel"},
		{"GET /v1/kill", ``, 405, "POST"},
		{"GET /v2/tasks", ``, 404, "openapi.json"},
	} {
		if status, failure := c.refused(bad.line, bad.body); status != bad.status || !strings.Contains(failure.Message, bad.says) {
			t.Errorf("%s %.60s: got %d %q, want %d with %q", bad.line, bad.body, status, failure.Message, bad.status, bad.says)
		}
	}
	equal(t, "tasks", ask[api.Page](c, "GET /v1/tasks", "").Total, 2)
}

func TestFaultyConfigStopsASubmit(t *testing.T) {
	c := newCaller(t)
	c.WriteConfig("[output]\nmax_lines = 0\n")
	status, failure := c.refused("POST /v1/run", `{"command": "true"}`)
	if status != http.StatusUnprocessableEntity || !strings.Contains(failure.Message, c.Config+":2") {
		t.Errorf("got %d %q", status, failure.Message)
	}
	equal(t, "tasks", ask[api.Page](c, "GET /v1/tasks", "").Total, 0)
}
