package server

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/format"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func sorted(names []string) string { return strings.Join(slices.Sorted(slices.Values(names)), " ") }

func TestDocumentIsValid(t *testing.T) {
	if err := loadDocument().Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestDocumentHasEveryRouteAndParameter(t *testing.T) {
	documented := map[string][]string{}
	for path, item := range loadDocument().Paths.Map() {
		for method, operation := range item.Operations() {
			var names []string
			for _, p := range operation.Parameters {
				if p.Value.In == openapi3.ParameterInQuery {
					names = append(names, p.Value.Name)
				}
			}
			documented[method+" "+path] = names
		}
	}
	for _, r := range routes {
		names, found := documented[r.pattern]
		if !found {
			t.Errorf("openapi.json lacks %s", r.pattern)
		}
		equal(t, "the parameters of "+r.pattern+" in openapi.json", sorted(names), sorted(r.parameters))
		delete(documented, r.pattern)
	}
	for pattern := range documented {
		t.Errorf("openapi.json has %s, which is not served", pattern)
	}
}

func TestDocumentHasEveryField(t *testing.T) {
	types := map[string]any{
		"Task": task.Task{}, "Attempt": task.Attempt{}, "Spec": task.Spec{}, "Group": task.Group{}, "Event": task.Event{}, "Error": task.Error{},
		"Output": api.Output{}, "Found": api.Found{}, "Page": api.Page{}, "Tasks": api.Tasks{}, "Batch": api.Batch{}, "Waited": api.Waited{},
		"Removed": api.Removed{}, "Groups": api.Groups{}, "Events": api.Events{}, "Info": api.Info{}, "Integrity": api.Integrity{},
		"Stopped": api.Stopped{}, "Settings": api.Settings{}, "Setting": config.Value{}, "Failure": api.Failure{}, "OutputFailure": format.Failure{},
		"Selection": api.Selection{}, "WaitRequest": api.WaitRequest{}, "SelectRequest": api.SelectRequest{}, "Selected": api.Selected{}, "KillRequest": api.KillRequest{}, "RemoveRequest": api.RemoveRequest{},
		"CleanRequest": api.CleanRequest{}, "RetryRequest": task.Rerun{}, "SendRequest": api.SendRequest{}, "GroupRequest": task.GroupChange{},
		"RetryAllRequest": api.RetryRequest{}, "MoveRequest": api.MoveRequest{}, "Summary": api.Summary{}, "FailureGroup": task.FailureGroup{},
		"Axis": task.Axis{}, "Reason": task.Reason{}, "Activity": task.Activity{}, "Process": task.Process{},
		"JoinRequest": api.JoinRequest{}, "LeaveRequest": api.LeaveRequest{}, "DrainRequest": api.DrainRequest{}, "Left": api.Left{}, "Machines": api.Machines{}, "Link": api.Link{},
		"Machine": task.Machine{}, "OtherCode": task.OtherCode{}, "Checkout": task.Checkout{}, "Compared": api.Compared{},
		"Snapshot": task.ShownSnapshot{}, "Contents": task.Contents{}, "Names": task.Names{}, "FileFacts": task.Files{}, "Placed": task.Placed{},
		"FilesRequest": api.FilesRequest{}, "Files": api.Files{},
	}
	for name, schema := range loadDocument().Components.Schemas {
		if len(schema.Value.Properties) == 0 {
			continue
		}
		if types[name] == nil {
			t.Fatalf("add the Go type of %s to this test", name)
		}
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(types[name])) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
				fields = append(fields, key)
			}
		}
		fields = slices.Compact(slices.Sorted(slices.Values(fields))) // an outer field hides an embedded one
		equal(t, "the fields of "+name+" in openapi.json", sorted(slices.Collect(maps.Keys(schema.Value.Properties))), sorted(fields))
	}
}

func TestDocumentHasEveryStateViewAndCode(t *testing.T) {
	schemas := loadDocument().Components.Schemas
	values := func(schema *openapi3.SchemaRef) string {
		return sorted(strings.Fields(strings.Trim(fmt.Sprint(schema.Value.Enum), "[]")))
	}
	equal(t, "states", values(schemas["State"]), sorted(task.Convert[string](task.States)))
	equal(t, "views", values(schemas["View"]), sorted(format.Names()))
	equal(t, "codes", values(schemas["Error"].Value.Properties["code"]), sorted(task.Convert[string](slices.Collect(maps.Keys(statuses)))))
}

func TestEveryRouteAnswersAsDocumented(t *testing.T) {
	c := newCaller(t)
	for _, tour := range []func(*testing.T, *caller){tourReading, tourSteering, tourQueue, tourRemoval, tourSweep, tourMachines, tourHistory, tourFiles, tourDaemon} {
		tour(t, c)
	}
	for _, r := range routes {
		if !c.answered[r.pattern] {
			t.Errorf("no answer of %s was checked; add it to a tour", r.pattern)
		}
	}
}

