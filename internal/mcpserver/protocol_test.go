package mcpserver_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/testkit"
)

const (
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	cancelFirst = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	waitOnFirst = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"task_wait","arguments":{"ids":[1]}}}`
)

func ping(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"method":"ping"}` }

func batch(messages ...string) string { return "[" + strings.Join(messages, ",") + "]" }

// wire is a session of one version of MCP, line by line.
type wire struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Reader
}

func shakeHands(t *testing.T, version string, in io.Writer, out io.Reader) wire {
	w := wire{t, in, bufio.NewReader(out)}
	equal(t, w.ask(strings.Replace(initialize, "2025-06-18", version, 1)), "0:0")
	return w
}

func speak(t *testing.T, h *testkit.Home, version string) wire {
	server := h.Command("taskd", "mcp")
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		in.Close()
		equal(t, server.Wait(), nil)
	})
	return shakeHands(t, version, in, out)
}

// ask sends lines, and gives the next reply as ID:CODE, or a batch as a sorted list of those.
func (w wire) ask(lines ...string) string {
	w.t.Helper()
	_, _ = fmt.Fprintln(w.in, strings.Join(lines, "\n"))
	line, err := w.out.ReadBytes('\n')
	if err != nil {
		return err.Error()
	}
	var answers []struct {
		ID    json.RawMessage
		Error struct{ Code int }
	}
	isBatch := line[0] == '['
	if !isBatch {
		line = []byte(batch(string(bytes.TrimSpace(line))))
	}
	if err := json.Unmarshal(line, &answers); err != nil {
		w.t.Fatal(err)
	}
	var words []string
	for _, answer := range answers {
		words = append(words, fmt.Sprintf("%s:%d", answer.ID, answer.Error.Code))
	}
	if !isBatch {
		return words[0]
	}
	return fmt.Sprint(slices.Sorted(slices.Values(words)))
}

func TestBatchGetsOneReplyWhereTheVersionHasBatches(t *testing.T) {
	h := newHome(t)
	h.Ctl("submit", "--", "sleep", "999")
	w := speak(t, h, "2025-03-26")
	run := `{"jsonrpc":"2.0","id":"run","method":"tools/call","params":{"name":"execute_command","arguments":{"command":"true"}}}`
	equal(t, w.ask(batch(initialized, ping("2"), run)), `["run":0 2:0]`)
	equal(t, w.ask(batch(ping("3"))), "[3:0]")
	equal(t, w.ask(batch()), "null:-32600")
	equal(t, w.ask(batch("7", "[]", ping("4"), ping("4"), `{"jsonrpc":"2.0","id":5,"method":"nothing"}`)), "[4:0 5:-32601 null:-32600 null:-32600 null:-32600]")
	equal(t, w.ask(batch(cancelFirst), ping("6")), "6:0")
	equal(t, w.ask(batch(waitOnFirst, ping("7")), ping("8")), "8:0")
	equal(t, w.ask(cancelFirst), "[7:0]")

	equal(t, speak(t, h, "2025-06-18").ask(batch(ping("1"))), "null:-32600")
}

func TestCancellationOfAnUnknownIDSparesALaterRequest(t *testing.T) {
	h := newHome(t)
	h.Ctl("submit", "--", "sleep", "999")
	w := speak(t, h, "2025-06-18")
	for id := 1; id <= 100 && !t.Failed(); id++ {
		numbered := strings.NewReplacer(`"requestId":1`, fmt.Sprint(`"requestId":`, id), `"id":1`, fmt.Sprint(`"id":`, id))
		early := strings.Repeat(cancelFirst+"\n", 20)
		equal(t, w.ask(numbered.Replace(early+waitOnFirst), ping(`"p"`)), `"p":0`)
	}
}

func TestIDIsNullOnlyWhereTheVersionAllowsIt(t *testing.T) {
	h := newHome(t)
	for version, unread := range map[string]string{"2024-11-05": "null", "2025-06-18": "null", "2025-11-25": ""} {
		w := speak(t, h, version)
		equal(t, w.ask("hello"), unread+":-32700")
		equal(t, w.ask(ping("null")), unread+":-32600")
		equal(t, w.ask(ping("1.5")), "1.5:-32600")
		equal(t, w.ask(ping(`""`)), `"":0`)
	}
}

// When this fails, the SDK has caught up, and stdio.go may give way to it.
func TestSDKTransportStillFallsShort(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk"}, nil)
	server.AddTool(&mcp.Tool{Name: "task_wait", InputSchema: args{"type": "object"}}, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		<-ctx.Done()
		return &mcp.CallToolResult{}, nil
	})
	open := func() wire {
		serverIn, in := io.Pipe()
		out, serverOut := io.Pipe()
		t.Cleanup(func() { in.Close(); out.Close() })
		if _, err := server.Connect(t.Context(), &mcp.IOTransport{Reader: serverIn, Writer: serverOut}, nil); err != nil {
			t.Fatal(err)
		}
		return shakeHands(t, "2025-03-26", in, out)
	}
	equal(t, open().ask("hello"), "EOF")
	equal(t, open().ask(batch(initialized, ping("1"), cancelFirst)), "EOF")
	equal(t, strings.HasPrefix(open().ask(waitOnFirst, cancelFirst), "1:"), true)
}
