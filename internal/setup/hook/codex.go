package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

const (
	// What Codex passes on, in bytes less a margin: of a command's output, and of a hook's answer.
	codexLimit       = 39_000
	codexAnswerLimit = 9_900

	// Codex writes its transcript in the background, so the record can be a little late.
	recordPatience = time.Second
	recordDelay    = 10 * time.Millisecond
	transcriptTail = 8 << 20
)

// codexRecord is the transcript's entry for a command that has ended.
type codexRecord struct {
	Type     string `json:"type"`
	ID       string `json:"id"`
	Output   string `json:"aggregated_output"`
	ExitCode *int   `json:"exit_code"`
}

// Codex answers a PostToolUse event. The event lacks the exit code, which a replacement
// would hide from the model, and has only the output that the model would get. The
// transcript has both, so without it the output is kept but not replaced.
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
	if !found {
		record.Output = event.Response
	}
	text, err := h.brief(ctx, run{event.Input.Command, event.Cwd, record.ExitCode, section(record.Output), codexLimit})
	if err != nil || text == "" || record.ExitCode == nil {
		return err
	}
	text = fmt.Sprintf("Process exited with code %d\nOutput:\n%s\n", *record.ExitCode, text)
	if len(text) > min(codexAnswerLimit, len(event.Response)) {
		return nil
	}
	return json.NewEncoder(h.Out).Encode(map[string]string{"decision": "block", "reason": text})
}

func awaitRecord(path, call string) (codexRecord, bool) {
	transcript, err := os.Open(path)
	if err != nil {
		return codexRecord{}, false // a session that is not saved
	}
	defer transcript.Close()
	if info, err := transcript.Stat(); err == nil {
		_, _ = transcript.Seek(max(info.Size()-transcriptTail, 0), io.SeekStart) // else all of it is read
	}
	var unread []byte
	for began := time.Now(); ; time.Sleep(recordDelay) {
		overdue := time.Since(began) > recordPatience
		more, err := io.ReadAll(transcript)
		lines := bytes.Split(append(unread, more...), []byte("\n"))
		for _, line := range slices.Backward(lines) {
			var entry struct{ Payload struct{ Item codexRecord } }
			if !bytes.Contains(line, []byte(call)) || json.Unmarshal(line, &entry) != nil {
				continue
			}
			if item := entry.Payload.Item; item.Type == "CommandExecution" && item.ID == call {
				return item, true
			}
		}
		if unread = lines[len(lines)-1]; err != nil || overdue {
			return codexRecord{}, false
		}
	}
}