func tourReading(t *testing.T, c *caller) {
	ran := ask[api.Output](c, "POST /v1/run?wait=1m&default_max_lines=2", `{"command": "seq 9; exit 3", "name": "nine"}`)
	equal(t, "run", ran.Content, "[Truncated. Full output: "+ran.Task.OutputPath+"]\n\n8\n9\n")
	equal(t, "status", ask[task.Task](c, "GET /v1/tasks/nine", "").Outcome(), "failed (exit code 3)")
	equal(t, "lines", ask[api.Output](c, "GET /v1/tasks/nine/output?lines=2:3", "").Content, "2\n3\n")
	equal(t, "cursor", ask[api.Output](c, "GET /v1/tasks/last/output?view=head&cursor=16&max_chars=9&wait=1s", "").Content, "9\n")
	equal(t, "raw", c.text("GET /v1/tasks/1/raw?cursor=14&follow=true", ""), "8\n9\n")
	equal(t, "search", ask[api.Found](c, "GET /v1/tasks/1/search?pattern=5&context=1", "").Content, "4-4\n5:5\n6-6\n")
	equal(t, "search in lines", ask[api.Found](c, "GET /v1/tasks/1/search?pattern=[1357]&lines=3:5", "").Content, "3:3\n5:5\n")
	equal(t, "retry", ask[task.Task](c, "POST /v1/tasks/1/retry", `{"env": ["A=b"]}`).ID, 2)
	imported := ask[task.Task](c, "POST /v1/import?command=make&exit_code=2", "a\nb\n", "Content-Type", "application/octet-stream")
	equal(t, "imported lines", imported.OutputLines, 2)
	page := ask[api.Page](c, "GET /v1/tasks?limit=2", "")
	equal(t, "page", fmt.Sprint(api.RefsOf(page.Tasks), page.Total, *page.Next), "[3 2] 3 2")
	equal(t, "bytes in argv", ask[api.Output](c, "POST /v1/run", `{"argv": ["printf", {"base64": "Yf8="}]}`).Content, "a\uFFFD")
}

func tourHistory(t *testing.T, c *caller) {
	const route = "POST /v1/outcomes?command=go+test&cwd=/&started=2026-01-31T08:00:00Z&exit_code="
	first := ask[api.Compared](c, route+"1", "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop\t0.1s\n", "Content-Type", "application/octet-stream")
	second := ask[api.Compared](c, route+"0", "ok  \tshop\t0.1s\n", "Content-Type", "application/octet-stream")
	equal(t, "comparison", fmt.Sprint(first.Lines, second.Lines), fmt.Sprintf("[] [[Since task %d: 1 no longer failing]]", first.Task))
}

func tourFiles(t *testing.T, c *caller) {
	ran := ask[api.Output](c, "POST /v1/run", fmt.Sprintf(`{"command": "echo a >a; echo bc >b", "cwd": %q, "send": ["."], "return": ["a"]}`, t.TempDir()))
	equal(t, "sent", ran.Task.Snapshot.Contents.Files, 0)
	equal(t, "returned", ran.Task.Files.Returned.Count, 1)
	files := ask[api.Files](c, "POST /v1/tasks/last/files", fmt.Sprintf(`{"globs": ["b"], "to": %q}`, t.TempDir()))
	equal(t, "files", fmt.Sprint(files.Files, files.Copied.Count), "[{b 3}] 1")
}

func tourSteering(t *testing.T, c *caller) {
	c.text("POST /v1/tasks", `{"argv": ["cat"], "name": "cat", "input": "stdin", "timeout": "1h", "retries": 1, "cwd": "/", "umask": 18}`)
	c.text("POST /v1/tasks/cat/send", `{"data": "ready"}`)
	equal(t, "until", ask[api.Waited](c, "POST /v1/wait", `{"tasks": ["cat"], "until": "ready"}`).Reason, api.Matched)
	equal(t, "timeout", ask[api.Waited](c, "POST /v1/wait", `{"tasks": ["cat"], "timeout": "1ms"}`).Reason, api.TimedOut)
	equal(t, "pause", ask[api.Tasks](c, "POST /v1/pause", `{"tasks": ["cat"]}`).Tasks[0].State, task.Paused)
	equal(t, "resume", ask[api.Tasks](c, "POST /v1/resume", `{"tasks": ["cat"]}`).Tasks[0].State, task.Running)
	equal(t, "after", ask[task.Task](c, "POST /v1/tasks", `{"command": "true", "after": ["cat"]}`).State, task.Queued)
	killed := ask[api.Tasks](c, "POST /v1/kill", `{"tasks": ["cat"], "grace": "1m"}`).Tasks[0]
	equal(t, "kill", killed.Outcome(), "killed (signal SIGTERM)")
	equal(t, "attempts", len(killed.Attempts), 1)
}

