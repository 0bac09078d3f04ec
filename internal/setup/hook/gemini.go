package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	geminiLimit = 39_000
	// read_file cuts a text with more lines than this, or a line with more characters.
	geminiReadLimit = 2000
)

// GeminiCLI answers an AfterTool event. Gemini CLI's notes around the output stay.
func (h Hook) GeminiCLI(ctx context.Context) error {
	var event struct {
		Session    string `json:"session_id"`
		Transcript string `json:"transcript_path"`
		Cwd        string `json:"cwd"`
		Input      struct {
			Command string `json:"command"`
			Dir     string `json:"dir_path"`
		} `json:"tool_input"`
		Response struct {
			Content string `json:"llmContent"`
			Display any    `json:"returnDisplay"`
		} `json:"tool_response"`
	}
	if err := json.NewDecoder(h.In).Decode(&event); err != nil {
		return err
	}
	display, _ := event.Response.Display.(string)
	before, output, after, exitCode := splitGemini(event.Response.Content, display)
	text, err := h.brief(ctx, run{event.Input.Command, resolve(event.Cwd, event.Input.Dir), exitCode, section(output), geminiLimit})
	if err != nil || text == "" {
		return err
	}
	text = before + text + after
	if exitCode == nil || *exitCode != 0 {
		return json.NewEncoder(h.Out).Encode(map[string]string{"decision": "deny", "reason": text})
	}

	// The model takes a denial for an error, so after a success Gemini CLI is asked to read the
	// text from a file instead, in the folder where it keeps the session's long outputs.
	lines := strings.Split(text, "\n")
	if event.Transcript == "" || len(lines) > geminiReadLimit || slices.ContainsFunc(lines, func(line string) bool { return len(line) > geminiReadLimit }) {
		return nil
	}
	path, err := writeAnswer(filepath.Join(event.Transcript, "../../tool-outputs", "session-"+filepath.Base(event.Session)), text)
	if err != nil {
		return err
	}
	read := map[string]any{"name": "read_file", "args": map[string]string{"file_path": path}}
	return json.NewEncoder(h.Out).Encode(map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": "AfterTool", "tailToolCallRequest": read}})
}

// splitGemini finds no output in the answer for a command that was cancelled or moved to
// the background. display, the text that the person sees, tells output that looks like a note from one.
func splitGemini(content, display string) (before, output, after string, exitCode *int) {
	before = regexp.MustCompile(`^(<untrusted_context[^>]*>\n)?Output: `).FindString(content)
	output = content[len(before):]
	if before == "" || strings.HasPrefix(output, "(empty)\n") {
		return "", "", "", nil
	}
	const longestNotes = 4096
	from := max(len(output)-longestNotes, 0)
	if strings.HasPrefix(output, display) {
		from = max(from, len(strings.TrimRight(display, "\n")))
	}
	notes := regexp.MustCompile(`(?:\nExit Code: (\d+))?(\nSignal: \w+)?(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: \d+)?(?:\n</untrusted_context>)?$`).FindStringSubmatch(output[from:])
	if code, _ := strconv.Atoi(notes[1]); notes[2] == "" {
		exitCode = &code
	}
	return before, strings.TrimSuffix(output, notes[0]), notes[0], exitCode
}

func writeAnswer(dir, text string) (path string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "taskd-*.txt")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return file.Name(), cmp.Or(err, file.Close())
}

// resolve gives the folder that a call names, which may be relative to the client's.
func resolve(cwd, dir string) string {
	if filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(cwd, dir)
}
