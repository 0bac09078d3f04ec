package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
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
	if before == "" {
		return nil
	}
	failed := exitCode == nil || *exitCode != 0
	p, err := h.answer(ctx, run{
		command: event.Input.Command, cwd: resolve(event.Cwd, event.Input.Dir), folder: event.Cwd, started: geminiTurn(event.Transcript),
		exitCode: exitCode, output: section(output), limit: geminiLimit, takesNotes: true,
		takesView: func(view string) bool { return failed || event.Transcript != "" && geminiReadsWhole(view) },
	})
	if err != nil || p == (reply{}) {
		return err
	}
	text := before + p.after("") + after
	switch {
	case p.view == "":
		return h.answerGemini("additionalContext", p.notes)
	case failed:
		return json.NewEncoder(h.Out).Encode(map[string]string{"decision": "deny", "reason": text})
	}
	// The model takes a denial for an error, so after a success Gemini CLI is asked to read the
	// text from a file instead, in the folder where it keeps the session's long outputs.
	path, err := writeAnswer(filepath.Join(event.Transcript, "../../tool-outputs", "session-"+filepath.Base(event.Session)), text)
	if err != nil {
		return err
	}
	return h.answerGemini("tailToolCallRequest", map[string]any{"name": "read_file", "args": map[string]string{"file_path": path}})
}

func (h Hook) answerGemini(field string, value any) error {
	return json.NewEncoder(h.Out).Encode(map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": "AfterTool", field: value}})
}

func geminiReadsWhole(view string) bool {
	const notesLines = 20 // Gemini CLI's and ours
	lines := strings.Split(view, "\n")
	return len(lines)+notesLines <= geminiReadLimit && !slices.ContainsFunc(lines, func(line string) bool { return len(line) > geminiReadLimit })
}

// geminiTurn is when the model last spoke, which is before its command began. It is zero if unknown.
func geminiTurn(path string) time.Time {
	transcript, err := openTail(path)
	if err != nil {
		return time.Time{}
	}
	defer transcript.Close()
	text, _ := io.ReadAll(transcript)
	type message struct {
		Type      string
		Timestamp time.Time
	}
	last, _ := lastEntry(bytes.Split(text, []byte("\n")), `"type":"gemini"`, func(m message) bool { return m.Type == "gemini" })
	return last.Timestamp
}

// splitGemini finds nothing in the answer for a command that was cancelled or moved to
// the background. display, the text that the person sees, tells output that looks like a note from one.
func splitGemini(content, display string) (before, output, after string, exitCode *int) {
	before = regexp.MustCompile(`^(<untrusted_context[^>]*>\n)?Output: `).FindString(content)
	output = content[len(before):]
	if before == "" {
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
	if output = strings.TrimSuffix(output, notes[0]); output == "(empty)" {
		output = ""
	}
	return before, output, notes[0], exitCode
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
