package mcpserver_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"taskd/internal/api"
)

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

type reply struct {
	ID    any
	Error struct{ Code int }
}

func startServer(t *testing.T) (*exec.Cmd, io.WriteCloser, *json.Decoder) {
	server := newHome(t).Command("taskd", "mcp")
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	return server, in, json.NewDecoder(out)
}

func TestMalformedMessagesAreAnsweredAndTheServerGoesOn(t *testing.T) {
	server, in, replies := startServer(t)
	for _, c := range []struct{ line, want string }{
		{"\uFEFF" + initialize + "\r", "0 0"},
		{"\n \nhello", "<nil> -32700"},
		{`{"jsonrpc":"2.0","id":1,"method":"ping"`, "1 -32700"},
		{"\xff\x00", "<nil> -32700"},
		{`[]`, "<nil> -32600"},
		{`null`, "<nil> -32600"},
		{`{"id":"a","method":"ping"}`, "a -32600"},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, "<nil> -32600"},
		{`{"jsonrpc":"2.0","id":2,"method":7}`, "2 -32600"},
		{`{"jsonrpc":"2.0","id":3,"method":"nothing"}`, "3 -32601"},
		{`{"jsonrpc":"2.0","id":4,"method":"tools/call"}`, "4 -32600"},
		{`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"nothing"}}`, "5 -32602"},
		{`{"jsonrpc":"2.0","id":6,"method":"ping","params":"` + strings.Repeat("x", api.MaxRequestBytes) + `"}`, "6 -32600"},
		{`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"execute_command","arguments":{"command":"echo stray"}}}`, "7 0"},
	} {
		var got reply
		if _, err := io.WriteString(in, c.line+"\n"); err != nil || replies.Decode(&got) != nil {
			t.Fatalf("no answer to %.80q", c.line)
		}
		equal(t, fmt.Sprint(got.ID, " ", got.Error.Code), c.want)
	}
	in.Close()
	equal(t, replies.More(), false)
	equal(t, server.Wait(), nil)
}

func TestEndOfInputEndsTheServerButNotItsTask(t *testing.T) {
	h := newHome(t, "TASK_MAX_OUTPUT_LENGTH=lots")
	h.Ctl("submit", "--", "sleep", "999")
	server := h.Command("taskd", "mcp", "--max-wait", "1h")
	var warnings bytes.Buffer
	server.Stderr, server.Stdin = &warnings, strings.NewReader(initialize+"\n"+
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"task_wait","arguments":{"ids":[1]}}}`)
	printed, err := server.Output()
	equal(t, err, nil)
	contains(t, warnings.String(), "TASK_MAX_OUTPUT_LENGTH")
	equal(t, slices.ContainsFunc(slices.Collect(bytes.Lines(printed)), func(line []byte) bool { return !json.Valid(line) }), false)
	equal(t, h.Status("1").State, "running")
}

func TestBadCommandLineIsRefused(t *testing.T) {
	h := newHome(t)
	for flag, says := range map[string]string{"--max-wait=50": "unit", "--max-wait=0s": "longer than", "serve": `"serve"`, "--profile=robot": "use agent"} {
		printed, err := h.Command("taskd", "mcp", flag).CombinedOutput()
		equal(t, err != nil, true)
		contains(t, string(printed), says)
	}
}

func TestCancelledRequestGetsNoAnswer(t *testing.T) {
	h := newHome(t)
	h.Ctl("submit", "--", "sleep", "999")
	server := h.Command("taskd", "mcp")
	server.Stdin = strings.NewReader(initialize + `
		{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"task_wait","arguments":{"ids":[1]}}}
		{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	printed, err := server.Output()
	equal(t, err, nil)
	if bytes.Contains(printed, []byte(`"id":1`)) {
		t.Errorf("the server printed %s", printed)
	}
}

func TestClientMayWriteAllItsRequestsBeforeItReads(t *testing.T) {
	const requests = 6000 // more than the pipes hold, in either direction
	server, in, replies := startServer(t)
	_, _ = fmt.Fprintln(in, initialize)
	equal(t, replies.Decode(new(reply)), nil)
	for id := range requests {
		if _, err := fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":"ping"}`+"\n", id+1); err != nil {
			t.Fatal(err)
		}
	}
	for range requests {
		if err := replies.Decode(new(reply)); err != nil {
			t.Fatal(err)
		}
	}
	in.Close()
	equal(t, server.Wait(), nil)
}
