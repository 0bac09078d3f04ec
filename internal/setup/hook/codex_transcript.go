package hook

import (
	"bytes"
	"net/url"
	"time"
)

const (
	// Codex writes its transcript in the background, so a record can be a little late.
	recordTimeout = time.Second
	recordDelay   = 10 * time.Millisecond
)

// codexEntry is a line of the transcript.
type codexEntry struct {
	Payload struct {
		Type    string      `json:"type"`
		Input   string      `json:"input"`
		Item    codexRecord `json:"item"`
		Started int64       `json:"started_at_ms"`
	} `json:"payload"`
}

// codexRecord is the entry for a command that has ended.
type codexRecord struct {
	Type     string `json:"type"`
	ID       string `json:"id"`
	Process  string `json:"process_id"`
	Output   string `json:"aggregated_output"`
	ExitCode *int   `json:"exit_code"`

	Cwd string `json:"cwd"` // a file URL

	script  string // the model's latest call, if that is a script
	started time.Time
}

func (r codexRecord) folder() string {
	address, err := url.Parse(r.Cwd)
	if err != nil {
		return ""
	}
	return address.Path
}

func awaitRecord(path, call string) (codexRecord, bool) {
	transcript, err := openTail(path)
	if err != nil {
		return codexRecord{}, false // a session that is not saved
	}
	defer transcript.Close()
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
	if entry.Payload.Started != 0 {
		record.started = time.UnixMilli(entry.Payload.Started)
	}
	return record, found
}
