package hook

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"time"
)

const (
	// Codex writes its transcript in the background, so a record can be a little late.
	recordTimeout  = time.Second
	recordDelay    = 10 * time.Millisecond
	transcriptTail = 4 << 20
)

// codexEntry is a line of the transcript.
type codexEntry struct {
	Payload struct {
		Type  string      `json:"type"`
		Input string      `json:"input"`
		Item  codexRecord `json:"item"`
	} `json:"payload"`
}

// codexRecord is the entry for a command that has ended.
type codexRecord struct {
	Type     string `json:"type"`
	ID       string `json:"id"`
	Process  string `json:"process_id"`
	Output   string `json:"aggregated_output"`
	ExitCode *int   `json:"exit_code"`

	script string // the model's latest call, if that is a script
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
	var text bytes.Buffer
	for began := time.Now(); ; time.Sleep(recordDelay) {
		overdue := time.Since(began) > recordTimeout
		added, err := text.ReadFrom(transcript)
		if added > 0 {
			if record, found := findRecord(bytes.Split(text.Bytes(), []byte("\n")), call); found {
				return record, true
			}
		}
		if err != nil || overdue {
			return codexRecord{}, false
		}
	}
}

func findRecord(lines [][]byte, call string) (record codexRecord, found bool) {
	entry, found := lastEntry(lines, call, func(e codexEntry) bool { return e.Payload.Item.Type == "CommandExecution" && e.Payload.Item.ID == call })
	latest, _ := lastEntry(lines, `_call"`, func(e codexEntry) bool {
		return e.Payload.Type == "custom_tool_call" || e.Payload.Type == "function_call"
	})
	record = entry.Payload.Item
	record.script = latest.Payload.Input
	return record, found
}

// lastEntry decodes only the lines that hold mark.
func lastEntry(lines [][]byte, mark string, wanted func(codexEntry) bool) (codexEntry, bool) {
	for _, line := range slices.Backward(lines) {
		var entry codexEntry
		if bytes.Contains(line, []byte(mark)) && json.Unmarshal(line, &entry) == nil && wanted(entry) {
			return entry, true
		}
	}
	return codexEntry{}, false
}