func tourQueue(t *testing.T, c *caller) {
	equal(t, "set", ask[task.Group](c, "PUT /v1/groups/slow", `{"parallel": 1}`), task.Group{Name: "slow", Parallel: 1})
	equal(t, "paused", ask[task.Group](c, "POST /v1/groups/slow/pause", "").Paused, true)
	equal(t, "batch", len(ask[api.Batch](c, "POST /v1/batch", `{"commands": ["true", "true"], "group": "slow"}`).IDs), 2)
	equal(t, "queued", ask[api.Groups](c, "GET /v1/groups", "").Groups[0].Queued, 2)
	equal(t, "resumed", ask[task.Group](c, "POST /v1/groups/slow/resume", "").Paused, false)
	equal(t, "all", ask[api.Waited](c, "POST /v1/wait", `{"all": true}`).Reason, api.Ended)
	equal(t, "filtered", ask[api.Page](c, "GET /v1/tasks?group=slow&state=succeeded&state=lost", "").Total, 2)
	equal(t, "removed", ask[task.Group](c, "DELETE /v1/groups/slow", "").Name, "slow")
	equal(t, "first event", ask[api.Events](c, "GET /v1/events?after=0", "").Events[0].TaskID, 1)
	stream, _ := c.open("GET /v1/events/stream?after=0", "")
	defer stream.Body.Close()
	equal(t, "stream", stream.Header.Get("Content-Type"), "text/event-stream")
}

func tourRemoval(t *testing.T, c *caller) {
	removed := ask[api.Removed](c, "POST /v1/remove", `{"tasks": [1]}`)
	equal(t, "remove", fmt.Sprint(removed.IDs), "[1]")
	equal(t, "dry run", fmt.Sprint(ask[api.Removed](c, "POST /v1/clean", `{"states": ["failed"], "dry_run": true}`).IDs), "[2]")
	c.text("POST /v1/clean", "")
	equal(t, "left", ask[api.Page](c, "GET /v1/tasks", "").Total, 0)
}

func tourSweep(t *testing.T, c *caller) {
	equal(t, "slots", ask[task.Group](c, "PUT /v1/groups/gpu", `{"slots": ["a"], "slot_env": "GPU"}`).Parallel, 1)
	c.text("POST /v1/groups/gpu/pause", "")
	ids := ask[api.Batch](c, "POST /v1/batch", `{"command": "echo error: no $GPU; exit $n", "name": "sw", "group": "gpu", "each": [{"name": "n", "values": ["0", "3"]}]}`).IDs
	equal(t, "move", ask[api.Tasks](c, "POST /v1/move", `{"tasks": ["last"], "priority": 4}`).Tasks[0].Priority, 4)
	equal(t, "queue", ask[api.Page](c, "GET /v1/tasks?order=queue&name=s*", "").Tasks[0].ID, ids[1])
	c.text("POST /v1/groups/gpu/resume", "")
	selected := ask[api.Selected](c, "POST /v1/select", `{"group": "gpu"}`)
	equal(t, "ranges", len(ask[api.Waited](c, "POST /v1/wait", string(must(json.Marshal(selected)))).Tasks), 2)
	equal(t, "wait", len(ask[api.Waited](c, "POST /v1/wait", `{"group": "gpu"}`).Tasks), 2)
	failure := ask[api.Summary](c, "GET /v1/summary?task=sw", "").Failures[0]
	equal(t, "summary", fmt.Sprint(failure.IDs, failure.Params, failure.Content), fmt.Sprintf("[%d] [n=3]error: no a\n", ids[1]))
	equal(t, "retry", len(ask[api.Batch](c, "POST /v1/retry", `{"tasks": ["sw"], "states": ["failed"]}`).IDs), 1)
	c.text("POST /v1/wait", `{"all": true}`)
	c.text("POST /v1/remove", `{"name": "sw"}`)
	events := ask[api.Events](c, "GET /v1/events?after=0", "").Events
	equal(t, "last event", events[len(events)-1].State, task.Removed)
}

func tourMachines(t *testing.T, c *caller) {
	hub := testkit.StartHub(t)
	equal(t, "alone", ask[api.Machines](c, "GET /v1/machines", "").Link, nil)
	joined := ask[api.Machines](c, "POST /v1/join", fmt.Sprintf(`{"token": %q, "name": "desk"}`, hub.Invite("worker")))
	equal(t, "joined", fmt.Sprintf("%t %s", joined.Link.Connected, joined.Machines[0].Name), "true desk")
	equal(t, "drained", ask[api.Machines](c, "POST /v1/drain", "").Link.Role, task.Worker)
	equal(t, "left", ask[api.Left](c, "POST /v1/leave", "").HubWasTold, true)
}

func tourDaemon(t *testing.T, c *caller) {
	equal(t, "document", c.text("GET /v1/openapi.json", "") == openAPIDocument, true)
	equal(t, "config", ask[api.Settings](c, "GET /v1/config", "").File, c.Config)
	equal(t, "fault", ask[api.Integrity](c, "GET /v1/integrity", "").Fault, nil)
	info := ask[api.Info](c, "GET /v1/info", "")
	equal(t, "stopped", *ask[api.Stopped](c, "POST /v1/shutdown", "").Pid, info.Pid)
}
