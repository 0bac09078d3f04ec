package hook

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"taskd/internal/api"
	"taskd/internal/storage/home"
)

const cause = "parse_test.go:41: got 3 fields, want 4"

func failedTests() string {
	var log strings.Builder
	for i := range 200 {
		fmt.Fprintf(&log, "=== RUN   TestCase%[1]d\n--- PASS: TestCase%[1]d (0.00s)\n", i)
	}
	return log.String() + "=== RUN   TestFields\n    " + cause + "\n--- FAIL: TestFields (0.00s)\nFAIL\n"
}

// withoutDaemon gives a hook that reads event. It keeps its files in TMPDIR.
func withoutDaemon(t *testing.T, event any) Hook {
	dir := t.TempDir()
	t.Setenv("TMPDIR", t.TempDir())
	out, err := os.OpenFile(filepath.Join(dir, "out"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	must(t, err)
	t.Cleanup(func() { out.Close() })
	encoded, err := json.Marshal(event)
	must(t, err)
	return Hook{Client: &api.Client{Home: home.Home{Dir: dir, Config: filepath.Join(dir, "config.toml")}}, In: strings.NewReader(string(encoded)), Out: out}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func keptFile(t *testing.T, answer string) string {
	t.Helper()
	return read(t, regexp.MustCompile(`/\S+\.output`).FindString(answer))
}

func TestClaudeCodesFileIsReplacedOnlyByWhatIsShorter(t *testing.T) {
	for _, c := range []struct {
		command, output string
		replaced        bool
	}{
		{"go test -v", failedTests(), true},
		{"go test", "FAIL\n", false},
		{"cat log", failedTests()[:9000], false},
		{"./draw", "data:image/png;base64," + strings.Repeat("A", 50_000), false},
	} {
		h := withoutDaemon(t, nil)
		_, err := h.Out.WriteString(c.output)
		must(t, err)
		exitCode := map[bool]int{true: 1}[c.replaced]
		must(t, h.ClaudeCode(t.Context(), "true && eval '"+c.command+"' && pwd -P >| f", exitCode))
		answer := read(t, h.Out.Name())
		if c.replaced && (!strings.HasPrefix(answer, "[Brief") || !strings.Contains(answer, cause) || keptFile(t, answer) != c.output) {
			t.Errorf("%s: %s", c.command, answer)
		}
		if left, _ := os.ReadDir(os.TempDir()); !c.replaced && (answer != c.output || len(left) > 0) {
			t.Errorf("%s left %v and became %.200s", c.command, left, answer)
		}
	}
}

func TestOutputThatCannotBeKeptIsNotReplaced(t *testing.T) {
	h := withoutDaemon(t, nil)
	t.Setenv("TMPDIR", filepath.Join(os.TempDir(), "missing"))
	_, err := h.Out.WriteString(failedTests())
	must(t, err)
	if err := h.ClaudeCode(t.Context(), "go test -v", 1); err == nil || read(t, h.Out.Name()) != failedTests() {
		t.Errorf("got %v and %.200s", err, read(t, h.Out.Name()))
	}
}

func TestTheConfigCanSwitchCondensingOff(t *testing.T) {
	h := withoutDaemon(t, map[string]any{"output": strings.Repeat(failedTests(), 4), "exit": 1})
	must(t, os.WriteFile(h.Client.Home.Config, []byte("[condense]\nenabled = false\n"), 0o600))
	must(t, h.OpenCode(t.Context()))
	if answer := read(t, h.Out.Name()); answer != "" {
		t.Errorf("%.200s", answer)
	}
}

func TestADaemonThatDoesNotAnswerIsGivenUp(t *testing.T) {
	h := withoutDaemon(t, map[string]any{"output": failedTests(), "exit": 1})
	t.Chdir(h.Client.Home.Dir) // a socket's path must be short
	silent, err := net.Listen("unix", filepath.Base(h.Client.Home.Socket()))
	must(t, err)
	defer silent.Close()
	must(t, h.OpenCode(t.Context()))
	if answer := read(t, h.Out.Name()); keptFile(t, answer) != failedTests() || !strings.HasSuffix(answer, "Exit code 1") {
		t.Error(answer)
	}
}

func TestClaudeCodesCommandIsTakenOutOfItsScript(t *testing.T) {
	for quoted, want := range map[string]string{
		`'make test' < /dev/null`:           "make test",
		`ls \< /dev/null`:                   "ls",
		`'echo '"'"'a && eval b'"'"' "$X"'`: `echo 'a && eval b' "$X"`,
		`"echo 'a' \"\$X\" \n"`:             `echo 'a' "$X" \n`,
		"'cat <<E\n\\x\nE'":                 "cat <<E\n\\x\nE",
	} {
		if got := claudeCommand(`source s || true && { 'eval' 'x' || :; } && eval ` + quoted + " && pwd -P >| /tmp/cwd"); got != want {
			t.Errorf("%s: got %q, want %q", quoted, got, want)
		}
	}
}

func TestCodexsAnswerIsReplacedOnlyWithItsExitCode(t *testing.T) {
	record, err := json.Marshal(map[string]any{"payload": map[string]any{"item": codexRecord{Type: "CommandExecution", ID: "call_1", Output: failedTests(), ExitCode: new(3)}}})
	must(t, err)
	transcript := filepath.Join(t.TempDir(), "rollout.jsonl")
	must(t, os.WriteFile(transcript, fmt.Appendf(nil, "%s\n{\"call_id\": \"call_1\"}\n", record), 0o600))
	for path, want := range map[string]string{transcript: "Process exited with code 3", "": ""} {
		h := withoutDaemon(t, map[string]any{"transcript_path": path, "tool_use_id": "call_1", "tool_response": failedTests()[:5000]})
		must(t, h.Codex(t.Context()))
		if answer := read(t, h.Out.Name()); (answer == "") != (want == "") || !strings.Contains(answer, want) || want != "" && !strings.Contains(answer, cause) {
			t.Errorf("with the transcript %q: %q", path, answer)
		}
	}
}

func TestOnlyAScriptThatDoesNothingElseIsEnded(t *testing.T) {
	const call = `await tools.exec_command({cmd: "make \"a)\" && b", yield_time_ms: 1000})`
	for script, want := range map[string]bool{
		"text(" + call + ");":                                          true,
		"// @exec: {}\ntext((" + call + ").output)":                    true,
		"const r = " + call + ";\ntext(r.exit_code); text(r.output)\n": true,
		`text(await tools.write_stdin({session_id: 71, chars: ""}))`:   true,
		`text(await tools.write_stdin({session_id: 712, chars: ""}))`:  false,
		`text(await tools.exec_command({cmd: "other"}))`:               false,
		"text(" + call + "); text(" + call + ")":                       false,
		"const r = " + call + "; text(r.output.slice(-99))":            false,
		"const r = " + call + "; if (r.exit_code) await tools.undo()":  false,
		"": false,
	} {
		if onlyPrints(script, `make "a)" && b`, "71") != want {
			t.Errorf("%s: want %v", script, want)
		}
	}
}

func TestGeminisNotesAreToldFromTheOutput(t *testing.T) {
	const end = "\nProcess Group PGID: 7\n</untrusted_context>"
	for _, c := range []struct{ content, display, output, exitCode string }{
		{"Output: a\nExit Code: 3\nBackground PIDs: 8, 9", "", "a", "3"},
		{"Output: a\nExit Code: 3", "a\nExit Code: 3", "a\nExit Code: 3", "0"},
		{"Output: a\nExit Code: 3", "a\n", "a", "3"},
		{"Output: a\nError: b", "", "a\nError: b", "0"},
		{"Output: a\nSignal: 9", "a", "a", "null"},
		{"Output: (empty)", "", "", "0"},
		{"Command was cancelled by user before it could complete.", "", "", "null"},
	} {
		content := "<untrusted_context>\n" + c.content + end
		before, output, after, exitCode := splitGemini(content, c.display)
		if code, _ := json.Marshal(exitCode); output != c.output || string(code) != c.exitCode || output != "" && before+output+after != content {
			t.Errorf("%q: got %q %q %q and %s", c.content, before, output, after, code)
		}
	}
}

func TestBesideAnotherHookNothingIsAnsweredOrKept(t *testing.T) {
	h := withoutDaemon(t, map[string]any{"directory": "/shop", "output": failedTests(), "exit": 1})
	h.OtherHook = func(folder string) string { return map[string]string{"/shop": "hide.js"}[folder] }
	must(t, h.OpenCode(t.Context()))
	if left, _ := os.ReadDir(os.TempDir()); read(t, h.Out.Name()) != "" || len(left) > 0 {
		t.Errorf("left %v and answered %.200s", left, read(t, h.Out.Name()))
	}
}

func TestClaudeCodesEventsKeepABackgroundFileWhole(t *testing.T) {
	const (
		starts     = `"hook_event_name": "PreToolUse", "tool_input": {"run_in_background": true}`
		waits      = `"hook_event_name": "PreToolUse"`
		names      = `"hook_event_name": "PostToolUse", "tool_response": {"backgroundTaskId": "b1"}`
		namesOther = `"hook_event_name": "PostToolUse", "tool_response": {"backgroundTaskId": "b2"}`
		later      = ""
	)
	for _, c := range []struct {
		what   string
		events []string
		whole  bool
	}{
		{"it ends before the call does", []string{starts}, true},
		{"and another call begins meanwhile", []string{starts, waits}, true},
		{"it ends after the call", []string{starts, names, later, waits}, true},
		{"it was moved there", []string{waits, names}, true},
		{"another one is there", []string{starts, namesOther, waits}, false},
		{"a call for one was refused", []string{starts, later, waits}, false},
	} {
		h := withoutDaemon(t, nil)
		session := h.claudeSession("s")
		for _, event := range c.events {
			if event == later {
				marks, _ := os.ReadDir(string(session))
				for _, mark := range marks {
					must(t, os.Chtimes(session.path(mark.Name()), time.Time{}, time.Now().Add(-2*startingAge)))
				}
				continue
			}
			h.In = strings.NewReader(`{"session_id": "s", "tool_use_id": "call", ` + event + `}`)
			must(t, h.ClaudeCodeEvent())
		}
		if got := session.inBackground("/tasks/b1.output"); got != c.whole {
			t.Errorf("%s: got %v", c.what, got)
		}
	}
}
