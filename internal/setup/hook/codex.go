package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// What Codex passes on, in bytes less a margin: of a command's output, and of a hook's answer.
const (
	codexLimit       = 39_000
	codexAnswerLimit = 9_900
)

// codexCutMark stands between the first and the last 32 KiB of an output, which is all that the transcript has.
const codexCutMark = "... command output truncated for persistence ..."

// Codex answers a PostToolUse event. The event lacks the exit code, which a replacement
// would hide from the model, and has only the output that the model would get. The
// transcript has both, so without it the answer stays as it is.
func (h Hook) Codex(ctx context.Context) error {
	var event struct {
		Cwd        string                   `json:"cwd"`
		Transcript string                   `json:"transcript_path"`
		Call       string                   `json:"tool_use_id"`
		Input      struct{ Command string } `json:"tool_input"`
		Response   string                   `json:"tool_response"`
	}
	if err := json.NewDecoder(h.In).Decode(&event); err != nil {
		return err
	}
	record, found := awaitRecord(event.Transcript, event.Call)
	if !found || record.ExitCode == nil {
		return nil
	}
	// Newer models call the shell from a script. Only a block reaches them, as an exception
	// that ends the script. The other answer leaves a script alone, and does not end the turn.
	blocks := *record.ExitCode != 0 && onlyPrints(record.script, event.Input.Command, record.Process)
	reaches := blocks || record.script == ""
	status := fmt.Sprintf("Process exited with code %d\nOutput:\n", *record.ExitCode)
	fits := func(text string) bool { return reaches && len(status)+len(text)+maxNotes < codexAnswerLimit }
	r := run{
		command: event.Input.Command, cwd: cmp.Or(record.folder(), event.Cwd), folder: event.Cwd, started: record.started,
		exitCode: record.ExitCode, output: section(record.Output), limit: codexLimit,
		takesView: func(view string) bool { return fits(view) && len(view) < len(event.Response) }, takesNotes: fits(event.Response),
	}
	if r.partial = strings.Contains(record.Output, codexCutMark); r.partial {
		r.footer = "\n[Codex has dropped the middle of this output, so the file lacks it too. To see all, redirect the command to a file.]"
	}
	p, err := h.answer(ctx, r)
	text := p.after(event.Response)
	if err != nil || text == "" {
		return err
	}
	if text = status + text + "\n"; blocks {
		return json.NewEncoder(h.Out).Encode(map[string]any{"decision": "block", "reason": text})
	}
	return json.NewEncoder(h.Out).Encode(map[string]any{"continue": false, "stopReason": text})
}

// onlyPrints reports whether a script does nothing but run or await this command and print the result.
func onlyPrints(script, command, process string) bool {
	const (
		literal = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`
		call    = `await tools\.(?:exec_command|write_stdin)\(\{(?:` + literal + `|[\w\s:,\[\]])*\}\)`
		show    = `text\((?:\w+(?:\.\w+)?|JSON\.stringify\(\w+\))\)`
		shape   = `^(?:// @exec:.*\n)?\s*(?:text\((?:` + call + `|\(` + call + `\)\.output)\)|(?:const|let) \w+ = ` + call + `(?:[;\s]*` + show + `)+)[;\s]*$`
	)
	if !regexp.MustCompile(shape).MatchString(script) {
		return false
	}
	// An earlier script may still be running, and the command be its own.
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(command) // a string always encodes
	return strings.Contains(script, strings.TrimSpace(quoted.String())) || strings.Contains(script, "'"+command+"'") ||
		process != "" && regexp.MustCompile(`session_id"?:\s*`+regexp.QuoteMeta(process)+`\b`).MatchString(script)
}
