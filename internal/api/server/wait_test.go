package server

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// eventsUntil reads server-sent events up to the first with this state.
func eventsUntil(t *testing.T, stream *bufio.Reader, state task.State) (events []task.Event) {
	t.Helper()
	for {
		id, data, blank := must(stream.ReadString('\n')), must(stream.ReadString('\n')), must(stream.ReadString('\n'))
		payload := []byte(strings.TrimPrefix(data, "data: "))
		conforms(t, "Event", payload)
		var event task.Event
		if err := json.Unmarshal(payload, &event); err != nil {
			t.Fatal(err)
		}
		equal(t, "frame", id+blank, fmt.Sprintf("id: %d\n\n", event.Seq))
		events = append(events, event)
		if event.State == state {
			return events
		}
	}
}

func TestEventStreamResumesAfterTheDaemonIsKilled(t *testing.T) {
	c := newCaller(t)
	first, _ := c.open("GET /v1/events/stream", "")
	c.text("POST /v1/tasks", `{"command": "cat", "input": "stdin"}`)
	seen := eventsUntil(t, bufio.NewReader(first.Body), task.Running)
	c.text("POST /v1/tasks/1/send", `{"data": "up"}`)

	c.KillDaemon()
	c.Ctl("send", "1", "--eof")
	c.Ctl("wait", "1")
	second, _ := c.open("GET /v1/events/stream?after=0", "", "Last-Event-ID", fmt.Sprint(seen[len(seen)-1].Seq))
	seen = append(seen, eventsUntil(t, bufio.NewReader(second.Body), task.Succeeded)...)

	if all := ask[api.Events](c, "GET /v1/events?after=0", "").Events; !slices.Equal(seen, all) {
		t.Errorf("the two streams gave %v, want %v", seen, all)
	}
}

func TestLongPollsReturnWhatHappensNext(t *testing.T) {
	c := newCaller(t)
	c.text("POST /v1/tasks", `{"command": "echo one; read go; echo two; read go", "input": "stdin"}`)
	first := ask[api.Output](c, "GET /v1/tasks/1/output?wait=1m", "")
	equal(t, "first", first.Content, "one\n")
	equal(t, "nothing new", ask[api.Output](c, "GET /v1/tasks/1/output?wait=1ms&cursor=4", "").Content, "")
	seq := ask[api.Page](c, "GET /v1/tasks", "").Seq
	equal(t, "no event", len(ask[api.Events](c, fmt.Sprint("GET /v1/events?wait=1ms&after=", seq), "").Events), 0)

	client, outputs, events := c.Client(), make(chan api.Output), make(chan api.Events)
	go func() {
		outputs <- must(client.Output(t.Context(), "1", api.OutputQuery{Cursor: first.Cursor, Wait: testkit.Timeout}))
	}()
	go func() { events <- must(client.Events(t.Context(), seq, testkit.Timeout)) }()
	c.Ctl("send", "1", "go")
	equal(t, "second", (<-outputs).Content, "two\n")
	c.Ctl("send", "1", "go")
	equal(t, "event", (<-events).Events[0].State, task.Succeeded)
}

func TestUntilMatchesAcrossWritesOnAnUnfinishedLine(t *testing.T) {
	c := newCaller(t)
	c.text("POST /v1/tasks", `{"command": "printf liste; read go; printf ning; read go", "input": "stdin"}`)
	equal(t, "half", ask[api.Waited](c, "POST /v1/wait", `{"tasks": [1], "until": "liste"}`).Reason, api.Matched)
	client, reasons := c.Client(), make(chan string)
	waitFor := func(pattern string) {
		reasons <- must(client.Wait(t.Context(), api.WaitRequest{Selection: api.Selection{Tasks: []task.Ref{"1"}}, Until: pattern})).Reason
	}
	go waitFor("listening")
	go waitFor("never")
	c.Ctl("send", "1", "go")
	equal(t, "whole", <-reasons, api.Matched)
	c.Ctl("send", "1", "go")
	equal(t, "no match", <-reasons, api.Ended)
}

func TestHangingUpLeavesTheTaskRunning(t *testing.T) {
	c := newCaller(t)
	ctx, hangUp := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() {
		_, err := c.http.Do(newRequest("POST /v1/run", `{"command": "cat", "input": "stdin"}`).WithContext(ctx))
		failed <- err
	}()
	c.text("GET /v1/events?after=0&wait=1m", "")
	hangUp()
	equal(t, "the call was cut short", <-failed != nil, true)
	c.text("POST /v1/tasks/1/send", `{"data": "alive", "eof": true}`)
	output := ask[api.Output](c, "GET /v1/tasks/1/output?until=end", "")
	equal(t, "result", output.Content+" "+output.Task.Outcome(), "alive succeeded (exit code 0)")
}

func TestRequestIDMakesOneTaskAcrossARestart(t *testing.T) {
	c := newCaller(t)
	const spec = `{"command": "true", "request_id": "r1"}`
	c.text("POST /v1/tasks", spec)
	c.KillDaemon()
	c.Info()
	equal(t, "id", ask[task.Task](c, "POST /v1/tasks", spec).ID, 1)
}
